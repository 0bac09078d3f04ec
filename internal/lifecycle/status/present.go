package status

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"taskd/internal/lifecycle/plan"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// presenter turns records into what callers see. It serves one request.
type presenter struct {
	*Tasks
	groups func() ([]task.Group, error)
	shared map[int64]needs // by their id
}

func (ts *Tasks) presenter() presenter {
	return presenter{ts, sync.OnceValues(ts.Store.Groups), map[int64]needs{}}
}

// needs are what a task starts after.
type needs struct {
	after, afterAny []int64
	waitsFor        func() task.Reason
}

func (p presenter) needsOf(r *storage.Record) needs {
	n, found := p.shared[r.SharesNeeds]
	if found {
		return n
	}
	edges, _ := p.Store.Dependencies(r)
	for _, edge := range edges {
		if edge.AnyEnd {
			n.afterAny = append(n.afterAny, edge.Needed)
		} else {
			n.after = append(n.after, edge.Needed)
		}
	}
	if edges == nil {
		return n
	}
	n.waitsFor = sync.OnceValue(func() task.Reason {
		count := r.Blockers
		if shared, found, _ := p.Store.SharedNeeds(r.SharesNeeds); found {
			count = max(shared.Blockers, 1)
		}
		needed, _ := p.Store.LastUnfinished(storage.NeededBy(edges))
		return task.Reason{Code: task.WaitsForTasks, Task: cmp.Or(needed, edges[0].Needed), Count: count}
	})
	if r.SharesNeeds != 0 {
		p.shared[r.SharesNeeds] = n
	}
	return n
}

// Present returns what callers see of a task, without asking its keeper.
func (ts *Tasks) Present(r *storage.Record) task.Task { return ts.presenter().present(r) }

func (p presenter) present(r *storage.Record) task.Task {
	layout := &r.Output.V
	t := task.Task{
		ID: r.ID, State: r.State, ExitCode: r.ExitCode, Signal: task.OrNil(r.Signal), Pid: task.OrNil(r.Pid),
		Argv: append([]string{}, task.Convert[string](r.Argv)...), Cwd: string(r.Cwd), Name: task.OrNil(r.Name),
		Priority: r.Priority, Retries: r.Retries, Params: r.Params, On: task.OrNil(r.On), Settings: r.Settings,
		CreatedAt: storage.TimeOf(r.CreatedAt), StartedAt: storage.TimeOrNil(r.StartedAt), EndedAt: storage.TimeOrNil(r.EndedAt), NotBefore: storage.TimeOrNil(cmp.Or(r.Due.At, r.WasDue)),
		OutputPath: p.Home.Output(r.ID), OutputBytes: layout.Bytes, OutputLines: layout.Lines(),
		DroppedBytes: layout.Dropped() + r.Facts.V.LostBytes, OutputRemoved: r.OutputRemoved, Attempt: r.Attempt, Attempts: r.Attempts.V,
		Batch: r.Batch, RetriedAs: r.RetriedAs, Slot: task.OrNil(r.Slot), HookOf: task.OrNil(r.HookOf),
		Facts: r.Facts.V.Shown(), Snapshot: r.Snapshot.Shown(),
	}
	presentRemote(&t, r)
	if r.HookOf == 0 {
		t.Group = task.OrNil(r.Group)
	}
	needs := p.needsOf(r)
	t.After, t.AfterAny = needs.after, needs.afterAny
	why := r.Reason.V
	if r.State == task.Queued {
		why = p.whyWaiting(r, needs)
	}
	if r.Offered() || r.Elsewhere() && r.State == task.Queued && why.Code == "" {
		if held := p.Sharing.HeldUp(r); held.Code != "" && (why.Code == "" && r.State != task.Paused || held.Code != task.WaitsForWorker) {
			why = held
		}
	}
	if why.Code != "" {
		t.Why, t.Reason = &why, new(p.Describe(why))
	}
	return t
}

func (p presenter) whyWaiting(r *storage.Record, needs needs) task.Reason {
	if r.Guest.V.Held {
		return task.Reason{Code: task.WaitsForClaim}
	}
	if r.Blockers > 0 && needs.waitsFor != nil {
		return needs.waitsFor()
	}
	if r.Due.At != 0 {
		in := task.Duration(max(time.Until(storage.TimeOf(r.Due.At)).Round(time.Second), time.Second))
		if r.Attempt == 0 {
			return task.Reason{Code: task.WaitsForTime, In: in}
		}
		return task.Reason{Code: task.WaitsForRetry, In: in, Count: r.Attempt + 1, Limit: r.Retries + 1}
	}
	groups, _ := p.groups()
	i := slices.IndexFunc(groups, func(g task.Group) bool { return g.Name == r.Group })
	full, trouble := p.Ledger.MaxRunning(), p.Ledger.Trouble()
	switch {
	case i >= 0 && groups[i].Paused:
		return task.Reason{Code: task.GroupIsPaused, Group: r.Group}
	case i >= 0 && groups[i].Slots != "" && !r.Elsewhere() && (r.SlotCount() > 1 || groups[i].Room() > 0) && plan.Running(groups) < full.Limit && trouble == "":
		return task.Reason{Code: task.WaitsForSlots, Group: r.Group, Count: r.SlotCount(), Limit: groups[i].Parallel}
	case i >= 0 && groups[i].Room() <= 0 && !r.Offered() && (!r.Elsewhere() || !groups[i].Automatic):
		return task.Reason{Code: task.GroupIsFull, Group: r.Group, Limit: groups[i].Parallel}
	case r.Elsewhere() && trouble == "":
	case plan.Running(groups) >= full.Limit:
		return full
	case trouble != "":
		return task.Reason{Code: task.DaemonInTrouble, Detail: trouble}
	}
	return task.Reason{}
}

// presentRemote adds what differs for a task that is shared with another machine.
func presentRemote(t *task.Task, r *storage.Record) {
	remote := &r.Remote.V
	if !r.Elsewhere() {
		t.From = r.Guest.V.Machine
		return
	}
	t.Machine, t.OtherCode, t.DroppedBytes, t.OutputPath = task.OrNil(remote.Machine), remote.OtherCode(), remote.Dropped+t.LostBytes, remote.OutputPath
}
