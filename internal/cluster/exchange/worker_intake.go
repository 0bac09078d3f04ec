package exchange

import (
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// maxPull bounds the offers of one pool that can arrive unasked.
const maxPull = 64

// Measure asks for Measured.
type Measure struct{}

// Pull asks a pool for so many more offers, each of which comes to Offered.
type Pull struct {
	Pool  string
	Count int
}

// Pass ends this worker's turn with an offer. With Again, the pool gives it out again at once.
type Pass struct {
	Offer uint64
	Again bool
}

// Prepare asks for Prepared, with an arrival for each offer. One that cannot run here carries the reason.
type Prepare []protocol.Message

func (Measure) action() {}
func (Pull) action()    {}
func (Pass) action()    {}
func (Prepare) action() {}

// Capacity is what limits a worker.
type Capacity struct {
	MaxRunning int
	Cores      int // the pools without a group of their name share them
	Groups     []task.Group
}

// intake chooses the offers to claim. Which ones reach it, and in what order, is only
// advice: a wrong choice costs a lost claim, and never a second run.
type intake struct {
	pools    []string
	capacity *Capacity          // nil after a commit
	seats    map[string]seat    // of the unfinished guests, by UID
	asked    map[string]int     // offers that are asked for and have not come, by pool
	offers   []protocol.Message // that have come and are not yet taken
}

// seat is the room that a guest takes.
type seat struct {
	group   string
	started bool
}

// room is how many more tasks a worker can start.
type room struct {
	total   int
	byGroup map[string]int // the cores are under ""
}

func (in *intake) room() *room {
	r := &room{total: in.capacity.MaxRunning, byGroup: map[string]int{"": in.capacity.Cores}}
	for _, g := range in.capacity.Groups {
		r.total -= g.Running
		if g.Name != "" && g.Paused {
			r.byGroup[g.Name] = 0
		} else if g.Name != "" {
			r.byGroup[g.Name] = g.Room()
		}
	}
	for _, seat := range in.seats {
		if !seat.started {
			r.take(seat.group)
		} else if seat.group == "" {
			r.byGroup[""]--
		}
	}
	return r
}

func (r *room) groupOf(pool string) string {
	if _, found := r.byGroup[pool]; found {
		return pool
	}
	return ""
}

func (r *room) left(pool string) int { return min(r.total, r.byGroup[r.groupOf(pool)]) }

func (r *room) take(group string) {
	r.total--
	r.byGroup[group]--
}

// Measured answers Measure.
func (w *Worker) Measured(c Capacity) { w.intake.capacity = &c }

// Offered takes a message that a Pull has brought.
func (w *Worker) Offered(m protocol.Message) {
	w.see(m.Seq)
	w.intake.asked[protocol.PartyPool(m.Party)]--
	w.intake.offers = append(w.intake.offers, m)
}

// pullOffers asks each pool for all the room, since any may be the one that has work.
func (w *Worker) pullOffers() {
	in, room := &w.intake, w.intake.room()
	for _, pool := range in.pools {
		if more := min(room.left(pool), maxPull) - in.asked[pool]; more > 0 {
			in.asked[pool] += more
			w.do(Pull{pool, more})
		}
	}
}

// takeOffers hands back those for which there is no room by now, and reports whether it took any.
func (w *Worker) takeOffers() bool {
	var taken Prepare
	room := w.intake.room()
	for _, m := range w.intake.offers {
		switch s, pool := w.stays[m.UID], protocol.PartyPool(m.Party); {
		case s != nil && s.offer != 0:
		case s != nil || m.Kind != protocol.Offer:
			w.do(Pass{Offer: m.Seq})
		case room.left(pool) <= 0:
			w.do(Pass{Offer: m.Seq, Again: true})
		default:
			w.stay(m.UID, m.Owner).offer = m.Seq
			w.intake.seats[m.UID] = seat{group: room.groupOf(pool)}
			room.take(room.groupOf(pool))
			taken = append(taken, m)
		}
	}
	if w.intake.offers = nil; taken != nil {
		w.do(taken)
	}
	return taken != nil
}

// Prepared answers Prepare.
func (w *Worker) Prepared(arrivals []Arrival) {
	for _, a := range arrivals {
		a.Group, a.Guest.Held = w.intake.seats[a.UID].group, true
		w.admit.Hold = append(w.admit.Hold, a)
	}
}
