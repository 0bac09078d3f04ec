package exchange

import (
	"maps"
	"slices"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Hub is one run of the hub. It decides who may act and when, which offer a worker should claim next, and what the stream may forget.
// It holds no truth about a task.
type Hub struct {
	history  History
	members  protocol.Roster // as the hub's file has them
	presence map[string]*presence
	revision int64
	changed  bool // the submitters have yet to be told
	settled  bool
	ended    bool
	takers   []string // the workers that can be advised, as findTakers left them
	index
}

// presence is what this run knows of a member.
type presence struct {
	connection uint64 // 0 for none
	heard      bool   // it has said what it has seen
	online     bool
	reported   bool
	leftAt     time.Time
	ahead      time.Duration
	fault      string

	// Of a worker.
	taker    *taker // nil until it has told of its room
	turn     int64  // when it was last advised
	groups   map[string]protocol.Group
	draining bool
}

// NewHub begins a run, which has yet to Read the stream and to get its history by Open.
func NewHub() *Hub {
	return &Hub{presence: map[string]*presence{}, index: index{
		entries: map[protocol.Address]*entry{}, kept: map[protocol.Address]keeping{}, batches: map[batchKey]*batchRecord{},
		recalls: map[protocol.Address]Recalled{},
		queue:   queue{lines: map[lineKey][]*waiting{}, bySeq: map[uint64]*waiting{}, turns: map[turnKey]int64{}},
	}}
}

// Open takes the history that has this run in it.
func (h *Hub) Open(history History) {
	// No machine knows more of a new stream than the hub.
	h.history, h.settled = history, len(history.Boots) == 1
}

// SetMembers returns the connections of the machines that are no longer members.
func (h *Hub) SetMembers(members protocol.Roster) (cutOff []uint64) {
	for _, id := range slices.Sorted(maps.Keys(h.presence)) {
		if members.Member(id) == nil {
			cutOff = append(cutOff, h.presence[id].connection)
			h.takeBack(id, h.presence[id])
			delete(h.presence, id)
		}
	}
	for _, m := range members.Members {
		if h.presence[m.ID] == nil {
			h.presence[m.ID] = &presence{}
		}
	}
	h.members, h.changed = members, true
	for seq, w := range h.queue.bySeq {
		if members.Revoked[w.line.owner] != "" {
			h.queue.remove(seq)
		}
	}
	return cutOff
}

// Connection is 0 if the machine has none.
func (h *Hub) Connection(id string) uint64 {
	if p := h.presence[id]; p != nil {
		return p.connection
	}
	return 0
}

// Connect gives a member one connection, or with 0 none. The one that it returns must be ended,
// so that nothing which was stuck in it can arrive after the member has looked at the stream.
func (h *Hub) Connect(id string, connection uint64, now time.Time) (previous uint64) {
	p := h.presence[id]
	if p == nil {
		return 0
	}
	if p.online {
		p.online, p.leftAt, h.changed = false, now, true
	}
	h.takeBack(id, p)
	previous, p.connection = p.connection, connection
	return previous
}

// Disconnect notes the end of a connection.
func (h *Hub) Disconnect(id string, connection uint64, now time.Time) {
	if h.Connection(id) == connection {
		h.Connect(id, 0, now)
	}
}

// Hello takes what a member has seen, in a stream that ends at last. If the stream has lost any of
// it, the epoch ends: the history that it returns must be saved, and the hub must start again.
// With an error, the member may not act.
func (h *Hub) Hello(id string, hello protocol.Hello, last uint64, now time.Time) (ending *History, err error) {
	if h.history.lacks(hello.Seen, last) {
		h.ended = true
		return &History{Epoch: max(h.history.Epoch, hello.Seen.Epoch)}, ErrRestarting
	}
	p := h.presence[id]
	if p == nil {
		return nil, ErrRestarting
	}
	p.heard = true
	h.settled = h.settled || h.Unheard() == nil
	fault := ""
	if err = protocol.Mismatch(protocol.Number, hello.Protocol, h.members.Name(id)); err != nil {
		fault = err.Error()
	} else {
		p.ahead = time.Unix(0, hello.Now).Sub(now)
	}
	h.changed, p.fault = h.changed || p.fault != fault, fault
	return nil, err
}

// ErrRestarting is for a machine that is to try again.
var ErrRestarting = task.Errorf(task.Unavailable, "the hub is restarting; try again")

// Unheard names the members that have yet to say what they have seen.
func (h *Hub) Unheard() (names []string) {
	for _, m := range h.members.Members {
		if !h.presence[m.ID].heard {
			names = append(names, m.Name)
		}
	}
	return names
}

// StopWaiting gives up on them, protocol.SettleTimeout after the start.
func (h *Hub) StopWaiting() { h.settled = true }

// Settled reports whether machines may be welcomed.
func (h *Hub) Settled() bool { return h.settled }

// Welcome lets a member act. Its inbox must be made afterwards, so that all which the
// roster counts as reported is in it.
func (h *Hub) Welcome(id string, connection uint64, now time.Time) (protocol.Welcome, error) {
	if !h.settled || h.ended || connection == 0 || h.Connection(id) != connection {
		return protocol.Welcome{}, ErrRestarting
	}
	h.presence[id].online, h.changed = true, true
	return protocol.Welcome{Protocol: protocol.Number, Now: now.UnixNano(), Epoch: h.history.Epoch, Boot: h.history.current().ID, Roster: h.Roster(now)}, nil
}

// Reported notes that the stream has all that a worker holds.
func (h *Hub) Reported(id string) {
	if p := h.presence[id]; p != nil && !p.reported {
		p.reported, h.changed = true, true
	}
}

// Announcement returns the roster if it has news for the submitters.
func (h *Hub) Announcement(now time.Time) (roster protocol.Roster, due bool) {
	if !h.changed {
		return roster, false
	}
	h.changed = false
	return h.Roster(now), true
}

// Roster has a higher revision each time.
func (h *Hub) Roster(now time.Time) protocol.Roster {
	h.revision++
	roster := h.members
	roster.Revision, roster.Members = h.revision, slices.Clone(roster.Members)
	for i := range roster.Members {
		m := &roster.Members[i]
		p := h.presence[m.ID]
		m.Online, m.Reported, m.Connection, m.Ahead, m.Fault = p.online, p.reported, p.connection, p.ahead, p.fault
		if m.Groups, m.Draining = p.groups, p.draining; p.online {
			m.LastSeen = new(now.UTC())
		} else if !p.leftAt.IsZero() {
			m.LastSeen = new(p.leftAt.UTC())
		}
	}
	return roster
}
