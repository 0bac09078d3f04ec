package transfer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"taskd/internal/cluster/protocol"
	"taskd/internal/crashpoint"
	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

// Trees are the stores of a worker.
type Trees interface {
	Of(owner string) snapshot.Store
	Used()
	Written(ctx context.Context, r *storage.Record, globs []string, gather bool) (files []task.File, gathered string, err error)
}

// WorkerOptions set up a Worker.
type WorkerOptions struct {
	Name  string // this machine's
	Trees Trees
	Hub   Ask
	// Guest finds a task of that owner, and of no other.
	Guest func(owner, uid string) (storage.Record, error)
	// Changed has the session load these tasks again.
	Changed func(uids []string)
	// Refuse has a held task fail instead of starting.
	Refuse func(uid, why string) error
}

// Worker is a worker's side, for one session.
type Worker struct {
	WorkerOptions
	*lanes
	waiting map[string]map[string]bool // UIDs by the key of a job; the lanes' mu guards it
}

// NewWorker begins a session's transfers, which end with ctx or Close.
func NewWorker(ctx context.Context, options WorkerOptions) *Worker {
	return &Worker{WorkerOptions: options, lanes: newLanes(ctx), waiting: map[string]map[string]bool{}}
}

func keyOf(s *task.Snapshot) string { return s.Owner + "/" + s.ID }

// Awaits reports whether a guest has to wait for its snapshot, which is then being fetched.
func (w *Worker) Awaits(r *storage.Record) bool {
	of := r.Snapshot
	if of == nil || !r.Guest.V.Held || r.Guest.V.Refusal != "" || r.State.Final() {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if id, err := snapshot.ParseHash(of.ID); err == nil && w.Trees.Of(of.Owner).Has(id) {
		return false
	}
	key := keyOf(of)
	if w.waiting[key] == nil {
		w.waiting[key] = map[string]bool{}
	}
	w.waiting[key][r.UID] = true
	w.add(of.Owner, &job{key: key, doing: "machine " + w.Name + " is fetching its snapshot", run: func(ctx context.Context, tell func(done, total int64)) error {
		return w.download(ctx, of, tell)
	}})
	return true
}

func (w *Worker) download(ctx context.Context, of *task.Snapshot, tell func(done, total int64)) error {
	store, key := w.Trees.Of(of.Owner), keyOf(of)
	w.Trees.Used()
	fault := fetch(ctx, w.Hub, store, of.Owner, of.ID, hubLane, tell)
	if fault != nil && (ctx.Err() != nil || passes(fault)) {
		return fault
	}
	if id, _ := snapshot.ParseHash(of.ID); fault == nil {
		store.Pin(snapshot.Key(string(of.Top)), id)
		crashpoint.Reach("worker-fetched-snapshot")
	}
	// A task that comes from now on gets a job of its own.
	w.mu.Lock()
	uids := slices.Sorted(maps.Keys(w.waiting[key]))
	delete(w.waiting, key)
	delete(w.jobs, key)
	w.mu.Unlock()
	for i := 0; i < len(uids) && fault != nil; i++ {
		// After a failure here the task is loaded as it was, and all this is tried again.
		_ = w.Refuse(uids[i], "its snapshot did not come from the hub ("+fault.Error()+"); `taskctl retry --snapshot` sends a new one")
	}
	w.Changed(uids)
	return nil
}

// Explain says how far the snapshot is that a guest waits for, if it does.
func (w *Worker) Explain(r *storage.Record) task.Reason {
	if r.Snapshot == nil || !r.Guest.V.Held {
		return task.Reason{}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.explain(keyOf(r.Snapshot))
}

// Answer serves an owner from its own store, and from no other.
func (w *Worker) Answer(ctx context.Context, owner string, raw protocol.Raw) (protocol.Raw, error) {
	r, _, err := decode(raw)
	if err != nil {
		return nil, err
	} else if r.Op != opFiles {
		return serve(ctx, w.Trees.Of(owner), r)
	}
	guest, err := w.Guest(owner, r.UID)
	if err != nil {
		return nil, err
	}
	var found listing
	if found.Files, found.Gathered, err = w.Trees.Written(ctx, &guest, task.Convert[string](r.Globs), r.Gather); err != nil {
		return nil, err
	}
	return json.Marshal(found)
}
