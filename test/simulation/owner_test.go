package simulation_test

import (
	"fmt"
	"maps"
	"slices"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/task"
)

// owned is a row of an owner's database.
type owned struct {
	exchange.Task
	job             *job
	priority        int
	earlierAttempts int // before its present offer
	exitCode        *int
	endedAt         int64
}

// ownerDatabase has two groups: that of the tasks in none, and one with a limit of 1.
type ownerDatabase struct {
	tasks       []owned
	lastID      int64
	removals    []exchange.Removal
	groupPaused bool
	savedSeen   task.Position
}

func (d ownerDatabase) copy() *ownerDatabase {
	d.tasks, d.removals = slices.Clone(d.tasks), slices.Clone(d.removals)
	return &d
}

// owner does to its database what package lifecycle does.
type owner struct {
	*machine
	ownerDatabase
	backup  *ownerDatabase
	traces  map[int64]exchange.Trace
	core    *exchange.Owner
	allowed exchange.Allow
}

func (o *owner) begin(welcome protocol.Welcome) exchange.Side {
	o.core, o.allowed = exchange.NewOwner(o.name, o.conn.number, welcome, o.seen, o.clock()), exchange.Allow{}
	return o.core
}

func (o *owner) withUID(uid string) *owned {
	if i := slices.IndexFunc(o.tasks, func(t owned) bool { return t.UID == uid }); i >= 0 {
		return &o.tasks[i]
	}
	return nil
}

func (o *owner) view(t *owned) exchange.Task {
	view := t.Task
	view.GroupPaused = t.job.grouped && o.groupPaused
	return view
}

func (o *owner) offerReady() (uids []string) {
	if o.side == nil {
		return nil
	}
	heads := []plan.Head{{Group: task.Group{Automatic: true}}, {Group: task.Group{Name: "one", Parallel: 1, Paused: o.groupPaused}}}
	for _, t := range o.tasks {
		head := &heads[0]
		if t.job.grouped {
			head = &heads[1]
		}
		if t.Offered() && t.job.grouped {
			head.Offered++
		} else if t.UID == "" && t.State == task.Queued {
			head.ToOffer = append(head.ToOffer, plan.Task{ID: t.ID, Priority: t.priority})
		}
	}
	for _, chosen := range new(plan.Planner).Decide(heads, plan.Limits{Offers: o.allowed.Count}).Offers {
		t := &o.tasks[slices.IndexFunc(o.tasks, func(t owned) bool { return t.ID == chosen.ID })]
		t.UID, t.Epoch = exchange.NewUID(t.ID, o.random()), o.allowed.Epoch
		o.allowed.Count--
		o.jobOf[t.UID], uids = t.job, append(uids, t.UID)
	}
	return uids
}

func (o *owner) unsettled() (uids []string) {
	for _, t := range o.tasks {
		if t.Offered() {
			uids = append(uids, t.UID)
		}
	}
	return uids
}

func (o *owner) perform(action exchange.Action) {
	switch a := action.(type) {
	case exchange.List:
		o.core.Listed(func(yield func(*exchange.Task) bool) {
			for _, uid := range o.unsettled() {
				yield(new(o.view(o.withUID(uid))))
			}
		})
		o.core.Owe(o.removals)
	case exchange.Load:
		o.core.Loaded(a, o.load(a.UIDs))
		o.takeChanged()
	case exchange.Record:
		o.record(a)
	case exchange.Traces:
		for _, note := range a {
			id := exchange.TaskOf(note.UID)
			o.traces[id] = o.traces[id].After(note)
		}
	case exchange.Keep:
		for i := 0; i < len(a) && o.askHub(); i++ {
			key := protocol.Address{Owner: a[i].Owner, UID: a[i].UID}
			o.hub.core.Keep(key, o.now)
			o.hub.variables[key] = a[i]
		}
	case exchange.Allow:
		o.allowed = a
		if uids := o.offerReady(); uids != nil {
			o.commit(uids...)
		}
	case exchange.Awaited:
	default:
		o.require(false, "an owner cannot carry out %T", a)
	}
}

func (o *owner) load(uids []string) map[string]*exchange.Own {
	found := map[string]*exchange.Own{}
	for _, uid := range uids {
		if t := o.withUID(uid); t != nil {
			if found[uid] = (&exchange.Own{Task: o.view(t), Trace: o.traces[t.ID]}); t.MayBeUnsent() {
				found[uid].Terms = protocol.Terms{ID: t.ID, Attempts: make([]task.Attempt, t.Attempt), Env: t.job.env}
				found[uid].Route = protocol.Route{ID: t.ID, Priority: t.priority, Slots: t.job.slots, Machine: t.job.only}
				found[uid].AwaitsTree = t.job.hasTree && !t.job.uploaded
			}
		}
	}
	return found
}

func (o *owner) record(a exchange.Record) {
	uids := slices.Sorted(maps.Keys(a.News))
	for _, uid := range uids {
		if t := o.withUID(uid); t != nil && t.Offered() {
			o.hear(t, a.News[uid])
		}
	}
	o.removals = slices.DeleteFunc(o.removals, func(r exchange.Removal) bool { return slices.Contains(a.Removals, r.UID) })
	o.savedSeen = a.Seen
	o.commit(uids...)
}

