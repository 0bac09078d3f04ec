package exchange

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	// SettleDelay is how long the end of an exchange waits for another change to share its commit.
	SettleDelay = 250 * time.Millisecond
	// usualGrace is for a kill that names none.
	usualGrace = task.Duration(5 * time.Second)
)

// Pause asks for a guest to be stopped or continued.
type Pause struct {
	ID     int64
	Paused bool
}

// Kill asks for a guest to be ended. The next action need not wait for that.
type Kill struct {
	ID    int64
	Grace task.Duration
}

// Copy asks for Copied. The next action need not wait for that.
type Copy struct {
	ID  int64
	UID string
}

// Remove asks for the removal of those of the tasks that are this owner's and have finished.
type Remove struct {
	Owner string
	Tasks []string // by UID
}

// Consult asks the hub whether a guest's next attempt can go to another worker. If it can, PassOn follows.
type Consult protocol.Address

// Reported asks for the hub to be told that the stream has all that this worker holds.
type Reported struct{}

func (Pause) action()    {}
func (Kill) action()     {}
func (Copy) action()     {}
func (Remove) action()   {}
func (Consult) action()  {}
func (Reported) action() {}

// Worker is a worker's side of a session.
type Worker struct {
	session
	member protocol.Member

	stays    map[string]*stay            // by UID
	removals map[string]protocol.Message // that are yet to be carried out, by UID
	intake   intake
	admit    Admit     // not yet committed
	settled  time.Time // when the first of admit.Settle was added
	reported bool
}

// stay is what the stream holds of one guest, or is about to.
type stay struct {
	owner      string
	offer      uint64 // the sequence of its offer, while its claim is on its way
	claimed    bool
	hold       string // that its claim names
	attempt    int    // the latest whose start is told
	consulted  int    // the latest failed attempt of which the hub was asked
	toldPaused bool
	ordered    bool // its owner has it paused
	resume     resume
	copying    bool
	copy       *task.Copy
	ended      bool
	done       bool
	kill       *task.Duration // yet to be carried out
}

// resume has the sequences of the owner's latest resume, of the latest that was carried out, and of the one that a start
// names. A new session reads an old resume again, and must not end a pause that the worker's user has made since.
type resume struct{ asked, done, told uint64 }

// NewWorker begins the session that the hub has welcomed.
func NewWorker(id string, welcome protocol.Welcome, seen task.Position) *Worker {
	return &Worker{
		session: newSession(id, welcome, seen), member: *cmp.Or(welcome.Roster.Member(id), &protocol.Member{}),
		stays: map[string]*stay{}, removals: map[string]protocol.Message{}, intake: intake{seats: map[string]occupied{}},
	}
}

func (w *Worker) stay(uid, owner string) *stay {
	if w.stays[uid] == nil {
		w.stays[uid] = &stay{owner: owner}
	}
	return w.stays[uid]
}

func (w *Worker) Changed(uids ...string) {
	w.agenda.add(uids...)
	w.intake.capacity = nil
}

func (w *Worker) Read(m protocol.Message, now time.Time) {
	w.see(m.Seq)
	switch m.Kind {
	case "":
	case protocol.Start:
		if s := w.stays[m.UID]; s != nil && !w.drained {
			s.toldPaused, s.resume.done, s.resume.told = m.Paused != nil && *m.Paused, m.Resumed, m.Resumed
		}
	case protocol.Remove:
		w.removals[m.UID] = m
	case protocol.Removed:
		if !w.drained {
			delete(w.removals, m.UID)
		}
	default:
		if !w.drained || m.Kind == protocol.Claim {
			w.stay(m.UID, m.Owner)
		}
		if s := w.stays[m.UID]; s != nil && s.owner == m.Owner && w.readStay(m, s, now) {
			w.agenda.add(m.UID)
		}
	}
}

