package simulation_test

import (
	"cmp"
	"math"
	"slices"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/task"
)

// Each worker has so many cores, and w2 so many slots for the pool second.
const cores, slots = 2, 2

// guest is a row of a worker's database.
type guest struct {
	exchange.Guest
	uid  string
	env  []task.Text
	file int64 // its id, also once it is removed
	due  int64 // of a retry
	slot string
}

type workerDatabase struct {
	guests    []guest
	savedSeen task.Position
}

func (d workerDatabase) copy() *workerDatabase {
	d.guests = slices.Clone(d.guests)
	return &d
}

// worker does to its database what package lifecycle does, and stands for the keeper too.
type worker struct {
	*machine
	workerDatabase
	backup   *workerDatabase
	pools    []string
	draining bool
	measured exchange.Capacity // last
	broken   bool              // it cannot start anything
	lastID   int64
	ran      map[int64]int // the last attempt of each, outside the database, as the output files are
	core     *exchange.Worker
	beside   []func() // kills and copies that are under way
}

func (w *worker) begin(welcome protocol.Welcome) exchange.Side {
	w.core, w.beside = exchange.NewWorker(w.name, welcome, w.seen), nil
	return w.core
}

func (w *worker) find(test func(*guest) bool) *guest {
	for i := range w.guests {
		if test(&w.guests[i]) {
			return &w.guests[i]
		}
	}
	return nil
}

func (w *worker) withUID(uid string) *guest {
	return w.find(func(g *guest) bool { return g.uid == uid })
}

func (w *worker) unfinished(id int64) *guest {
	return w.find(func(g *guest) bool { return g.ID == id && !g.Report.State.Final() })
}

// taken counts the room that a group's guests hold.
func (w *worker) taken(group string, counts func(*guest) bool) (tasks, size int) {
	for i := range w.guests {
		if g := &w.guests[i]; g.Group == group && counts(g) {
			tasks, size = tasks+1, size+g.Slots
		}
	}
	return tasks, size
}

func isStarted(g *guest) bool { return g.Started }

func (w *worker) capacity() exchange.Capacity {
	c := exchange.Capacity{MaxRunning: 100, Cores: cores, Draining: w.draining, Groups: []task.Group{{}}}
	if c.Groups[0].Running, _ = w.taken("", isStarted); slices.Contains(w.pools, "second") {
		tasks, size := w.taken("second", isStarted)
		c.Groups = append(c.Groups, task.Group{Name: "second", Parallel: slots, Slots: "a\x00b\x00", Running: tasks, ExtraSlots: size - tasks})
	}
	return c
}

func (w *worker) perform(action exchange.Action) {
	switch a := action.(type) {
	case exchange.List:
		for _, g := range w.guests {
			if g.Unsettled {
				w.core.Changed(g.uid)
			}
		}
	case exchange.Load:
		found := map[string]*exchange.Guest{}
		for _, uid := range a.UIDs {
			if g := w.withUID(uid); g != nil {
				if found[uid] = new(g.Guest); g.Report.Reason.Code == task.PassedOn {
					w.ran[g.file] = g.Report.Attempt + 1
				}
			}
		}
		w.core.Loaded(a, found, w.clock())
	case exchange.Measure:
		w.measured = w.capacity()
		w.core.Measured(w.measured)
	case exchange.Prepare:
		w.require(!w.measured.Draining, "%s takes a task while it drains", w.name)
		w.prepare(a)
	case exchange.Admit:
		w.admit(a)
	case exchange.Pause:
		w.pause(w.unfinished(a.ID), a.Paused)
	case exchange.Kill:
		w.beside = append(w.beside, func() { w.end(w.unfinished(a.ID), task.Killed) })
	case exchange.Copy:
		w.beside = append(w.beside, func() { w.core.Copied(a.UID, task.Copy{}) })
	case exchange.Remove:
		w.remove(func(g *guest) bool { return g.Owner == a.Owner && slices.Contains(a.Tasks, g.uid) })
	case exchange.Consult:
		if w.askHub() && w.hub.core.Another(w.name, protocol.Address(a)) {
			w.core.PassOn(a.UID)
		}
	case exchange.Reported:
		if w.askHub() {
			w.hub.core.Reported(w.name)
			w.hub.announce()
		}
	default:
		w.require(false, "a worker cannot carry out %T", a)
	}
}

func (w *worker) prepare(offers exchange.Prepare) {
	var arrivals []exchange.Arrival
	for _, m := range offers {
		a := exchange.Arrival{UID: m.UID, Attempts: m.Terms.Attempts, Guest: task.Guest{Owner: m.Owner}}
		if w.broken {
			a.Guest.Refusal, w.jobOf[m.UID].metBroken = "the folder is missing", true
		}
		if m.Terms.HasVariables {
			if !w.askHub() {
				return
			}
			if a.Environment.Env = w.hub.variables[m.Key()].Env; a.Environment.Env == nil {
				a.Guest.Refusal = "the hub has lost its variables"
			}
		}
		arrivals = append(arrivals, a)
	}
	w.core.Prepared(arrivals)
}

