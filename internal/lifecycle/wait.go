package lifecycle

import (
	"context"
	"regexp"
	"slices"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// chunkSize bounds how many tasks one query or one step of a large job handles.
const chunkSize = 500

// Select returns the ids that refs name, and with unfinished those of all tasks
// that have not ended. They are ascending.
func (e *Engine) Select(refs []task.Ref, unfinished bool) (ids []int64, err error) {
	for chunk := range slices.Chunk(refs, chunkSize) {
		records, err := findAll(e.store, chunk)
		if err != nil {
			return nil, err
		}
		ids = append(ids, idsOf(records)...)
	}
	if unfinished {
		more, err := e.store.Unfinished()
		if err != nil {
			return nil, err
		}
		ids = append(ids, more...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Wait returns the tasks, and whether all have ended within the limit.
func (e *Engine) Wait(ctx context.Context, ids []int64, limit time.Duration) (tasks []task.Task, ended bool, err error) {
	if err := e.awaitAll(ctx, ids, limit); err != nil {
		return nil, false, err
	}
	if tasks, err = e.tasks(ctx, ids); err == nil && len(tasks) < len(ids) {
		err = task.Errorf(task.NotFound, "%d of the tasks were removed during the wait, so their results are gone", len(ids)-len(tasks))
	}
	return tasks, !slices.ContainsFunc(tasks, func(t task.Task) bool { return !t.State.Final() }), err
}

// awaitAll watches the newest task first. It tends to end last, so that a wait for
// thousands wakes a few times.
func (e *Engine) awaitAll(ctx context.Context, ids []int64, limit time.Duration) error {
	for began := time.Now(); len(ids) > 0 && limit > time.Since(began); {
		chunk := ids[max(0, len(ids)-chunkSize):]
		id, err := e.store.LastUnfinished(chunk)
		if err == nil && id == 0 {
			ids = ids[:len(ids)-len(chunk)]
		} else if err == nil {
			_, err = e.awaitEnd(ctx, task.RefTo(id), limit-time.Since(began))
		}
		if err != nil && !task.NotFound.Is(err) {
			return err
		}
	}
	return nil
}

// awaitEnd returns the task once it has ended, or as it is when the time is up.
func (e *Engine) awaitEnd(ctx context.Context, ref task.Ref, limit time.Duration) (r storage.Record, err error) {
	id, ok := ref.ID()
	if !ok {
		if r, err = e.store.Find(ref); err != nil {
			return r, err
		}
		id = r.ID
	}
	_, err = e.await(ctx, id, limit, func() (bool, error) {
		r, err = e.store.Get(id)
		return r.State.Final(), err
	})
	return r, err
}

// WaitForMatch returns when the output after from matches, the task has ended or the time is up.
func (e *Engine) WaitForMatch(ctx context.Context, ref task.Ref, pattern *regexp.Regexp, from int64, limit time.Duration) (t task.Task, matched bool, err error) {
	r, err := e.store.Find(ref)
	if err != nil {
		return t, false, err
	}
	t, err = e.follow(ctx, r, false, limit, func(in *reading) (bool, error) {
		matched, from, err = format.Match(in.source, pattern, from)
		return matched, err
	})
	return t, matched, err
}

// LastEvent returns the number of the newest change of state.
func (e *Engine) LastEvent() (int64, error) { return e.store.LastEvent() }

// Events returns the changes of state after the one numbered after, and waits for
// the first if there is none.
func (e *Engine) Events(ctx context.Context, after int64, limit time.Duration) (events []task.Event, err error) {
	_, err = e.await(ctx, anyTask, limit, func() (bool, error) {
		events, err = e.store.Events(after, chunkSize)
		return len(events) > 0, err
	})
	return events, err
}
