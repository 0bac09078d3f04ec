package simulation_test

import (
	"fmt"
	"maps"
	"slices"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// hubDisk is what survives the hub.
type hubDisk struct {
	history   exchange.History
	store     *stream
	mark      exchange.Mark
	variables map[protocol.Address]protocol.Variables
	files     int // changes when they are copied
}

func (d hubDisk) copy() *hubDisk {
	d.store, d.variables = d.store.copy(), maps.Clone(d.variables)
	return &d
}

// hub drives an exchange.Hub as package hub does.
type hub struct {
	*world
	hubDisk
	backup  *hubDisk
	core    *exchange.Hub      // nil while it is down
	read    uint64             // the newest message that core has read
	chores  []exchange.Tidying // that are chosen and not yet done, one write each
	purged  bool               // the offers of the first chore's recalls
	dials   uint64
	advised advised
}

// connection has what is on its way in each direction. Either end can be dead without the other knowing.
type connection struct {
	number   uint64
	closed   bool // at the hub
	heard    bool
	welcomed bool
	up       []any // a protocol.Publish or an exchange.Announce

	cursor  uint64 // of the inbox
	drained bool
	// The server keeps each of these in order, but not one with another.
	down [lanes][]func(*machine)
}

const (
	inboxLane = iota
	answerLane
	otherLane // advice or rosters
	lanes
)

func (h *hub) start() bool {
	if h.core != nil {
		return false
	}
	h.core, h.read, h.chores, h.purged = exchange.NewHub(), 0, nil, false
	h.advised = advised{offers: map[uint64]bool{}, turns: map[string]uint64{}}
	h.core.SetMembers(h.members())
	found := exchange.Store{Missing: h.store == nil || h.store.epoch != h.history.Epoch, Mark: h.mark, Files: fmt.Sprint(h.files)}
	if !found.Missing {
		found.Last = h.store.last
		for _, m := range h.store.messages {
			if h.core.Read(m, h.now); m.Seq <= h.mark.Last {
				found.Held++
			}
		}
		h.read = h.store.last
	}
	if doubt := h.history.Doubt(found); doubt != "" {
		h.require(h.history.Epoch == 0 || h.storeFaults > 0, "a new epoch began, though the store is whole: %s", doubt)
		h.history = h.history.NextEpoch(h.now.UnixNano())
		h.newestEpoch = h.history.Epoch
		h.store, h.variables, found.Last = &stream{epoch: h.history.Epoch}, map[protocol.Address]protocol.Variables{}, 0
		h.core, h.read = exchange.NewHub(), 0
		h.core.SetMembers(h.members())
	}
	for key := range h.variables {
		h.core.Keep(key, h.now)
	}
	h.history, h.mark = h.history.Begin(found.Last, found.Files, h.now.UnixNano()), h.core.Mark()
	h.core.Open(h.history)
	return true
}

func (h *hub) kill() bool {
	for _, m := range h.machines {
		if m.conn != nil {
			m.conn.closed = true
		}
	}
	wasUp := h.core != nil
	h.core = nil
	return wasUp
}

func (h *hub) members() protocol.Roster {
	roster := protocol.Roster{Revoked: map[string]string{}}
	for _, m := range h.machines {
		member := protocol.Member{ID: m.name, Machine: task.Machine{Name: m.name, Role: task.Submitter}}
		if m.worker != nil {
			member.Role, member.Pools = task.Worker, m.worker.pools
		}
		if m.revoked {
			roster.Revoked[m.name] = m.name
		} else {
			roster.Members = append(roster.Members, member)
		}
	}
	return roster
}

// announce passes on what has changed in the Hub.
func (h *hub) announce() {
	for _, a := range h.core.Advise(h.now) {
		to := h.machines[slices.IndexFunc(h.machines, func(m *machine) bool { return m.name == a.Worker })]
		advice := exchange.Advice{Offer: h.store.get(a.Offer), Last: a.Last}
		h.require(to.conn.number == a.Connection && !to.conn.closed, "%s is advised on a connection that has ended", to.name)
		if advice.Offer != nil {
			h.checkOrder(advice.Offer)
		} else {
			clear(h.advised.turns) // whose turn it was is not known
		}
		to.conn.down[otherLane] = append(to.conn.down[otherLane], func(m *machine) {
			if m.worker.core.Advised(advice); m.worker.draining {
				h.compared["drain"]++
			}
		})
	}
	roster, due := h.core.Announcement(h.now)
	for _, m := range h.machines {
		if c := m.conn; due && m.owner != nil && c != nil && !c.closed {
			c.down[otherLane] = append(c.down[otherLane], func(m *machine) { m.owner.core.ReadRoster(roster) })
		}
	}
}

// hangUp loses what the connection still carries to the hub.
func (h *hub) hangUp(m *machine) bool {
	if m.conn == nil || m.conn.closed {
		return false
	}
	m.conn.closed = true
	h.core.Disconnect(m.name, m.conn.number, h.now)
	h.announce()
	return true
}

func (h *hub) hello(m *machine) {
	h.hangUp(m)
	h.dials++
	m.conn = &connection{number: h.dials}
	h.core.Connect(m.name, h.dials, h.now)
	hello := protocol.Hello{Protocol: protocol.Number, Now: m.clock().UnixNano(), Connection: h.dials, Seen: m.seen}
	if ending, _ := h.core.Hello(m.name, hello, h.store.last, h.now); ending != nil {
		h.history = *ending
		h.kill()
		return
	}
	m.conn.heard = true
}

func (h *hub) welcome(m *machine) (welcome protocol.Welcome, welcomed bool) {
	if !h.core.Settled() {
		return welcome, false
	}
	h.store.publish(protocol.Publish{Message: protocol.Message{Address: protocol.Address{Owner: "hub", UID: "probe"}}}, h.now.UnixNano())
	h.choose(func() exchange.Tidying { return h.core.Shed(m.name) })
	h.finishChores()
	welcome, err := h.core.Welcome(m.name, m.conn.number, h.now)
	m.conn.welcomed = err == nil
	h.announce()
	return welcome, err == nil
}

// carry takes the next thing that a machine has sent.
func (h *hub) carry(m *machine) bool {
	c := m.conn
	if c == nil || c.closed || len(c.up) == 0 {
		return false
	}
	switch sent := c.up[0].(type) {
	case protocol.Publish:
		seq := h.store.publish(sent, h.now.UnixNano())
		c.down[answerLane] = append(c.down[answerLane], func(m *machine) { m.side.Answered(sent.Address, seq) })
		h.checkStored(sent.Message)
	case exchange.Announce:
		h.core.Room(m.name, protocol.Room(sent))
		h.announce()
	}
	c.up = c.up[1:]
	return true
}

// feed sends a machine the next message of its inbox.
func (h *hub) feed(m *machine) bool {
	c := m.conn
	if c == nil || c.closed || !c.welcomed {
		return false
	}
	if message, found := h.store.inbox(m.name, m.worker != nil, c.cursor); found {
		c.cursor = message.Seq
		c.down[inboxLane] = append(c.down[inboxLane], func(m *machine) { m.side.Read(message, m.clock()) })
		return true
	}
	if !c.drained {
		c.drained = true
		c.down[inboxLane] = append(c.down[inboxLane], func(m *machine) { m.side.Drained() })
		return true
	}
	return false
}

// follow has the hub read its stream to the end.
func (h *hub) follow() (any bool) {
	for h.core != nil {
		m, found := h.store.next(h.read, anyMessage)
		if !found {
			break
		}
		h.core.Read(m, h.now)
		h.read, h.mark, any = m.Seq, h.core.Mark(), true
	}
	if any {
		h.announce()
	}
	return any
}

// tidy does one write of a tidying, or chooses the next.
func (h *hub) tidy() bool {
	switch {
	case h.core == nil:
		return false
	case len(h.chores) == 0:
		inboxes := exchange.Inboxes{}
		for _, m := range h.machines {
			if c := m.conn; c != nil && c.welcomed && !c.closed {
				inboxes[c.number] = h.store.handedOut(m.name, m.worker != nil, c.cursor)
			}
		}
		return h.choose(func() exchange.Tidying { return h.core.Tidy(inboxes, h.now) })
	}
	// The answer to a recall is a write of its own.
	if chore := &h.chores[0]; chore.Recalls != nil && !h.purged {
		h.require(h.store.delete(exchange.Tidying{Wipe: chore.Wipe}), "the hub wiped a message that was not there")
		h.store.purgeRecalled(chore.Recalls)
		chore.Wipe, h.purged = nil, true
		return true
	}
	h.require(h.store.delete(h.chores[0]), "the hub deleted a message that was not there")
	h.chores, h.purged = h.chores[1:], false
	return true
}

func (h *hub) choose(choose func() exchange.Tidying) (any bool) {
	h.finishChores()
	t := choose()
	h.announce()
	for _, key := range t.Variables {
		delete(h.variables, key)
	}
	if t.Deletes() {
		h.mark = h.core.Mark()
		h.chores = append(h.chores, exchange.Tidying{Wipe: t.Wipe, Recalls: t.Recalls, Floor: t.Floor})
	}
	for seq := range slices.Chunk(t.Erase, 1) {
		h.chores = append(h.chores, exchange.Tidying{Erase: seq})
	}
	for purge := range slices.Chunk(t.Purge, 1) {
		h.chores = append(h.chores, exchange.Tidying{Purge: purge})
	}
	return t.Deletes() || t.Variables != nil
}

func (h *hub) finishChores() {
	for h.core != nil && len(h.chores) > 0 {
		h.tidy()
	}
}
