package exchange

import (
	"maps"

	"taskd/internal/cluster/protocol"
)

// room is a worker's, as it and the hub count it down.
type room struct {
	protocol.Room
	member *protocol.Member
}

// demand is what an offer asks of a worker.
type demand struct {
	owner, pool string
	slots       int // -1 if the task does not say
}

func demandOf(m *protocol.Message) demand {
	d := demand{owner: m.Owner, slots: -1}
	if d.pool, _ = protocol.ReadOfferParty(m.Party); m.Route != nil && m.Route.Slots != nil {
		d.slots = max(*m.Route.Slots, 0)
	}
	return d
}

// seat is the room that a task takes: so much of a group, or a core.
type seat struct {
	group string
	size  int
}

func (r room) copy() room {
	r.Groups = maps.Clone(r.Groups)
	return r
}

// seatFor reports false if the worker does not take such a task, however much room it has.
func (r *room) seatFor(d demand) (s seat, takes bool) {
	slots := &d.slots
	if d.slots < 0 {
		slots = nil
	}
	s.group, takes = r.member.GroupFor(r.Groups, d.pool, slots)
	if s.size = 1; r.Groups[s.group].Slots > 0 {
		s.size = max(d.slots, 1)
	}
	return s, takes && !r.Draining && !r.Groups[s.group].Paused && !r.Groups[d.pool].Paused
}

func (r *room) fits(s seat, owner string) bool {
	free := r.Groups[s.group].Free
	if s.group == "" {
		free = r.Cores - r.Paused[owner]
	}
	return r.Total > 0 && free >= s.size
}

func (r *room) take(s seat) {
	r.Total--
	if group, found := r.Groups[s.group]; found {
		group.Free -= s.size
		r.Groups[s.group] = group
	} else {
		r.Cores--
	}
}
