package lifecycle

import (
	"cmp"
	"context"
	"slices"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// pauses collects the keepers' answers to a change, which come after its commit.
type pauses []func(context.Context) error

func (p *pauses) add(done func(context.Context) error) { *p = append(*p, done) }

// await fails if a keeper is silent. That one follows the change once it answers again.
func (p *pauses) await(ctx context.Context) (err error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	for _, done := range *p {
		if failure := done(ctx); task.Timeout.Is(failure) {
			err = failure
			giveUp()
		}
	}
	return err
}

// SetPaused stops or continues tasks. One that has not started is held back.
func (e *Engine) SetPaused(ctx context.Context, selection task.Selection, paused bool) ([]int64, error) {
	selected, err := e.store.Select(selection, unfinishedOfBatches)
	if err != nil {
		return nil, err
	}
	if !paused { // a pause on the worker that is not yet known here would outlast the resume
		e.Sharing.AwaitPauses(ctx, selected.IDs)
	}
	var pending pauses
	ids, err := e.changeEach(selected.IDs, func(s *ledger.Step, r *storage.Record) (bool, error) {
		if r.State.Final() && selected.Named[r.ID] {
			return false, task.Errorf(task.Conflict, "task %d has ended (%s), so it cannot be paused or resumed", r.ID, r.State)
		} else if r.State.Final() {
			return false, nil
		}
		return true, s.SetPaused(r, paused, task.Reason{}, pending.add)
	})
	if err := cmp.Or(err, pending.await(ctx)); err != nil {
		return nil, err
	}
	e.Sharing.AwaitPauses(ctx, ids)
	return ids, nil
}

// changeEach returns the tasks that change reports to have changed, ascending.
func (e *Engine) changeEach(ids []int64, change func(*ledger.Step, *storage.Record) (bool, error)) (changed []int64, err error) {
	err = e.ledger.InSlices(ids, func(s *ledger.Step, slice []int64) error {
		return s.Each(slice, func(r *storage.Record) error {
			isChanged, err := change(s, r)
			if id := r.ID; isChanged {
				s.Then(func() { changed = append(changed, id) })
			}
			return err
		})
	})
	slices.Sort(changed)
	return changed, err
}