func (o *owner) hear(t *owned, news *exchange.News) {
	change := o.view(t).Hear(news, o.clock().UnixNano())
	t.UID, t.Remote = change.UID, change.Remote
	if change.Claimed != nil {
		o.move(t, change.Claimed.State)
		t.Reason = change.Claimed.Reason
	}
	if change.Again != nil {
		o.move(t, change.Again.State)
		t.Reason, t.job.returned, t.earlierAttempts = change.Again.Reason, false, change.Progress.Attempt
	}
	if change.Progress != nil {
		t.Attempt = change.Progress.Attempt
	}
	if change.Result != nil {
		t.exitCode = change.Result.ExitCode
	}
	if change.End != nil {
		o.require(change.End.State != task.Lost || t.Epoch < o.newestEpoch || o.forgetful || o.snapshot, "%s is lost, though nothing else was", t.job)
		t.endedAt = change.EndedAt
		o.move(t, change.End.State)
	}
}

func (o *owner) move(t *owned, next task.State) {
	o.require(t.State == next || t.State.CanBecome(next), "%s goes from %s to %s", t.job, t.State, next)
	t.State = next
}

// The methods below are what a user does.

func (o *owner) submit(kind int) bool {
	j := &job{number: len(o.jobs) + 1, owner: o, grouped: kind&4 != 0, hasTree: kind&16 != 0, retries: kind % 3, faultsBefore: o.storeFaults}
	if j.pool = pools[kind%4]; kind&8 != 0 {
		j.env = []task.Text{task.Text(fmt.Sprint("JOB=", j.number))}
	}
	switch kind / 32 {
	case 1:
		j.pool, j.slots = "second", new(2)
	case 2:
		j.pool, j.only = "both", "w2"
	case 3, 4:
		j.batch = 1
	}
	o.lastID++
	o.jobs = append(o.jobs, j)
	o.tasks = append(o.tasks, owned{Task: exchange.Task{ID: o.lastID, Pool: j.pool, Batch: j.batch, State: task.Queued, CreatedAt: o.clock().UnixNano()}, job: j})
	o.commit()
	return true
}

// pick counts among the tasks that pass the test, round and round.
func (o *owner) pick(n int, test func(*owned) bool) *owned {
	var passed []*owned
	for i := range o.tasks {
		if test(&o.tasks[i]) {
			passed = append(passed, &o.tasks[i])
		}
	}
	if passed == nil {
		return nil
	}
	return passed[n%len(passed)]
}

func isUnfinished(t *owned) bool { return !t.State.Final() }

func (o *owner) kill(tasks ...*owned) bool {
	var uids []string
	o.kills++
	for _, t := range tasks {
		if t == nil || t.State.Final() || t.KillGrace != nil {
			continue
		}
		if t.job.kill, uids = o.kills, append(uids, t.UID); t.Offered() {
			t.KillGrace = new(task.Duration(1))
		} else {
			t.endedAt = o.clock().UnixNano()
			t.job.killedUnoffered = true
			o.move(t, task.Killed)
		}
	}
	o.commit(slices.DeleteFunc(slices.Clone(uids), func(uid string) bool { return uid == "" })...)
	return uids != nil
}

func (o *owner) killAll() bool {
	var all []*owned
	for i := range o.tasks {
		all = append(all, &o.tasks[i])
	}
	return o.kill(all...)
}

func (o *owner) setPaused(t *owned, paused bool) bool {
	if t == nil {
		return false
	}
	switch {
	case paused:
		o.move(t, task.Paused)
	case t.Worker != "":
		o.move(t, task.Running)
	default:
		o.move(t, task.Queued)
	}
	t.Reason = task.Reason{}
	if t.WasPaused = t.WasPaused || t.Offered(); t.Offered() {
		o.commit(t.UID)
	} else {
		o.commit()
	}
	return true
}

func (o *owner) raise(n int) bool {
	t := o.pick(n, func(t *owned) bool { return isUnfinished(t) && t.Worker == "" })
	if t == nil {
		return false
	}
	if t.priority++; t.Offered() {
		t.Moved = true
		o.commit(t.UID)
	}
	return true
}

func (o *owner) toggleGroup() bool {
	o.groupPaused = !o.groupPaused
	o.commit(o.unsettled()...)
	return true
}

func (o *owner) remove(n int) bool {
	t := o.pick(n, func(t *owned) bool { return t.State.Final() })
	if t == nil {
		return false
	}
	for _, run := range t.Runs(t.UID) {
		o.removals = append(o.removals, exchange.Removal{UID: o.random(), Worker: run.Worker, Tasks: []string{run.UID}})
		t.job.removed = t.State != task.Lost
	}
	id := t.ID
	o.tasks = slices.DeleteFunc(o.tasks, func(t owned) bool { return t.ID == id })
	if o.side != nil {
		o.core.Owe(o.removals)
	}
	o.commit()
	return true
}
