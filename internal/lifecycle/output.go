package lifecycle

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// readTimeout is long, because without its keeper a file has to be scanned whole.
const readTimeout = 10 * time.Second

// OpenOutput returns a task's file, or nil if there is none, and brings the record's
// layout in line with it. indexed asks for the line index too.
func (e *Engine) OpenOutput(ctx context.Context, r *storage.Record, indexed bool) (file *os.File, err error) {
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	if r.ClaimedAhead() && len(e.overlayKeepers(ctx, []storage.Record{*r})) > 0 {
		e.flush()
		if *r, err = e.store.Get(r.ID); err != nil {
			return nil, err
		}
	}
	path := e.options.Home.Output(r.ID)
	answered, err := e.askKeeper(r, func(client *keeper.Client, key keeper.Key) error {
		err := e.whileAnswering(ctx, client, timeoutOf(client), func(ctx context.Context) (err error) {
			if file, err = reopen(file, path); err != nil {
				return err
			}
			file, err = matchLayout(ctx, client, key, r, file, indexed)
			return err
		})
		if task.Timeout.Is(err) {
			r.Reason.V = silent(client)
			return context.DeadlineExceeded
		}
		return err
	})
	if answered || err != nil || r.OutputRemoved || !r.Claimed() && r.Output.V.Bytes == 0 {
		return file, err
	}
	file, err = reopen(file, path)
	switch {
	case err != nil || file == nil:
	case r.Claimed():
		r.Output.V, err = output.Recover(file, r.Output.V)
	case indexed:
		r.Output.V.Marks, err = e.store.LineIndex(r.ID)
	}
	return file, err
}

// matchLayout asks the keeper for the layout of file, and returns another file if
// that one has been replaced meanwhile.
func matchLayout(ctx context.Context, client *keeper.Client, key keeper.Key, r *storage.Record, file *os.File, indexed bool) (*os.File, error) {
	var inode uint64
	if info, err := file.Stat(); err == nil {
		inode = output.Inode(info)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	report, link, err := client.Read(ctx, key, inode, indexed)
	if err != nil {
		return file, err
	}
	overlay(r, report)
	if link == "" {
		return file, nil
	}
	defer output.RemoveLink(link)
	return reopen(file, link)
}

// reopen closes file. What it opens is nil if there is nothing at path.
func reopen(file *os.File, path string) (*os.File, error) {
	file.Close()
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

// WatchOutput wakes those who await a running task once its output is longer than beyond.
func (e *Engine) WatchOutput(r *storage.Record, beyond int64) {
	if client := e.client(r.Keeper); client != nil {
		client.Watch(keyOf(r), beyond)
	}
}