// readStay reports whether the message calls for a look at the task.
func (w *Worker) readStay(m protocol.Message, s *stay, now time.Time) bool {
	switch m.Kind {
	case protocol.Claim:
		if s.claimed && w.drained {
			return false
		}
		s.claimed, s.hold, s.ended, s.done = true, m.Hold, false, false
		return s.offer == 0 // or the answer to the claim follows
	case protocol.End:
		s.ended = true
		return !w.drained
	case protocol.Kill:
		if s.kill = m.Grace; s.kill == nil {
			s.kill = new(usualGrace)
		}
	case protocol.Pause:
		if s.ordered = m.Paused != nil && *m.Paused; !s.ordered {
			s.resume.asked = m.Seq
		}
	case protocol.Done:
		if s.done = true; s.ended && w.drained {
			w.settle(m.UID, now)
			return false
		}
	}
	return true
}

func (w *Worker) Answered(to protocol.Address, seq uint64) {
	w.answered(seq)
	if s := w.stays[to.UID]; to.Kind == protocol.Claim && s != nil && s.offer != 0 {
		s.offer, s.claimed = 0, s.claimed || seq != 0
		w.agenda.add(to.UID)
	}
}

// Copied takes what a finished guest's owner is to keep of its output.
func (w *Worker) Copied(uid string, made task.Copy) {
	if s := w.stays[uid]; s != nil {
		s.copying, s.copy = false, &made
		w.agenda.add(uid)
	}
}

// PassOn answers Consult.
func (w *Worker) PassOn(uid string) { w.admit.PassOn = append(w.admit.PassOn, uid) }

func (w *Worker) Due() time.Time {
	if len(w.admit.Settle) == 0 {
		return time.Time{}
	}
	return w.settled.Add(SettleDelay)
}

func (w *Worker) Next(now time.Time) Action {
	if w.drained && len(w.actions) == 0 {
		w.plan(now)
	}
	return w.pop()
}

func (w *Worker) plan(now time.Time) {
	switch {
	case !w.agenda.empty():
		w.do(w.agenda.take())
	case w.intake.capacity == nil:
		w.do(Measure{})
	case len(w.intake.advice) > 0 && w.takeOffers():
	default:
		w.announce() // which need not wait for the commit
		w.commit(now)
		w.carryOutRemovals()
		if !w.reported && w.unanswered == 0 {
			w.reported = true
			w.do(Reported{})
		}
	}
}

// commit claims the offers whose tasks it has committed as held.
func (w *Worker) commit(now time.Time) {
	a := w.admit
	if len(a.Hold)+len(a.PassOn)+len(a.Start)+len(a.Drop) == 0 && (len(a.Settle) == 0 || now.Before(w.Due())) {
		return
	}
	a.Seen, w.admit = w.seen, Admit{}
	w.do(a)
	var claims []protocol.Publish
	for _, held := range a.Hold {
		s := w.stays[held.UID]
		claim := w.message(held.UID, s, protocol.Claim, task.Report{State: task.Running, Checkout: held.Guest.Checkout})
		claim.After, claim.Hold = new(s.offer), s.hold
		claims = append(claims, claim)
	}
	w.send(claims...)
}

func (w *Worker) carryOutRemovals() {
	for _, uid := range slices.Sorted(maps.Keys(w.removals)) {
		m := w.removals[uid]
		w.do(Remove{m.Owner, m.Tasks})
		w.send(protocol.Publish{Message: protocol.Message{Address: protocol.Address{Owner: m.Owner, UID: uid, Kind: protocol.Removed, Party: w.id}}})
	}
	clear(w.removals)
}

func (w *Worker) message(uid string, s *stay, kind protocol.Kind, report task.Report) protocol.Publish {
	return protocol.Publish{Message: protocol.Message{Address: protocol.Address{Owner: s.owner, UID: uid, Kind: kind, Party: w.id}, Report: &report}}
}

// Loaded starts or drops the held tasks, and sends what the stream lacks of the others.
func (w *Worker) Loaded(load Load, found map[string]*Guest, now time.Time) {
	for _, uid := range load.UIDs {
		w.reconcile(uid, found[uid], now)
	}
}

