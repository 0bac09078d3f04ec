package lifecycle

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"taskd/internal/format"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// reading is a task and its output at one moment.
type reading struct {
	record storage.Record
	source format.Source
	file   *os.File // nil if there is none
}

// read opens a task's output. indexed asks for its line index too.
func (e *Engine) read(ctx context.Context, r storage.Record, indexed bool) (*reading, error) {
	in := &reading{record: r}
	err := e.locate(ctx, in, indexed)
	if err == nil {
		in.source, err = output.Source(ctx, in.file, in.record.Output.V)
	}
	if err != nil {
		in.file.Close()
		return nil, err
	}
	in.source.Path, in.source.Growing = e.options.Home.Output(r.ID), !in.record.State.Final()
	return in, nil
}

// locate finds a file and a layout that belong together.
func (e *Engine) locate(ctx context.Context, in *reading, indexed bool) error {
	r, path := &in.record, e.options.Home.Output(in.record.ID)
	answered, err := e.askKeeper(r, func(client *keeper.Client, key keeper.Key) error {
		inode, err := in.open(path)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		report, link, err := client.Read(ctx, key, inode, indexed)
		if err != nil {
			return err
		}
		if overlay(r, report); link != "" {
			_, err = in.open(link)
		}
		output.RemoveLink(link)
		return err
	})
	if answered || err != nil || r.OutputRemoved || !r.Claimed() && r.Output.V.Bytes == 0 {
		return err
	}
	if _, err = in.open(path); err != nil || in.file == nil {
		return err
	}
	if r.Claimed() {
		r.Output.V, err = output.Recover(in.file, r.Output.V)
	} else if indexed {
		r.Output.V.Marks, err = e.store.LineIndex(r.ID)
	}
	return err
}

// readTimeout is long, because without its keeper a file has to be scanned whole.
const readTimeout = 10 * time.Second

// open leaves file nil if there is nothing at path.
func (in *reading) open(path string) (inode uint64, err error) {
	in.file.Close()
	if in.file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	info, err := in.file.Stat()
	if err != nil {
		return 0, err
	}
	return output.Inode(info), nil
}

// follow calls look with the output now and whenever there is more, until it is
// satisfied, the task has ended or the time is up. It returns the task as look last saw it.
func (e *Engine) follow(ctx context.Context, r storage.Record, indexed bool, limit time.Duration, look func(*reading) (bool, error)) (task.Task, error) {
	stale := limit > 0 && !r.State.Final() // it may have changed before the watch began
	_, err := e.await(ctx, r.ID, limit, func() (done bool, err error) {
		if stale {
			if r, err = e.store.Get(r.ID); err != nil {
				return false, err
			}
		}
		in, err := e.read(ctx, r, indexed)
		if err != nil {
			return false, err
		}
		defer in.file.Close()
		r = in.record
		if done, err = look(in); done || err != nil || r.State.Final() {
			return true, err
		}
		if client := e.client(r.Keeper); client != nil && limit > 0 {
			client.Watch(keyOf(&r), in.source.Size)
		}
		return false, nil
	})
	return e.presenter().present(&r), err
}
