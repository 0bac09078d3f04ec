package exchange

import (
	"fmt"
	"reflect"
	"slices"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Measure asks for Measured.
type Measure struct{}

// Announce asks for the hub to be told of the worker's room. It answers with Advised.
type Announce protocol.Room

// Prepare asks for Prepared, with an arrival for each offer. One that cannot run here carries the reason.
type Prepare []protocol.Message

func (Measure) action()  {}
func (Announce) action() {}
func (Prepare) action()  {}

// Capacity is what limits a worker.
type Capacity struct {
	MaxRunning int
	Cores      int
	Groups     []task.Group
	Draining   bool
}

// Advice is an offer that the hub gives a worker to claim.
type Advice struct {
	Offer *protocol.Message // nil if it was gone by then
	Last  bool              // no other worker could have it
}

// intake claims the offers that it is advised, where it has room. A wrong choice costs a
// lost claim, and never a second run.
type intake struct {
	capacity *Capacity           // nil after a commit
	seats    map[string]occupied // of the unfinished guests, by UID
	advice   []Advice            // that has come and is not yet taken
	last     map[string]bool     // by the UIDs that are being prepared

	had              int
	passed, declined []uint64
	announced        protocol.Room
}

// occupied is a guest's seat.
type occupied struct {
	seat
	owner           string
	started, paused bool
}

func (w *Worker) room() room {
	in := &w.intake
	r := room{protocol.Room{Draining: in.capacity.Draining, Total: in.capacity.MaxRunning, Cores: in.capacity.Cores, Groups: map[string]protocol.Group{}}, &w.member}
	for _, g := range in.capacity.Groups {
		if r.Total -= g.Running; g.Name == w.member.Name || slices.Contains(w.member.Pools, g.Name) {
			r.Groups[g.Name] = protocol.Group{Free: g.Room(), Slots: len(g.Slots.List()), SlotEnv: g.SlotEnv, Paused: g.Paused}
		}
	}
	for _, o := range in.seats {
		switch {
		case o.paused && o.group == "":
			if r.Paused == nil {
				r.Paused = map[string]int{}
			}
			r.Paused[o.owner]++
		case !o.started && !o.paused:
			r.take(o.seat)
		case o.group == "":
			r.Cores--
		}
	}
	return r
}

// Measured answers Measure.
func (w *Worker) Measured(c Capacity) { w.intake.capacity = &c }

// Advised takes the hub's advice.
func (w *Worker) Advised(advice Advice) {
	w.intake.had++
	if advice.Offer != nil {
		w.see(advice.Offer.Seq)
		w.intake.advice = append(w.intake.advice, advice)
	}
}

func (w *Worker) announce() {
	in, r := &w.intake, w.room().Room
	r.Connection, r.Had = w.member.Connection, in.had
	// Advice that it has followed leaves the room as the hub has counted it, but the hub must not count it again.
	if in.passed != nil || in.declined != nil || !reflect.DeepEqual(r, in.announced) {
		in.announced = r
		r.Passed, r.Declined, in.passed, in.declined = in.passed, in.declined, nil, nil
		w.do(Announce(r))
	}
}

// takeOffers hands back those for which there is no room by now, and reports whether it took any.
func (w *Worker) takeOffers() bool {
	var taken Prepare
	in, room := &w.intake, w.room()
	in.last = map[string]bool{}
	for _, advice := range in.advice {
		m := advice.Offer
		switch seat, takes := room.seatFor(demandOf(m)); {
		case w.stays[m.UID] != nil || m.Kind != protocol.Offer: // the hub has yet to read its claim
		case !takes || !room.fits(seat, m.Owner):
			in.passed = append(in.passed, m.Seq)
		default:
			w.stay(m.UID, m.Owner).offer = m.Seq
			in.seats[m.UID], in.last[m.UID] = occupied{seat: seat, owner: m.Owner}, advice.Last
			room.take(seat)
			taken = append(taken, *m)
		}
	}
	if in.advice = nil; taken != nil {
		w.do(taken)
	}
	return taken != nil
}

// Prepared answers Prepare. A task that cannot start here is left to another worker, if there is one.
func (w *Worker) Prepared(arrivals []Arrival) {
	in := &w.intake
	for _, a := range arrivals {
		if (a.Guest.Refusal != "" || a.CannotStart) && !in.last[a.UID] {
			in.declined = append(in.declined, w.stays[a.UID].offer)
			w.forget(a.UID)
			continue
		}
		a.Group, a.Guest.Held, a.Guest.Before = in.seats[a.UID].group, true, len(a.Attempts)
		a.Guest.Hold = fmt.Sprint(w.welcome.Boot, "-", w.member.Connection)
		w.stays[a.UID].hold = a.Guest.Hold
		w.admit.Hold = append(w.admit.Hold, a)
	}
}
