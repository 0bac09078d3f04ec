package lifecycle

import (
	"context"
	"sync"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Inspect is Get with a look at the task's processes: what a running task is
// doing, and which of those that it left behind are still there.
func (e *Engine) Inspect(ctx context.Context, ref task.Ref) (task.Task, error) {
	t, err := e.Get(ctx, ref)
	if err != nil || t.LeftBehind == nil && t.State.Final() {
		return t, err
	}
	r, err := e.store.Get(t.ID)
	if r.Elsewhere() {
		e.inspectAtWorker(ctx, &r, &t)
	}
	if trees := leftTrees(&r); trees != nil {
		t.LeftBehind = task.LeftBehindOf(survivorsOf(trees))
	}
	if client := e.client(r.Keeper); client != nil && (t.Why == nil || t.Why.Code != task.KeeperIsSilent) {
		ctx, cancel := context.WithTimeout(ctx, timeoutOf(client))
		defer cancel()
		t.Activity, _ = client.Activity(ctx, keyOf(&r)) // a keeper of the last release cannot tell
	}
	return t, err
}

// checkMemory refuses a limit that this machine would have to ignore.
func (s *step) checkMemory(d *task.Definition) error {
	if d.Memory == 0 || d.On != "" || s.engine.limitsMemory.Load() {
		return nil
	}
	err := proc.EnableMemory(s.engine.options.Cgroup)
	s.engine.limitsMemory.Store(err == nil)
	return err
}

// leftTrees are those of the attempts that left processes behind. Their keeper has
// forgotten them, and may be gone.
func leftTrees(r *storage.Record) (trees []*proc.Tree) {
	if r.Facts.V.LeftBehind != nil && !r.Elsewhere() {
		for _, encoded := range r.Facts.V.LeftBehind.Trees {
			if tree, err := proc.Decode(encoded); err == nil {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}

func survivorsOf(trees []*proc.Tree) (processes []task.Process) {
	for _, tree := range trees {
		processes = append(processes, tree.Survivors()...)
	}
	return processes
}

// killLeftBehind ends the processes that outlived these tasks, which keep their results.
func (e *Engine) killLeftBehind(ids []int64, grace time.Duration) error {
	var kills sync.WaitGroup
	defer kills.Wait()
	return e.store.Each(ids, func(r *storage.Record) error {
		if id, trees := r.ID, leftTrees(r); trees != nil {
			kills.Go(func() { e.killTrees(id, trees, grace) })
		}
		return nil
	})
}

func (e *Engine) killTrees(id int64, trees []*proc.Tree, grace time.Duration) {
	killed := task.LeftBehindOf(survivorsOf(trees))
	force, cancel := context.WithTimeout(e.ctx, grace)
	defer cancel()
	var ends sync.WaitGroup
	for _, tree := range trees {
		ends.Go(func() {
			tree.End(force.Done())
			tree.Release()
		})
	}
	ends.Wait()
	if len(survivorsOf(trees)) > 0 {
		return // another user's, or stuck in the kernel
	}
	if killed != nil {
		killed.Killed = true
	}
	// On a full disk the kill has worked all the same, and Inspect sees that.
	_ = e.do(func(s *step) error {
		r, err := s.Get(id)
		if err != nil {
			return err
		}
		r.Facts.V.LeftBehind = killed
		return s.save(&r)
	})
}
