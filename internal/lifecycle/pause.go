package lifecycle

import (
	"cmp"
	"context"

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
func (e *Engine) SetPaused(ctx context.Context, selection task.Selection, paused bool) ([]task.Task, error) {
	var ids []int64
	var pending pauses
	err := e.ledger.Do(func(s *ledger.Step) error {
		selected, err := s.Select(selection, unfinishedOfBatches)
		if err != nil {
			return err
		}
		ids = nil
		return s.Each(selected.IDs, func(r *storage.Record) error {
			switch {
			case !r.State.Final():
				ids = append(ids, r.ID)
				return s.SetPaused(r, paused, task.Reason{}, pending.add)
			case selected.Named[r.ID]:
				return task.Errorf(task.Conflict, "task %d has ended (%s), so it cannot be paused or resumed", r.ID, r.State)
			}
			return nil
		})
	})
	if err := cmp.Or(err, pending.await(ctx)); err != nil {
		return nil, err
	}
	e.Sharing.AwaitPauses(ctx, ids)
	return e.Status.Of(ctx, ids)
}
