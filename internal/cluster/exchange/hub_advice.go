package exchange

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"taskd/internal/cluster/protocol"
)

// An offer that a worker was advised and has not claimed goes to another after this time.
const adviceTimeout = 3 * time.Second

// Advise is an offer for a worker to get.
type Advise struct {
	Worker     string
	Connection uint64
	Offer      uint64
	Last       bool
}

// taker is a worker that has told of its room on its present connection.
type taker struct {
	room
	advised int
	onWay   []seat // of the latest pieces of advice, which its last word does not count
}

// Room takes a worker's word on its room.
func (h *Hub) Room(id string, said protocol.Room) {
	p, member := h.presence[id], h.members.Member(id)
	if p == nil || !p.online || p.connection != said.Connection {
		return
	}
	if p.taker == nil {
		p.taker = &taker{}
	}
	t := p.taker
	t.room, t.onWay = room{said, member}.copy(), t.onWay[min(max(len(t.onWay)-t.advised+said.Had, 0), len(t.onWay)):]
	for _, s := range t.onWay {
		t.take(s)
	}
	for _, seq := range slices.Concat(said.Passed, said.Declined) {
		if w := h.queue.bySeq[seq]; w != nil {
			w.with = slices.DeleteFunc(w.with, func(worker string) bool { return worker == id })
		}
	}
	for _, seq := range said.Declined {
		if w := h.queue.bySeq[seq]; w != nil && !w.line.avoids(id) {
			h.queue.remove(seq)
			w.line.avoid += " " + id + " "
			h.queue.add(w)
		}
	}
	h.noteGroups(p, &said)
	h.adviceDue = true
}

// noteGroups keeps for the roster what does not change with each task.
func (h *Hub) noteGroups(p *presence, said *protocol.Room) {
	groups := map[string]protocol.Group{}
	for name, group := range said.Groups {
		groups[name] = protocol.Group{Slots: group.Slots, SlotEnv: group.SlotEnv}
	}
	if p.draining != said.Draining || !reflect.DeepEqual(p.groups, groups) {
		p.draining, p.groups, h.changed = said.Draining, groups, true
	}
}

// takeBack is for a worker whose connection has ended.
func (h *Hub) takeBack(id string, p *presence) {
	if p.taker == nil {
		return
	}
	for _, w := range h.queue.bySeq {
		w.with = slices.DeleteFunc(w.with, func(worker string) bool { return worker == id })
	}
	p.taker, h.adviceDue = nil, true
}

// Advise is due after each other call. Workers get one offer each in turn, so that few tasks spread over many.
func (h *Hub) Advise(now time.Time) (advice []Advise) {
	if !h.adviceDue || h.ended {
		return nil
	}
	h.adviceDue = false
	if len(h.queue.bySeq) == 0 {
		return nil
	}
	h.findTakers()
	for busy := slices.Clone(h.takers); len(busy) > 0; {
		busy = slices.DeleteFunc(busy, func(id string) bool {
			next, found := h.adviseOne(id, now)
			if found {
				advice = append(advice, next)
			}
			return !found
		})
	}
	return advice
}

// findTakers puts first the worker that has gone without advice for longest.
func (h *Hub) findTakers() {
	h.takers = slices.DeleteFunc(slices.Collect(maps.Keys(h.presence)), func(id string) bool { return h.presence[id].taker == nil })
	slices.SortFunc(h.takers, func(a, b string) int {
		return cmp.Or(cmp.Compare(h.presence[a].turn, h.presence[b].turn), cmp.Compare(a, b))
	})
}

// Another reports whether a task that has failed on a worker could go to another now. Its owner must be awake for that.
func (h *Hub) Another(worker string, key protocol.Address) bool {
	e, owner := h.entries[key], h.presence[key.Owner]
	h.findTakers()
	return e != nil && e.line.pool != "" && owner != nil && owner.online && h.suitsAnother(worker, e.line)
}

func (h *Hub) adviseOne(id string, now time.Time) (next Advise, found bool) {
	p := h.presence[id]
	t := p.taker
	if t.Total <= 0 {
		return next, false
	}
	var heads []*waiting
	for _, key := range h.queue.keys() {
		if s, takes := t.takes(key); takes && (t.fits(s, key.owner) || s.size > 1) && h.suits(id, key) && !h.batches[batchKey{key.owner, key.batch}].isStopped(now) {
			if head := h.headFor(id, key, t.fits(s, key.owner), now); head != nil {
				heads = append(heads, head)
			}
		}
	}
	for len(heads) > 0 {
		w := h.queue.first(heads)
		s, _ := t.takes(w.line)
		if t.fits(s, w.line.owner) {
			t.take(s)
			h.queue.turn++
			t.advised, t.onWay, p.turn = t.advised+1, append(t.onWay, s), h.queue.turn
			w.with, w.advisedAt, h.queue.turns[turnKey{w.line.owner, w.line.pool}] = append(w.with, id), now, h.queue.turn
			return Advise{id, p.connection, w.seq, !h.suitsAnother(id, w.line)}, true
		}
		// Its slots are left to gather, or smaller tasks would take each as it comes free.
		w.reservedFor = id
		heads = slices.DeleteFunc(heads, func(other *waiting) bool {
			otherSeat, _ := t.takes(other.line)
			return otherSeat.group == s.group
		})
	}
	return next, false
}

// takes reports whether the worker could have such a task, given the room.
func (t *taker) takes(key lineKey) (seat, bool) {
	if key.pool != t.member.Name && !slices.Contains(t.member.Pools, key.pool) || key.machine != "" && key.machine != t.member.Name {
		return seat{}, false
	}
	return t.seatFor(key.demand)
}

// headFor passes over the offers that other workers are about to claim, or gather slots for.
func (h *Hub) headFor(id string, key lineKey, fits bool, now time.Time) *waiting {
	for _, w := range h.queue.lines[key] {
		isOut := slices.Contains(w.with, id) || len(w.with) > 0 && now.Sub(w.advisedAt) < adviceTimeout
		if !isOut && (fits || w.reservedFor == id || !h.couldHave(w.reservedFor, key)) {
			return w
		}
	}
	return nil
}

func (h *Hub) couldHave(id string, key lineKey) bool {
	if p := h.presence[id]; p != nil && p.taker != nil {
		_, takes := p.taker.takes(key)
		return takes && h.suits(id, key)
	}
	return false
}

// suits keeps a task from a worker that has failed it or its batch, while another could have it.
func (h *Hub) suits(id string, key lineKey) bool {
	if key.avoids(id) {
		return !h.suitsAnother(id, key)
	}
	record := h.batches[batchKey{key.owner, key.batch}]
	return !record.keepsFailingOn(id) || !h.anyOther(id, key, record.goesWellOn)
}

func (h *Hub) suitsAnother(id string, key lineKey) bool {
	return h.anyOther(id, key, func(string) bool { return true })
}

// anyOther looks among the workers that are online and could have the task, and that it does not avoid.
func (h *Hub) anyOther(id string, key lineKey, test func(worker string) bool) bool {
	return slices.ContainsFunc(h.takers, func(other string) bool {
		_, takes := h.presence[other].taker.takes(key)
		return other != id && takes && !key.avoids(other) && test(other)
	})
}
