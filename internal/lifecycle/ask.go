package lifecycle

import (
	"context"
	"errors"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// silenceTimeout is how long a keeper may leave even a ping unanswered before a
// caller is told. It allows for a machine under load.
const silenceTimeout = 4 * time.Second

// timeoutOf is shorter for a keeper that is already late, so that it does not hold up
// each step of a call anew.
func timeoutOf(client *keeper.Client) time.Duration {
	const shortest = 200 * time.Millisecond
	return max(keeperTimeout-2*client.Silence(), shortest)
}

// pingBefore asks the keepers for a sign of life shortly before a wait's time is up,
// so that a silent one does not delay the answer.
func (e *Engine) pingBefore(ctx context.Context, limit time.Duration) (stop func() bool) {
	return time.AfterFunc(limit-keeperTimeout/2, func() {
		for _, client := range e.connected() {
			go func() { _ = client.Ping(ctx) }()
		}
	}).Stop
}

// askKeeper calls ask for the task's claimed attempt, and reports whether a keeper
// answered. A claim is visible shortly before its keeper hears of it, and may
// have ended since it was read: then r is read again.
func (e *Engine) askKeeper(r *storage.Record, ask func(*keeper.Client, keeper.Key) error) (answered bool, err error) {
	for missed := (keeper.Key{}); r.Claimed(); {
		client, key := e.client(r.Keeper), keyOf(r)
		if client == nil {
			break
		}
		switch err := ask(client, key); {
		case errors.Is(err, keeper.ErrGone), errors.Is(err, context.DeadlineExceeded):
			return false, nil
		case !task.NotFound.Is(err):
			return true, err
		}
		e.barrier()
		*r, err = e.store.Get(r.ID)
		if err != nil || keyOf(r) == missed {
			return false, err
		}
		missed = key
	}
	return false, nil
}

// whileAnswering runs a request that may take any time, and gives it up if the keeper
// turns out not to answer at all within timeout. A quick request costs no ping.
func (e *Engine) whileAnswering(ctx context.Context, client *keeper.Client, timeout time.Duration, request func(context.Context) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	check := time.AfterFunc(timeout/4, func() {
		pinging, cancel := context.WithTimeout(ctx, timeout*3/4)
		defer cancel()
		if errors.Is(client.Ping(pinging), context.DeadlineExceeded) {
			giveUp(task.Errorf(task.Timeout, "%s", e.options.Describe(silent(client))))
		}
	})
	defer check.Stop()
	err := request(ctx)
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}

// command has the task's keeper do something, as askKeeper does.
func (e *Engine) command(ctx context.Context, r *storage.Record, do func(context.Context, *keeper.Client, keeper.Key) error) (answered bool, err error) {
	return e.askKeeper(r, func(client *keeper.Client, key keeper.Key) error {
		return e.whileAnswering(ctx, client, silenceTimeout, func(ctx context.Context) error { return do(ctx, client, key) })
	})
}

func silent(client *keeper.Client) task.Reason {
	return task.Reason{Code: task.KeeperIsSilent, Pid: client.Pid}
}

func unreachable(r *storage.Record) error {
	return task.Errorf(task.Conflict, "the keeper of task %d does not answer; see `taskctl status %[1]d` in a moment", r.ID)
}