func (w *Worker) reconcile(uid string, g *Guest, now time.Time) {
	s := w.stays[uid]
	if s == nil && (g == nil || !g.Unsettled || slices.Contains(w.admit.Settle, uid)) {
		return
	} else if s == nil {
		s = w.stay(uid, g.Owner)
	}
	if s.offer != 0 {
		return
	}
	if g != nil && g.Held && s.claimed && g.Hold != s.hold {
		// The database is from a backup, and the task has had another record since.
		w.admit.Drop, g = append(w.admit.Drop, uid), nil
	}
	if g == nil || g.Owner != s.owner {
		g = &Guest{Report: task.Report{State: task.Lost, Reason: task.Reason{Code: task.WorkerForgot, Machine: w.member.Name}}}
	}
	finished := g.Report.State.Final()
	delete(w.intake.seats, uid)
	if !finished {
		w.intake.seats[uid] = occupied{seat{g.Group, g.Slots}, s.owner, g.Started, g.Report.State == task.Paused}
	}
	switch ownerIsGone := w.welcome.Roster.Revoked[s.owner] != ""; {
	case g.Held && !s.claimed:
		w.admit.Drop = append(w.admit.Drop, uid)
		w.forget(uid)
	case s.ended && !finished: // the database is from before the end that the stream holds
		w.do(Kill{ID: g.ID})
	case g.Held && !finished:
		if w.obey(s, g); !g.AwaitsTree {
			w.admit.Start = append(w.admit.Start, uid)
		}
	case finished && (ownerIsGone || s.done || !s.claimed && !g.Unsettled):
		w.settle(uid, now)
	case !ownerIsGone:
		w.obey(s, g)
		w.report(uid, s, g)
	}
}

func (w *Worker) settle(uid string, now time.Time) {
	if len(w.admit.Settle) == 0 {
		w.settled = now
	}
	w.admit.Settle = append(w.admit.Settle, uid)
	w.forget(uid)
}

func (w *Worker) forget(uid string) {
	delete(w.stays, uid)
	delete(w.intake.seats, uid)
}

// obey carries out the owner's wishes. A session that ends first reads them again.
func (w *Worker) obey(s *stay, g *Guest) {
	if g.Report.State.Final() {
		return
	}
	// The owner's pause stands until the owner ends it.
	if (s.ordered || s.resume.asked > s.resume.done) && s.ordered != (g.Report.State == task.Paused) {
		w.do(Pause{g.ID, s.ordered})
		g.Report.State = task.Running // as far as this look goes; another follows the commit
	}
	if s.kill != nil {
		w.do(Kill{g.ID, *s.kill})
	}
	s.resume.done, s.kill = max(s.resume.done, s.resume.asked), nil
}

func (w *Worker) report(uid string, s *stay, g *Guest) {
	report := g.Report
	if !s.claimed {
		// The hub has lost the claim, or purged it while this machine was away.
		s.claimed = true
		w.send(w.message(uid, s, protocol.Claim, task.Report{State: task.Running, Checkout: report.Checkout, OutputPath: report.OutputPath}))
	}
	switch {
	case s.ended || s.copying:
	case !report.State.Final():
		if PassedOn(g.Guest, report.State, report.Attempt) != nil && s.consulted != report.Attempt {
			s.consulted = report.Attempt
			w.do(Consult{Owner: s.owner, UID: uid})
		}
		// A start says paused only where the owner has not asked for that.
		paused := report.State == task.Paused && !s.ordered
		if report.State = task.Running; paused {
			report.State = task.Paused
		}
		if report.Pid != 0 && report.Attempt != s.attempt || paused != s.toldPaused || s.resume.done != s.resume.told {
			s.attempt, s.toldPaused, s.resume.told = report.Attempt, paused, s.resume.done
			start := w.message(uid, s, protocol.Start, report)
			start.Paused, start.Resumed = &paused, s.resume.done
			w.send(start)
		}
	case g.ID != 0 && report.Bytes > 0 && s.copy == nil:
		s.copying = true
		w.do(Copy{g.ID, uid})
	default:
		report.Copy, s.copy, s.ended = s.copy, nil, true
		end := w.message(uid, s, protocol.End, report)
		if report.State != task.Killed && report.State != task.Lost {
			end.Passed, end.Again = new(report.State == task.Succeeded), report.Reason.Code == task.PassedOn
		}
		w.send(end)
	}
}
