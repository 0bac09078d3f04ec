package keeper

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"taskd/internal/format/text"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
	"taskd/internal/worktree/snapshot/warm"
)

// A workplace is the folder in which an attempt runs its snapshot.
type workplace struct {
	*warm.Folder
	store      snapshot.Store
	definition task.Definition
	cwd        string
}

// launchInSnapshot shows the attempt as running while its folder is filled, which can take minutes.
func (a *attempt) launchInSnapshot(start *Start) {
	filling, stop := context.WithCancel(context.Background())
	defer stop()
	a.stopFilling = stop
	a.openOutput(start, nil)
	place, err := a.fill(filling, start)
	if err != nil {
		exit := Exit{State: task.Killed, At: time.Now().UnixNano()}
		if filling.Err() == nil {
			exit.State, exit.Reason = task.Failed, text.Printable("its snapshot could not be laid out: "+err.Error())
			a.output.take(fmt.Appendln(nil, "taskd:", exit.Reason))
		}
		close(a.spawned)
		a.finish(exit)
		return
	}
	a.workplace = place
	tree, streams, err := a.spawn(start)
	a.run(start, tree, streams, err)
}

func (a *attempt) fill(ctx context.Context, start *Start) (*workplace, error) {
	of := start.Snapshot
	dir, err := filepath.Abs(a.keeper.Home) // the task and the daemon have other working folders
	if err != nil {
		return nil, err
	}
	w := &workplace{store: snapshot.Store(home.Home{Dir: dir}.TreesOf(of.Owner)), definition: start.Definition}
	hold, err := w.store.Hold()
	if err != nil {
		return nil, snapshot.Explain(err, string(w.store))
	}
	defer hold.Close()
	entries, err := w.store.WithInputs(of.ID, of.Inputs)
	if err != nil {
		return nil, fmt.Errorf("%w; `taskctl retry --snapshot` takes a new one", err)
	}
	if w.Folder, err = warm.Take(ctx, w.store, string(of.Top), hasProcesses); err != nil {
		return nil, snapshot.Explain(err, string(w.store))
	}
	run := warm.Run{Task: a.key.Task, Attempt: a.key.Attempt, Marker: Marker(a.keeper.ID, a.key), Boot: proc.BootID()}
	if w.cwd, err = w.Fill(ctx, entries, string(of.Dir), run); err != nil {
		w.Close()
		return nil, snapshot.Explain(err, string(w.store))
	}
	return w, nil
}

func hasProcesses(run warm.Run) bool {
	return len((&proc.Tree{Marker: run.Marker, Boot: run.Boot}).Survivors()) > 0
}

// leaveWorkplace keeps what the attempt wrote, and returns its files if it is the task's last on its own machine.
// A task whose files do not get there has not succeeded, lest those that need them start.
func (a *attempt) leaveWorkplace(exit *Exit) {
	w := a.workplace
	if w == nil {
		return
	}
	defer w.Close()
	d := &w.definition
	var files task.Files
	hold, err := w.store.Hold()
	if err == nil {
		defer hold.Close()
		files, err = w.Collect(context.Background(), d.ReturnGlobs(), a.report().Facts.LeftBehind != nil)
	}
	again := a.key.Attempt <= d.Retries && (exit.State == task.Failed || exit.State == task.TimedOut) || exit.State == task.Queued
	if err != nil {
		files = task.Files{Folder: w.Top, Fault: fmt.Sprintf("its files are still in %s: %v", w.Top, snapshot.Explain(err, string(w.store)))}
	} else if files.Results != "" && d.Snapshot.Owner == "" && !again {
		if files.Returned, err = place.Results(context.Background(), w.store, a.key.Task, d, files.Results); err != nil {
			files.Fault = task.NotReturned(a.key.Task, err)
		}
		exit.At = time.Now().UnixNano()
	}
	if err != nil && len(d.Return) > 0 && exit.State == task.Succeeded {
		exit.State, exit.Code, exit.Reason = task.Failed, nil, task.ResultsAreMissing
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state.Facts.Files = &files
}
