package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// presenter turns records into what callers see. It serves one request.
type presenter struct {
	engine *Engine
	groups func() ([]task.Group, error)
}

func (e *Engine) presenter() presenter { return presenter{e, sync.OnceValues(e.store.Groups)} }

func (p presenter) present(r *storage.Record) task.Task {
	reason := r.Reason
	if r.State == task.Queued {
		reason = p.whyWaiting(r)
	}
	layout := &r.Output.V
	return task.Task{
		ID: r.ID, State: r.State, ExitCode: r.ExitCode, Signal: task.OrNil(r.Signal), Argv: append([]string{}, r.Argv...), Cwd: r.Cwd,
		Name: task.OrNil(r.Name), Group: task.OrNil(r.Group), Pid: task.OrNil(r.Pid),
		CreatedAt: timeOf(r.CreatedAt), StartedAt: timeOrNil(r.StartedAt), EndedAt: timeOrNil(r.EndedAt),
		OutputPath: p.engine.options.Home.Output(r.ID), OutputBytes: layout.Bytes, OutputLines: layout.Lines(),
		DroppedBytes: layout.Dropped(), OutputRemoved: r.OutputRemoved, Reason: task.OrNil(reason), Priority: r.Priority,
		After: r.After.V, Timeout: r.Timeout, Input: r.Input, Retries: r.Retries, Attempt: r.Attempt, Attempts: r.Attempts.V,
	}
}

func (p presenter) whyWaiting(r *storage.Record) string {
	if r.Blockers > 0 {
		needed, _ := p.engine.store.LastUnfinished(r.After.V)
		if r.Blockers > 1 {
			return fmt.Sprintf("waiting for task %d and %d more", needed, r.Blockers-1)
		}
		return fmt.Sprintf("waiting for task %d", cmp.Or(needed, r.After.V[0]))
	}
	if r.NotBefore != 0 {
		delay := max(time.Until(timeOf(r.NotBefore)).Round(time.Second), time.Second)
		return fmt.Sprintf("attempt %d of %d is due in %v", r.Attempt+1, r.Retries+1, delay)
	}
	groups, _ := p.groups()
	if i := slices.IndexFunc(groups, func(g task.Group) bool { return g.Name == r.Group }); i >= 0 && groups[i].Paused {
		return fmt.Sprintf("group %s is paused", r.Group)
	} else if i >= 0 && groups[i].Running >= groups[i].Parallel {
		return fmt.Sprintf("group %s is at its limit of %d", r.Group, groups[i].Parallel)
	}
	if limit := p.engine.limits.Load().MaxRunning; running(groups) >= limit {
		return fmt.Sprintf("max_running is at its limit of %d", limit)
	}
	return p.engine.troubleText()
}

func timeOf(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

func timeOrNil(nanoseconds int64) *time.Time {
	if nanoseconds == 0 {
		return nil
	}
	return new(timeOf(nanoseconds))
}
