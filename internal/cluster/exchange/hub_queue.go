package exchange

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"taskd/internal/cluster/protocol"
)

// queue holds the open offers: those that are the last message of their exchange.
type queue struct {
	lines  map[lineKey][]*waiting // each in the order of their start
	bySeq  map[uint64]*waiting
	turns  map[turnKey]int64 // when each last had one
	turn   int64
	sorted []lineKey // the keys of lines; nil after a change
}

// lineKey is all by which a worker may be fit for one offer and not for another.
type lineKey struct {
	demand
	batch   int64
	machine string
	avoid   string // ids, with a space before and after each
}

func (k lineKey) avoids(worker string) bool { return strings.Contains(k.avoid, " "+worker+" ") }

// turnKey lets a submitter's work in one pool cost it no turn in another.
type turnKey struct{ owner, pool string }

// waiting is an open offer.
type waiting struct {
	line     lineKey
	seq      uint64
	id       int64
	priority int

	with        []string  // the workers that were advised it and have not handed it back
	advisedAt   time.Time // last
	reservedFor string    // the worker that gathers slots for it
}

func byStart(a, b *waiting) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.id, b.id), cmp.Compare(a.seq, b.seq))
}

func (q *queue) open(m *protocol.Message) lineKey {
	route := cmp.Or(m.Route, &protocol.Route{})
	w := &waiting{line: lineKey{demand: demandOf(m), machine: route.Machine}, seq: m.Seq, id: route.ID, priority: route.Priority}
	if _, w.line.batch = protocol.ReadOfferParty(m.Party); route.Avoid != nil {
		w.line.avoid = " " + strings.Join(route.Avoid, " ") + " "
	}
	q.add(w)
	return w.line
}

func (q *queue) add(w *waiting) {
	line := q.lines[w.line]
	if line == nil {
		q.sorted = nil
	}
	i, _ := slices.BinarySearchFunc(line, w, byStart)
	q.lines[w.line], q.bySeq[w.seq] = slices.Insert(line, i, w), w
}

func (q *queue) remove(seq uint64) {
	w := q.bySeq[seq]
	if w == nil {
		return
	}
	delete(q.bySeq, seq)
	line := q.lines[w.line]
	// Most leave near the front.
	if i, _ := slices.BinarySearchFunc(line, w, byStart); i < len(line)/2 {
		copy(line[1:], line[:i])
		line[0], line = nil, line[1:]
	} else {
		line = slices.Delete(line, i, i+1)
	}
	if q.lines[w.line] = line; len(line) == 0 {
		delete(q.lines, w.line)
		q.sorted = nil
	}
}

// keys has an order that does not change from run to run.
func (q *queue) keys() []lineKey {
	if q.sorted == nil {
		q.sorted = slices.SortedFunc(maps.Keys(q.lines), func(a, b lineKey) int {
			return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.pool, b.pool), cmp.Compare(a.batch, b.batch),
				cmp.Compare(a.slots, b.slots), cmp.Compare(a.machine, b.machine), cmp.Compare(a.avoid, b.avoid))
		})
	}
	return q.sorted
}

func (q *queue) turnOf(k lineKey) int64 { return q.turns[turnKey{k.owner, k.pool}] }

// first chooses among the heads of lines: each submitter's most urgent task, and of those the one whose turn it is.
func (q *queue) first(heads []*waiting) (first *waiting) {
	urgent := map[string]*waiting{}
	for _, w := range heads {
		if other := urgent[w.line.owner]; other == nil || byStart(w, other) < 0 {
			urgent[w.line.owner] = w
		}
	}
	for _, w := range urgent {
		if first == nil || cmp.Or(cmp.Compare(q.turnOf(w.line), q.turnOf(first.line)), cmp.Compare(w.seq, first.seq)) < 0 {
			first = w
		}
	}
	return first
}

// ahead counts the offers of these pools that start before this one, if no other comes.
func (q *queue) ahead(of *waiting, pools []string) int {
	own, others, firstTurn := 0, map[string]int{}, map[string]bool{}
	for key, line := range q.lines {
		switch {
		case !slices.Contains(pools, key.pool) || key.machine != "" && of.line.machine != "" && key.machine != of.line.machine:
		case key.owner == of.line.owner:
			before, _ := slices.BinarySearchFunc(line, of, byStart)
			own += before
		default:
			others[key.owner] += len(line)
			firstTurn[key.owner] = firstTurn[key.owner] || q.turnOf(key) < q.turnOf(of.line)
		}
	}
	ahead := own
	for owner, count := range others {
		turns := own
		if firstTurn[owner] {
			turns++
		}
		ahead += min(count, turns)
	}
	return ahead
}

// Ahead answers for those of an owner's offers that are open.
func (h *Hub) Ahead(owner string, uids []string) map[string]int {
	ahead := map[string]int{}
	for _, uid := range uids {
		if e := h.entries[protocol.Address{Owner: owner, UID: uid}]; e != nil && h.queue.bySeq[e.offer] != nil {
			// A task for a machine by name waits with those of its pools.
			pools := []string{e.line.pool}
			if i := slices.IndexFunc(h.members.Members, func(m protocol.Member) bool { return m.Name == e.line.pool }); i >= 0 {
				pools = h.members.Members[i].AllPools()
			}
			ahead[uid] = h.queue.ahead(h.queue.bySeq[e.offer], pools)
		}
	}
	return ahead
}
