package simulation_test

import (
	"slices"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/task"
)

// A verb is one kind of step. It reports whether it changed anything.
type verb struct {
	name   string
	weight int
	who    func(*world) []*machine // nil for the hub or all
	takes  int                     // the numbers that it tells apart, or 0
	fault  bool                    // a history has only some of these
	do     func(w *world, m *machine, n int) bool
}

func everyone(w *world) []*machine { return w.machines }

var (
	owners  = (*world).owners
	workers = (*world).workers
	waits   = []time.Duration{30 * time.Millisecond, 2 * time.Second, 70 * time.Second}
)

var verbs = []verb{
	// What users do. The number of a submit chooses its pool and options.
	{"submit", 16, owners, 160, false, func(_ *world, m *machine, n int) bool { return m.owner.submit(n) }},
	{"kill", 3, owners, 4, true, func(_ *world, m *machine, n int) bool { return m.owner.kill(m.owner.pick(n, isUnfinished)) }},
	{"kill-all", 3, owners, 0, true, func(_ *world, m *machine, _ int) bool { return m.owner.killAll() }},
	{"recall", 5, owners, 0, true, func(_ *world, m *machine, _ int) bool {
		if m.side != nil {
			m.owner.core.Recall(func(int64) bool { return true }, 1)
		}
		return m.side != nil
	}},
	{"pause", 4, owners, 4, true, func(_ *world, m *machine, n int) bool {
		t := m.owner.pick(n, isUnfinished)
		return t != nil && m.owner.setPaused(t, t.State != task.Paused)
	}},
	{"pause-group", 2, owners, 0, true, func(_ *world, m *machine, _ int) bool { return m.owner.toggleGroup() }},
	{"move", 3, owners, 4, true, func(_ *world, m *machine, n int) bool { return m.owner.raise(n) }},
	{"drain", 3, workers, 0, true, func(_ *world, m *machine, _ int) bool { return m.worker.toggleDrain() }},
	{"pause-there", 3, workers, 2, true, func(_ *world, m *machine, n int) bool {
		return m.worker.togglePause([]task.State{task.Running, task.Paused}[n])
	}},
	{"break", 2, workers, 0, true, func(_ *world, m *machine, _ int) bool {
		m.worker.broken = !m.worker.broken
		return true
	}},
	{"rm", 4, owners, 4, true, func(_ *world, m *machine, n int) bool { return m.owner.remove(n) }},
	{"clean", 2, workers, 0, true, func(_ *world, m *machine, _ int) bool { return m.worker.remove(func(*guest) bool { return true }) }},

	// The smallest steps, between any two of which a fault can come.
	{"connect", 4, everyone, 0, false, func(_ *world, m *machine, _ int) bool { return m.connect() }},
	{"step", 16, everyone, lanes + 1, false, func(_ *world, m *machine, n int) bool { return m.step(n) }},
	{"carry", 6, everyone, 0, false, func(w *world, m *machine, _ int) bool { return w.hub.carry(m) }},
	{"feed", 6, everyone, 0, false, func(w *world, m *machine, _ int) bool { return w.hub.feed(m) }},
	{"work", 6, workers, 0, false, func(_ *world, m *machine, _ int) bool { return m.worker.work() }},
	{"transfer", 4, everyone, 0, false, func(_ *world, m *machine, _ int) bool { return m.transfer() }},
	{"finish", 8, workers, 0, false, func(_ *world, m *machine, _ int) bool { return m.worker.finish() }},
	{"fail", 8, workers, 0, true, func(_ *world, m *machine, _ int) bool { return m.worker.fail() }},
	{"hub-start", 3, nil, 0, false, func(w *world, _ *machine, _ int) bool { return w.hub.start() }},
	{"hub-read", 4, nil, 0, false, func(w *world, _ *machine, _ int) bool { return w.hub.follow() }},
	{"hub-tidy", 5, nil, 0, false, func(w *world, _ *machine, _ int) bool { return w.hub.tidy() }},
	{"wait", 4, nil, len(waits), false, func(w *world, _ *machine, n int) bool { return w.wait(waits[n]) }},

	// Many of them at once, which keeps scripts short.
	{"steps", 20, everyone, 24, false, func(w *world, m *machine, n int) (any bool) {
		for ; n >= 0 && (m.connect() || m.step(n%(lanes+1)) || w.hub.carry(m) || w.hub.feed(m)); n-- {
			any = true
		}
		return any
	}},
	{"race", 24, nil, 1000, false, func(w *world, _ *machine, n int) bool { return w.race(n) }},
	{"run", 10, everyone, 0, false, func(_ *world, m *machine, _ int) bool { return m.run() }},
	{"flow", 8, nil, 0, false, func(w *world, _ *machine, _ int) bool { return w.flow() }},

	// Faults that must cost nothing.
	{"crash", 6, everyone, 0, true, func(_ *world, m *machine, _ int) bool { return m.crash() }},
	{"cut", 4, everyone, 0, true, func(_ *world, m *machine, _ int) bool { return m.cut() }},
	{"hang-up", 4, everyone, 0, true, func(w *world, m *machine, _ int) bool { return w.hub.hangUp(m) }},
	{"lose-replies", 4, everyone, 0, true, func(w *world, m *machine, _ int) bool { return m.side != nil && m.askHub() && m.cut() }},
	{"sleep", 8, everyone, 0, true, func(_ *world, m *machine, _ int) bool {
		m.asleep = !m.asleep
		return m.cut() || true
	}},
	{"hub-kill", 3, nil, 0, true, func(w *world, _ *machine, _ int) bool { return w.hub.kill() }},

	// Faults that may cost a task, and never a second run.
	{"wipe", 2, nil, 0, true, storeFault(func(h *hub, _ int) bool {
		h.kill()
		h.store = nil
		return true
	})},
	{"damage", 4, nil, 6, true, storeFault((*hub).damage)},
	{"punch", 3, nil, 6, true, storeFault((*hub).punch)},
	{"hub-backup", 4, nil, 0, false, func(w *world, _ *machine, _ int) bool {
		w.hub.backup = w.hub.copy()
		return true
	}},
	{"hub-restore", 3, nil, 2, true, storeFault((*hub).restore)},
	{"hub-snapshot", 2, nil, 0, true, storeFault((*hub).returnToSnapshot)},
	{"backup", 5, everyone, 0, false, func(_ *world, m *machine, _ int) bool { return m.backUp() }},
	{"restore", 4, everyone, 0, true, func(_ *world, m *machine, _ int) bool { return m.restore() }},
	{"revoke", 1, workers, 0, true, func(_ *world, m *machine, _ int) bool { return m.revoke() }},
}

