package keepers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// readTimeout is long, because without its keeper a file has to be scanned whole.
const readTimeout = 10 * time.Second

// OpenOutput returns a task's file, or nil if there is none, and brings the record's
// layout in line with it. indexed asks for the line index too.
func (k *Set) OpenOutput(ctx context.Context, r *storage.Record, indexed bool) (file *os.File, err error) {
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	if r.Phase == task.ClaimedAhead && len(k.Overlay(ctx, []storage.Record{*r})) > 0 {
		k.ledger.Flush()
		if *r, err = k.store.Get(r.ID); err != nil {
			return nil, err
		}
	}
	path := k.options.Home.Output(r.ID)
	read := func(client *keeper.Client, key keeper.Key) error {
		err := k.whileAnswering(ctx, client, timeoutOf(client), func(ctx context.Context) (err error) {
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
	}
	answered, err := k.askKeeper(r, read)
	if !answered && err == nil && !r.Claimed() && r.Output.V.OpenAt != "" {
		answered, err = k.askLate(r, read)
	}
	changing := r.Claimed() || r.Output.V.OpenAt != ""
	if answered || err != nil || r.OutputRemoved || !changing && r.Output.V.Bytes == 0 {
		return file, err
	}
	k.noteLoss(r)
	file, err = reopen(file, path)
	switch {
	case err != nil || file == nil:
	case changing:
		r.Output.V, err = output.Recover(file, r.Output.V)
	case indexed:
		r.Output.V.Marks, err = k.store.LineIndex(r.ID)
	}
	return file, err
}

// askLate is askKeeper for an output that is open after its attempt's end.
func (k *Set) askLate(r *storage.Record, ask func(*keeper.Client, keeper.Key) error) (answered bool, err error) {
	client := k.client(r.Output.V.OpenAt)
	if client == nil {
		return false, nil
	}
	switch err := ask(client, keeper.LateKey(r.ID)); {
	case errors.Is(err, keeper.ErrGone), errors.Is(err, context.DeadlineExceeded):
		return false, nil
	case !task.NotFound.Is(err):
		return true, err
	}
	if *r, err = k.store.Get(r.ID); err != nil { // it has been closed, or the next attempt has it
		return false, err
	}
	return k.askKeeper(r, ask)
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
	if key.Late {
		ledger.OverlayLate(r, report)
	} else {
		ledger.Overlay(r, report)
	}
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
func (k *Set) WatchOutput(r *storage.Record, beyond int64) {
	if client := k.client(r.Keeper); client != nil {
		client.Watch(ledger.KeyOf(r), beyond)
	}
}