func (w *worker) admit(a exchange.Admit) {
	for _, uid := range a.Settle {
		if g := w.withUID(uid); g != nil {
			g.Unsettled = false
		}
	}
	w.guests = slices.DeleteFunc(w.guests, func(g guest) bool { return slices.Contains(a.Drop, g.uid) || g.ID == 0 && !g.Unsettled })
	for _, uid := range a.PassOn {
		if g := w.withUID(uid); g != nil && exchange.PassedOn(g.Guest.Guest, g.Report.State, g.Report.Attempt) != nil {
			end := exchange.PassedOn(g.Guest.Guest, g.Report.State, g.Report.Attempt)
			g.Report.Reason = end.Reason
			w.end(g, end.State)
		}
	}
	for _, uid := range a.Start {
		if g := w.withUID(uid); g != nil && g.ID != 0 && g.Held {
			var refused *exchange.Move
			if g.Guest.Guest, refused = exchange.Release(g.Guest.Guest, g.Report.State); refused != nil {
				w.end(g, refused.State)
			}
		}
	}
	for _, held := range a.Hold {
		if w.withUID(held.UID) == nil {
			w.lastID++
			facts := exchange.Guest{Guest: held.Guest, ID: w.lastID, Group: held.Group, Unsettled: true, Report: task.Report{State: task.Queued, Attempt: len(held.Attempts)}}
			j := w.jobOf[held.UID]
			facts.AwaitsTree, facts.Slots = j.hasTree, *cmp.Or(j.slots, new(1))
			w.guests = append(w.guests, guest{facts, held.UID, held.Environment.Env, w.lastID, 0, ""})
		}
	}
	w.savedSeen = a.Seen
	w.commit(a.Start...)
}

func (w *worker) pause(g *guest, paused bool) {
	switch {
	case g == nil:
		return
	case paused:
		g.Report.State, w.hadPause[g.Owner] = task.Paused, true
	case g.Started:
		g.Report.State = task.Running
	default:
		g.Report.State = task.Queued
	}
	w.commit(g.uid)
}

func (w *worker) end(g *guest, state task.State) bool {
	if g == nil {
		return false
	}
	if j := w.jobOf[g.uid]; g.Started {
		j.running, g.Report.ExitCode = false, &j.number
		if j.hasTree {
			g.Report.ToReturn = "files"
		}
	}
	if state == task.Failed {
		w.failures++
	}
	g.Started, g.Report.State, g.Report.EndedAt = false, state, w.clock().UnixNano()
	w.commit(g.uid)
	return true
}

// remove keeps the results that are still owed.
func (w *worker) remove(chosen func(*guest) bool) bool {
	for i := range w.guests {
		if g := &w.guests[i]; g.Report.State.Final() && chosen(g) {
			g.ID = 0
		}
	}
	w.guests = slices.DeleteFunc(w.guests, func(g guest) bool { return g.ID == 0 && !g.Unsettled })
	w.commit()
	return true
}

// work starts a guest, or finishes something that runs beside the session.
func (w *worker) work() bool {
	if len(w.beside) > 0 && w.side != nil {
		next := w.beside[0]
		w.beside = w.beside[1:]
		next()
		return true
	}
	g := w.nextToStart()
	if g == nil {
		return false
	}
	if w.ran[g.ID] > g.Report.Attempt {
		return w.end(g, task.Lost)
	}
	w.ran[g.ID], g.Started = g.Report.Attempt+1, true
	g.Report = task.Report{State: task.Running, Pid: 1, Attempt: w.ran[g.ID], Bytes: 1, StartedAt: w.clock().UnixNano()}
	w.checkStart(w, g)
	w.commit(g.uid)
	return true
}

// nextToStart has the daemon's own planner choose a guest and its slots.
func (w *worker) nextToStart() *guest {
	var heads []plan.Head
	for _, group := range w.capacity().Groups {
		head := plan.Head{Group: group}
		if group.Name == "" {
			head.Parallel = math.MaxInt
		}
		for _, g := range w.guests {
			switch {
			case g.Group != group.Name:
			case g.Started:
				head.HeldSlots = append(head.HeldSlots, g.slot)
			case g.Report.State == task.Queued && !g.Held && g.due <= w.now.UnixNano():
				head.Ready = append(head.Ready, plan.Task{ID: g.ID, ExtraSlots: g.Slots - 1})
			}
		}
		heads = append(heads, head)
	}
	starts := new(plan.Planner).Decide(heads, plan.Limits{Running: w.capacity().MaxRunning}).Starts
	if starts == nil {
		return nil
	}
	g := w.unfinished(starts[0].ID)
	g.slot = starts[0].Slot
	return g
}

func (w *worker) toggleDrain() bool {
	w.draining = !w.draining
	w.commit()
	return true
}

// togglePause is the worker's own user at a guest in this state.
func (w *worker) togglePause(state task.State) bool {
	g := w.find(func(g *guest) bool { return g.Report.State == state })
	w.pause(g, state != task.Paused)
	return g != nil
}

func (w *worker) finish() bool {
	return w.end(w.find(func(g *guest) bool { return g.Report.State == task.Running }), task.Succeeded)
}

// fail has a guest wait for its retry, if it has one left.
func (w *worker) fail() bool {
	g := w.find(func(g *guest) bool { return g.Report.State == task.Running })
	if g == nil {
		return false
	}
	j := w.jobOf[g.uid]
	if j.failed = true; g.Report.Attempt > j.retries {
		return w.end(g, task.Failed)
	}
	j.running, g.Started, g.Report.State, g.due = false, false, task.Queued, w.now.Add(time.Second).UnixNano()
	w.commit(g.uid)
	return true
}

// restore leaves a guest that was running at the backup lost, and forgets the processes that run now.
func (w *worker) restore() {
	for _, g := range w.guests {
		if g.Started {
			w.jobOf[g.uid].running = false
		}
	}
	w.workerDatabase = *w.backup.copy()
	for i := range w.guests {
		if g := &w.guests[i]; g.Started {
			g.Started, g.Report.State = false, task.Lost
		}
	}
}
