// Package reading answers questions about the output of tasks: views, search,
// streams, waits for a match, and summaries of failures. It changes no
// task, and stores only the outcomes of their tests.
package reading

import (
	"context"
	"os"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Live knows the tasks that are under way.
type Live interface {
	// OpenOutput returns a task's file, or nil, and brings the record in line with it.
	OpenOutput(ctx context.Context, r *storage.Record, indexed bool) (*os.File, error)
	// WatchOutput has Await look again once the output is longer than beyond.
	WatchOutput(r *storage.Record, beyond int64)
	// Await calls look now and after each change of a task, until it is satisfied or the time is up.
	Await(ctx context.Context, id int64, limit time.Duration, look func() (bool, error)) (satisfied bool, err error)
	Present(*storage.Record) task.Task
}

// Reader reads the tasks of one home.
type Reader struct {
	Home  home.Home
	Store *storage.Store
	Live  Live
	// Workers is set before any task of another machine is read.
	Workers Workers
	// Recorder is set by StartRecorder, before any view is asked for.
	Recorder *Recorder
}

// snapshot is a task and its output at one moment.
type snapshot struct {
	record storage.Record
	source format.Source
	file   *os.File // nil if there is none
}

// open needs its file closed. indexed asks for the line index too.
func (rd *Reader) open(ctx context.Context, r storage.Record, indexed bool) (in *snapshot, err error) {
	in = &snapshot{record: r}
	if in.file, err = rd.Live.OpenOutput(ctx, &in.record, indexed); err != nil {
		return nil, err
	}
	if in.source, err = output.Source(ctx, in.file, in.record.Output.V); err != nil {
		in.file.Close()
		return nil, err
	}
	in.source.Path, in.source.Growing = rd.Home.Output(r.ID), !in.record.State.Final()
	return in, nil
}

// follow calls look with the output now and whenever there is more, until it is
// satisfied, the task has ended or the time is up. It returns the task as look last saw it.
func (rd *Reader) follow(ctx context.Context, r storage.Record, indexed bool, limit time.Duration, look func(*snapshot) (bool, error)) (task.Task, error) {
	stale := limit > 0 && !r.State.Final() // it may have changed before the watch began
	_, err := rd.Live.Await(ctx, r.ID, limit, func() (done bool, err error) {
		if stale {
			if r, err = rd.Store.Get(r.ID); err != nil {
				return false, err
			}
		}
		in, err := rd.open(ctx, r, indexed)
		if err != nil {
			return false, err
		}
		defer in.file.Close()
		r = in.record
		done, err = look(in)
		if done || err != nil || r.State.Final() {
			return true, err
		}
		if limit > 0 {
			rd.Live.WatchOutput(&r, in.source.Size)
		}
		return false, nil
	})
	return rd.Live.Present(&r), err
}

// awaitEnd returns the task once it has ended, or as it is when the time is up.
func (rd *Reader) awaitEnd(ctx context.Context, ref task.Ref, limit time.Duration) (r storage.Record, err error) {
	id, isID := ref.ID()
	if !isID {
		if r, err = rd.Store.Find(ref); err != nil {
			return r, err
		}
		id = r.ID
	}
	_, err = rd.Live.Await(ctx, id, limit, func() (bool, error) {
		r, err = rd.Store.Get(id)
		return r.State.Final(), err
	})
	return r, err
}