func storeFault(make func(*hub, int) bool) func(*world, *machine, int) bool {
	return func(w *world, _ *machine, n int) bool {
		w.storeFaults++
		made := w.hub.store != nil && make(w.hub, n)
		if !made {
			w.storeFaults--
		}
		return made
	}
}

// damage takes the last n+1 messages, as the server does without a word from a damaged one on.
// The hub can tell only if it had read that one.
func (h *hub) damage(n int) bool {
	first := len(h.store.messages) - 1 - n
	if first < 0 || h.store.messages[first].Seq > h.mark.Last {
		return false
	}
	h.kill()
	h.store.last, h.store.messages = h.store.messages[first].Seq-1, h.store.messages[:first]
	return true
}

// punch takes one message without a sign, after a clean stop.
func (h *hub) punch(n int) bool {
	h.follow()
	if h.finishChores(); h.core == nil || n >= len(h.store.messages) {
		return false
	}
	h.kill()
	at := len(h.store.messages) - 1 - n
	h.store.messages = slices.Delete(h.store.messages, at, at+1)
	return true
}

// restore copies the store back, or with 1 the whole folder.
func (h *hub) restore(whole int) bool {
	if h.backup == nil {
		return false
	}
	h.kill()
	if whole == 1 {
		h.hubDisk = *h.backup.copy()
	}
	h.counter++
	h.store, h.files = h.backup.store.copy(), h.counter
	return true
}

// returnToSnapshot leaves no sign on the disk, so the promise holds only if the machines are there to tell.
func (h *hub) returnToSnapshot(int) bool {
	if h.backup == nil || h.forgetful {
		return false
	}
	h.kill()
	h.hubDisk, h.snapshot = *h.backup.copy(), true
	for _, m := range h.machines {
		m.cut()
		h.start()
		h.hello(m)
	}
	return true
}

func (m *machine) backUp() bool {
	if m.owner != nil {
		m.owner.backup = m.owner.copy()
	} else {
		m.worker.backup = m.worker.copy()
	}
	return true
}

func (m *machine) restore() bool {
	switch {
	case m.owner != nil && m.owner.backup != nil:
		m.owner.ownerDatabase = *m.owner.backup.copy()
	case m.worker != nil && m.worker.backup != nil && !m.revoked:
		m.worker.restore()
	default:
		return false
	}
	m.restored, m.forgetful = true, true
	return m.crash()
}

func (m *machine) revoke() bool {
	if m.revoked {
		return false
	}
	m.hub.hangUp(m)
	m.revoked, m.forgetful = true, true
	if m.hub.core != nil {
		m.hub.core.SetMembers(m.hub.members())
		m.hub.announce()
	}
	m.cut()
	var changes exchange.Admit
	for _, g := range m.worker.guests {
		if g.Unsettled {
			changes.CutOff(g.uid, g.Held)
		}
	}
	m.worker.admit(changes)
	return true
}
