package simulation_test

import (
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// machine is a daemon with its link. It drives an exchange.Side as package cluster does.
type machine struct {
	*world
	name     string
	owner    *owner // one of the two is nil
	worker   *worker
	skew     time.Duration
	asleep   bool
	revoked  bool
	restored bool

	conn      *connection // the latest
	side      exchange.Side
	seen      task.Position // in memory
	changed   []string
	committed bool
}

func (m *machine) clock() time.Time { return m.now.Add(m.skew) }

// connect takes the machine one step towards a session.
func (m *machine) connect() bool {
	switch c := m.conn; {
	case m.side != nil || m.asleep || m.revoked || m.hub.core == nil:
		return false
	case c == nil || c.closed || !c.heard || c.welcomed:
		m.hub.hello(m)
		return true
	}
	welcome, welcomed := m.hub.welcome(m)
	if !welcomed {
		return false
	}
	m.changed, m.committed = nil, false
	if m.owner != nil {
		m.side = m.owner.begin(welcome)
	} else {
		m.side = m.worker.begin(welcome)
	}
	return true
}

// cut ends the session. What it has sent may still arrive.
func (m *machine) cut() bool {
	if m.side == nil {
		return false
	}
	m.seen, m.side = m.side.Seen(), nil
	return true
}

func (m *machine) crash() bool {
	m.cut()
	if m.conn != nil {
		m.conn.heard = false
	}
	if m.owner != nil {
		m.seen = m.owner.savedSeen
	} else {
		m.seen = m.worker.savedSeen
	}
	return true
}

// commit follows each write to the database.
func (m *machine) commit(uids ...string) {
	if m.owner != nil {
		uids = append(uids, m.owner.offerReady()...)
	}
	m.changed, m.committed = append(m.changed, uids...), true
}

func (m *machine) takeChanged() bool {
	uids, committed := m.changed, m.committed
	if m.changed, m.committed = nil, false; committed {
		m.side.Changed(uids...)
	}
	return committed
}

// step carries out one action, or else takes one event: from this lane, if it has one.
func (m *machine) step(lane int) bool {
	if m.side == nil {
		return false
	}
	if action := m.side.Next(m.clock()); action != nil {
		m.perform(action)
		return true
	}
	for i := range lanes + 1 {
		at := (lane + i) % (lanes + 1)
		if at == lanes && m.takeChanged() {
			return true
		}
		if at < lanes && len(m.conn.down[at]) > 0 {
			arrive := m.conn.down[at][0]
			m.conn.down[at] = m.conn.down[at][1:]
			arrive(m)
			return true
		}
	}
	return m.conn.closed && m.cut()
}

func (m *machine) perform(action exchange.Action) {
	switch a := action.(type) {
	case exchange.Send:
		for _, publish := range a {
			if publish.Report != nil {
				publish.Report.SentAt = m.clock().UnixNano()
			}
			if publish.Kind == protocol.End {
				publish.Bytes = 45_000
			}
			m.conn.up = append(m.conn.up, publish)
		}
	case exchange.Announce:
		m.conn.up = append(m.conn.up, a)
	default:
		if m.owner != nil {
			m.owner.perform(action)
		} else {
			m.worker.perform(action)
		}
	}
}

// askHub reports whether a request is answered. It goes behind all that was sent before.
func (m *machine) askHub() bool {
	for m.hub.carry(m) {
	}
	if m.conn.closed {
		m.cut()
	}
	return !m.conn.closed
}

// run goes on until the machine and its link have nothing left to do.
func (m *machine) run() (any bool) {
	for steps := 0; m.connect() || m.step(0) || m.hub.carry(m) || m.hub.feed(m); steps++ {
		any = true
		m.require(steps < 10_000, "%s never comes to rest", m.name)
	}
	return any
}
