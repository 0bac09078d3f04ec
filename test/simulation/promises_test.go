package simulation_test

import (
	"slices"
	"strings"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

func (w *world) checkStart(on *worker, g *guest) {
	j := w.jobOf[g.uid]
	w.require(g.Report.Attempt > j.attempts, "%s runs a second time, on %s", j, on.name)
	w.require(g.Report.Attempt <= j.retries+1, "%s has more attempts than it may", j)
	j.attempts = max(j.attempts, g.Report.Attempt)
	w.require(slices.Equal(g.env, j.env), "%s runs with the variables %v", j, g.env)
	w.require((j.only == "" || j.only == on.name) && (j.pool == on.name || slices.Contains(on.pools, j.pool)), "%s runs on %s", j, on.name)
	w.require((j.pool == "second") == (g.Group == "second"), "%s runs in the group %q", j, g.Group)
	w.require(!g.AwaitsTree, "%s starts without its snapshot", j)
	if g.Group == "second" {
		w.checkSlots(on, g)
	}
	j.ranOn, j.running = on, true
	for _, other := range w.jobs {
		if other != j && other.running && other.grouped && j.grouped && other.owner == j.owner {
			w.require(w.forgetful, "%s and %s run at once, in a group with a limit of 1", j, other)
		}
	}
}

func (w *world) checkSlots(on *worker, g *guest) {
	own := strings.Split(g.slot, ",")
	w.require(g.slot != "" && len(own) == g.Slots, "%s has the slots %q", w.jobOf[g.uid], g.slot)
	for _, other := range on.guests {
		if other.uid != g.uid && other.Started && other.Group == g.Group {
			w.compared["slots"]++
			shared := slices.ContainsFunc(strings.Split(other.slot, ","), func(slot string) bool { return slices.Contains(own, slot) })
			w.require(!shared, "%s and %s share a slot", w.jobOf[g.uid], w.jobOf[other.uid])
		}
	}
}

// checkStored sees each message as it reaches the stream.
func (w *world) checkStored(m protocol.Message) {
	w.require(m.Terms == nil || m.Terms.Env == nil, "variables are in the stream")
	if j := w.jobOf[m.UID]; m.Kind == protocol.Offer {
		w.require(!j.hasTree || j.uploaded, "%s is offered before the hub has its snapshot", j)
	}
	if m.Kind != protocol.Kill || w.forgetful || w.snapshot {
		return
	}
	killed := w.jobOf[m.UID]
	for _, offer := range w.hub.store.messages {
		if j := w.jobOf[offer.UID]; offer.Kind == protocol.Offer && j.kill == killed.kill {
			w.require(w.hub.store.lastOf(offer.Key()) != offer.Seq, "%s can start in the room of %s, though both were killed at once", j, killed)
		}
	}
}

// check holds what the owners have recorded against what has happened.
func (w *world) check() {
	for _, m := range w.owners() {
		for i := range m.owner.tasks {
			if t := &m.owner.tasks[i]; t.State.Final() {
				w.checkEnd(m, t)
			}
		}
	}
}

func (w *world) checkEnd(m *machine, t *owned) {
	j, tolerance := t.job, int64(task.SkewTolerance)
	if t.endedAt < t.CreatedAt-tolerance || t.endedAt > m.clock().UnixNano()+tolerance {
		w.require(false, "%s has ended outside its life, by its owner's clock", j)
	}
	var broken string
	switch unwitnessed := m.restored || j.ranOn != nil && (j.ranOn.restored || j.ranOn.revoked) || j.failed && w.forgetful; {
	case t.State == task.Succeeded && (j.ranOn == nil || j.running || j.ranOn.name != t.Worker || *t.exitCode != j.number):
		broken = "has a result that is not its own"
	case t.exitCode != nil && j.hasTree && !j.returned:
		broken = "has ended before its files were back"
	case t.State == task.Killed && j.kill == 0:
		broken = "was killed, and nobody asked for that"
	case t.State == task.Killed && t.Worker == "" && j.attempts > t.Attempt && (!m.restored || !j.killedUnoffered):
		broken = "has run, though it was killed before any claim"
	case t.State == task.Failed && w.storeFaults == j.faultsBefore && !j.metBroken && (!j.failed || j.attempts <= j.retries):
		broken = "has failed, with no cause or with attempts left"
	case t.State == task.Lost && j.attempts > 0 && j.attempts > t.earlierAttempts && !unwitnessed:
		broken = "is lost, though its worker has it"
	}
	if broken != "" {
		w.require(false, "%s %s", j, broken)
	}
}

// checkAtRest is for a world in which only a task's end or the passing of time can bring more.
func (w *world) checkAtRest() {
	for _, m := range w.workers() {
		if m.side != nil && !m.conn.closed {
			w.checkIdle(m.worker)
		}
	}
	for _, m := range w.owners() {
		for _, t := range m.owner.tasks {
			if on := t.job.ranOn; t.Offered() && t.Returning == nil && on != nil && m.side != nil && on.side != nil && on.withUID(t.UID) != nil && !w.forgetful {
				there := on.withUID(t.UID).Report.State
				w.require(there.Final() || (t.State == task.Paused) == (there == task.Paused), "%s is %s on %s, and its owner shows it %s", t.job, there, on.name, t.State)
			}
		}
	}
}

// checkIdle finds a task that waits beside a worker which has nothing to do and could run it.
func (w *world) checkIdle(on *worker) {
	if on.draining || on.find(func(g *guest) bool { return !g.Report.State.Final() }) != nil {
		return
	}
	for _, offer := range w.hub.store.messages {
		j := w.jobOf[offer.UID]
		if offer.Kind == protocol.Offer && w.hub.store.lastOf(offer.Key()) == offer.Seq && !j.metBroken && !j.failed && (j.batch == 0 || w.failures == 0) {
			could := (j.only == "" || j.only == on.name) && (j.pool == on.name || slices.Contains(on.pools, j.pool))
			w.require(!could || w.isCutOff() || w.isRecalled(offer), "%s waits beside %s", j, on.name)
		}
	}
}

func (w *world) isRecalled(offer protocol.Message) bool {
	_, found := w.hub.store.next(offer.Seq, func(m *protocol.Message) bool {
		return m.Kind == protocol.Recall && m.Owner == offer.Owner && m.Party == offer.Party
	})
	return found
}

// isCutOff reports whether the hub may have advised a worker that no longer listens.
func (w *world) isCutOff() bool {
	return slices.ContainsFunc(w.workers(), func(m *machine) bool { return m.side == nil && m.conn != nil && !m.conn.closed })
}

// checkHealed is for a world in which all faults are over.
func (w *world) checkHealed() {
	for _, m := range w.owners() {
		w.require(len(m.owner.removals) == 0, "%s still waits for a removal", m.name)
		for _, t := range m.owner.tasks {
			hasWorker := slices.ContainsFunc(new(w.hub.members()).Workers(t.Pool), func(m *protocol.Member) bool { return t.job.only == "" || t.job.only == m.Name })
			waitsInGroup := t.job.grouped && t.UID == "" && m.owner.pick(0, func(t *owned) bool { return t.job.grouped && t.Offered() }) != nil
			w.require(t.State.Final() || !hasWorker && t.Worker == "" && t.KillGrace == nil || waitsInGroup, "%s stays %s", t.job, t.State)
		}
	}
	for _, m := range w.workers() {
		for _, g := range m.worker.guests {
			j := w.jobOf[g.uid]
			w.require(!g.Unsettled || m.revoked, "%s still owes the result of %s", m.name, j)
			w.require(!j.removed || g.Report.Attempt <= g.Before || w.forgetful, "%s is removed, and %s still has it", j, m.name)
		}
	}
	if !w.forgetful {
		w.require(len(w.hub.store.messages)+len(w.hub.variables) == 0, "the hub still has %d messages and the variables of %d tasks", len(w.hub.store.messages), len(w.hub.variables))
	}
}
