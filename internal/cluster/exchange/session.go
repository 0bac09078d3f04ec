// Package exchange decides all that the owner, the worker and the hub do about a task
// for another machine. It has no I/O, no clock and no randomness: events and the time
// come in, and actions go out. Package cluster and its hub drive it over JetStream, and
// test/simulation over a stream in memory.
//
// Safety rests on three things. A claim and a cancel are conditional publishes, so only
// one wins. A worker commits a task as held before it claims it. And an offer is sent
// only in the epoch that was committed for it, which ends when the stream may have lost anything.
package exchange

import (
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// Side is the Owner or the Worker of one session: one connection, in one epoch. A session
// begins by reading all that the stream holds for the machine, so nothing needs to survive it.
//
// The driver carries out each action of Next before it calls Next again, and brings the
// hub's messages only when there is none. If an action fails, it ends the session.
type Side interface {
	Next(now time.Time) Action
	// Due is when Next is to be called again at the latest, or zero.
	Due() time.Time
	// Seen is what the next hello tells the hub.
	Seen() task.Position

	// Read takes a message of the inbox, and Drained says that the inbox has been read to its end.
	Read(m protocol.Message, now time.Time)
	Drained()
	// Answered takes the answer to a Send. The sequence is 0 if its condition did not hold.
	Answered(to protocol.Address, seq uint64)
	// Changed follows each commit, with the UIDs of the shared tasks in it.
	Changed(uids ...string)
}

// An Action is one of the types that have the method action.
type Action interface{ action() }

// List asks for all tasks whose exchange is not over, oldest first: by Listed on an owner, and by Changed on a worker.
type List struct{}

// Load asks for Loaded, with those of the tasks that the database has.
type Load struct{ UIDs []string }

// Send asks for publishes in this order, and for Answered after each.
type Send []protocol.Publish

func (List) action() {}
func (Load) action() {}
func (Send) action() {}

// loadSize bounds the tasks of one Load.
const loadSize = 500

// session is what both sides have.
type session struct {
	id         string // this machine's
	welcome    protocol.Welcome
	seen       task.Position
	drained    bool
	unanswered int
	actions    []Action
	agenda     agenda
}

func newSession(id string, welcome protocol.Welcome, seen task.Position) session {
	if welcome.Epoch != seen.Epoch {
		seen.Seq = 0
	}
	seen.Epoch, seen.Boot = welcome.Epoch, welcome.Boot
	return session{id: id, welcome: welcome, seen: seen}
}

func (s *session) Seen() task.Position { return s.seen }

func (s *session) see(seq uint64) { s.seen.Seq = max(s.seen.Seq, seq) }

func (s *session) Drained() {
	s.drained = true
	s.do(List{})
}

func (s *session) do(a Action) { s.actions = append(s.actions, a) }

func (s *session) pop() Action {
	if len(s.actions) == 0 {
		return nil
	}
	a := s.actions[0]
	s.actions[0], s.actions = nil, s.actions[1:]
	return a
}

func (s *session) send(publishes ...protocol.Publish) {
	if len(publishes) > 0 {
		s.unanswered += len(publishes)
		s.do(Send(publishes))
	}
}

func (s *session) answered(seq uint64) {
	s.unanswered--
	s.see(seq)
}

// agenda holds the UIDs that are to be looked at, each once and in order.
type agenda struct {
	order  []string
	listed map[string]bool
}

func (a *agenda) add(uids ...string) {
	for _, uid := range uids {
		if a.listed == nil {
			a.listed = map[string]bool{}
		}
		if !a.listed[uid] {
			a.listed[uid], a.order = true, append(a.order, uid)
		}
	}
}

func (a *agenda) empty() bool { return len(a.order) == 0 }

func (a *agenda) take() Load {
	n := min(len(a.order), loadSize)
	uids := a.order[:n:n]
	a.order = a.order[n:]
	for _, uid := range uids {
		delete(a.listed, uid)
	}
	if a.empty() {
		*a = agenda{} // a map keeps the room that it once needed
	}
	return Load{uids}
}
