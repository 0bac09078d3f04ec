package keepers

import (
	"context"
	"errors"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/ledger"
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
	return max(ledger.KeeperTimeout-2*client.Silence(), shortest)
}

// PingBefore asks the keepers for a sign of life shortly before a wait's time is up,
// so that a silent one does not delay the answer.
func (k *Set) PingBefore(ctx context.Context, limit time.Duration) (stop func() bool) {
	return time.AfterFunc(limit-ledger.KeeperTimeout/2, func() {
		for _, client := range k.All() {
			go func() { _ = client.Ping(ctx) }()
		}
	}).Stop
}

// askKeeper calls ask for the task's claimed attempt, and reports whether a keeper
// answered. A claim is visible shortly before its keeper hears of it, and may
// have ended since it was read: then r is read again.
func (k *Set) askKeeper(r *storage.Record, ask func(*keeper.Client, keeper.Key) error) (answered bool, err error) {
	for missed := (keeper.Key{}); r.Claimed(); {
		client, key := k.client(r.Keeper), ledger.KeyOf(r)
		if client == nil {
			break
		}
		switch err := ask(client, key); {
		case errors.Is(err, keeper.ErrGone), errors.Is(err, context.DeadlineExceeded):
			return false, nil
		case !task.NotFound.Is(err):
			return true, err
		}
		k.ledger.Barrier()
		*r, err = k.store.Get(r.ID)
		if err != nil || ledger.KeyOf(r) == missed {
			return false, err
		}
		missed = key
	}
	return false, nil
}

// whileAnswering runs a request that may take any time, and gives it up if the keeper
// turns out not to answer at all within timeout. A quick request costs no ping.
func (k *Set) whileAnswering(ctx context.Context, client *keeper.Client, timeout time.Duration, request func(context.Context) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	check := time.AfterFunc(timeout/4, func() {
		pinging, cancel := context.WithTimeout(ctx, timeout*3/4)
		defer cancel()
		if errors.Is(client.Ping(pinging), context.DeadlineExceeded) {
			giveUp(task.Errorf(task.Timeout, "%s", k.options.Describe(silent(client))))
		}
	})
	defer check.Stop()
	err := request(ctx)
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}

// Command has the task's keeper do something, as askKeeper does.
func (k *Set) Command(ctx context.Context, r *storage.Record, do func(context.Context, *keeper.Client, keeper.Key) error) (answered bool, err error) {
	return k.askKeeper(r, func(client *keeper.Client, key keeper.Key) error {
		return k.whileAnswering(ctx, client, silenceTimeout, func(ctx context.Context) error { return do(ctx, client, key) })
	})
}

func silent(client *keeper.Client) task.Reason {
	return task.Reason{Code: task.KeeperIsSilent, Pid: client.Pid}
}

// Unreachable is the error for a task whose keeper has not answered.
func Unreachable(r *storage.Record) error {
	return task.Errorf(task.Conflict, "the keeper of task %d does not answer; see `taskctl status %[1]d` in a moment", r.ID)
}

// Pause has a keeper stop or continue an attempt. The function waits for that, and is
// nil if the keeper is not connected.
func (k *Set) Pause(id string, key keeper.Key, paused bool) func(context.Context) error {
	client := k.client(id)
	if client == nil {
		return nil
	}
	done := client.Pause(key, paused)
	return func(ctx context.Context) error {
		return k.whileAnswering(ctx, client, silenceTimeout, func(ctx context.Context) error {
			done(ctx)
			return ctx.Err()
		})
	}
}

// Activity is nil unless the task's keeper tells it in time.
func (k *Set) Activity(ctx context.Context, r *storage.Record) *task.Activity {
	client := k.client(r.Keeper)
	if client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(client))
	defer cancel()
	activity, _ := client.Activity(ctx, ledger.KeyOf(r))
	return activity
}

// Health returns the keepers' pids, and what to say of the first that does not answer.
func (k *Set) Health(ctx context.Context) (pids []int, trouble string) {
	ctx, cancel := context.WithTimeout(ctx, ledger.KeeperTimeout)
	defer cancel()
	pids = []int{}
	for _, client := range k.All() {
		pids = append(pids, client.Pid)
		if trouble == "" && errors.Is(client.Ping(ctx), context.DeadlineExceeded) {
			trouble = k.options.Describe(silent(client))
		}
	}
	return pids, trouble
}
