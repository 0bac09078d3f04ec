package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// That an exchange is over waits this long for another change to share its commit.
	settleDelay = 250 * time.Millisecond
	// A result waits no longer than this for the brief that goes with it.
	copyTimeout = 10 * time.Second
)

// worker is a worker's side of a session.
type worker struct {
	*session
	link   *Link
	member *membership

	guests  map[string]*guest // by UID
	busy    map[string]seat   // the unfinished ones, by UID
	agenda  agenda
	offers  []message      // that have come and are not yet taken
	asked   map[string]int // offers that are asked for and have not come, by pool
	changes sharing.GuestChanges
	settled time.Time // when the first of changes.Settle was added

	groups   []task.Group
	groupsAt int64 // the count of commits when they were read

	reported bool
	copying  chan struct{} // bounds the copies of output that are made at once

	copiesMu sync.Mutex // guards copies
	copies   map[string]*task.Copy
}

// guest is what the stream holds of one task for this worker, or is about to.
type guest struct {
	owner    string
	claiming bool // its claim is on its way
	claimed  bool
	attempt  int // the latest whose start is told
	copying  bool
	copy     *task.Copy
	ended    bool
	done     bool
	kill     *task.Duration // yet to be carried out
	pause    *bool          // likewise
}

// seat is the room that a guest takes.
type seat struct {
	group   string
	started bool
}

func newWorker(l *Link, s *session, member *membership) *worker {
	return &worker{
		session: s, link: l, member: member, guests: map[string]*guest{}, busy: map[string]seat{}, asked: map[string]int{},
		copying: make(chan struct{}, runtime.NumCPU()), copies: map[string]*task.Copy{},
	}
}

func (w *worker) readRoster(protocol.Roster) error { return nil }

func (w *worker) guest(uid, owner string) *guest {
	if w.guests[uid] == nil {
		w.guests[uid] = &guest{owner: owner}
	}
	return w.guests[uid]
}

func (w *worker) read(m message) error {
	if m.pooled {
		w.asked[m.Party]--
		if m.Kind != protocol.Offer {
			return m.raw.Ack()
		}
		w.offers = append(w.offers, m)
		return nil
	}
	g := w.guests[m.UID]
	if g == nil && m.Kind == protocol.Claim || !w.drained && m.Kind != "" {
		g = w.guest(m.UID, m.Owner)
	}
	if g == nil || g.owner != m.Owner {
		return nil
	}
	switch m.Kind {
	case protocol.Claim:
		if g.claimed && w.drained {
			return nil
		}
		g.claimed, g.ended, g.done = true, false, false
		if g.claiming {
			return nil // the answer to the claim follows
		}
	case protocol.End:
		g.ended = true
		return nil
	case protocol.Kill:
		g.kill = new(task.Duration(0))
		_ = json.Unmarshal(m.raw.Data, g.kill) // then it has no grace
	case protocol.Pause:
		_ = json.Unmarshal(m.raw.Data, &g.pause) // then nothing changes
	case protocol.Done:
		g.done = true
		if g.ended && w.drained {
			w.settle(m.UID, true)
			return nil
		}
	default:
		return nil
	}
	w.agenda.add(m.UID)
	return nil
}

func (w *worker) act(changed []string) (due time.Time, err error) {
	w.agenda.add(changed...)
	w.takeCopies()
	if err := w.agenda.work(w.link.store, w.reconcile); err != nil {
		return due, err
	}
	room, err := w.measureRoom()
	if err != nil {
		return due, err
	}
	offers, err := w.takeOffers(room)
	if err != nil {
		return due, err
	}
	// What is ready to go does not wait for the commit.
	if err := errors.Join(w.pullOffers(room), w.flush()); err != nil {
		return due, err
	}
	if err := w.commit(); err != nil {
		return due, err
	}
	for _, offer := range offers {
		w.claim(offer)
	}
	if len(w.changes.Settle) > 0 {
		due = w.settled.Add(settleDelay)
	}
	if !w.reported && w.onTheirWay() == 0 {
		w.reported = true
		err = w.askHub(protocol.ReportedVerb, nil, nil)
	}
	return due, err
}

func (w *worker) commit() error {
	c := &w.changes
	if len(c.Hold)+len(c.Start)+len(c.Drop) == 0 && (len(c.Settle) == 0 || time.Since(w.settled) < settleDelay) {
		return nil
	}
	crashpoint.Reach("worker-committing")
	err := w.link.Engine.Sharing.ChangeGuests(*w.seen, *c)
	crashpoint.Reach("worker-committed")
	*c = sharing.GuestChanges{}
	return err
}

// claim races for an offer whose task is committed as held.
func (w *worker) claim(offer taken) {
	g := w.guests[offer.UID]
	w.publish(outgoing{
		Address: w.address(offer.UID, g, protocol.Claim), body: task.Report{State: task.Running, Checkout: offer.checkout}, after: &offer.seq,
		then: func(won bool) {
			_ = offer.raw.Ack() // one that comes again loses again
			g.claiming, g.claimed = false, g.claimed || won
			w.agenda.add(offer.UID)
		},
	})
}

func (w *worker) address(uid string, g *guest, kind protocol.Kind) protocol.Address {
	return protocol.Address{Owner: g.owner, UID: uid, Kind: kind, Party: w.id}
}

// reconcile starts or drops a held task, and sends what the stream lacks of any other.
func (w *worker) reconcile(uid string, r *storage.Record) error {
	known, found, err := w.recall(uid, r)
	if err != nil {
		return err
	}
	g := w.guests[uid]
	if g == nil && (!found || r != nil && !r.Unsettled) {
		return nil
	}
	g = w.guest(uid, known.Owner)
	if !found || known.Owner != g.owner {
		r, found, known = nil, false, storage.Owed{Report: task.Report{State: task.Lost, Reason: task.Reason{Code: task.WorkerForgot, Machine: w.member.Name}}}
	}
	delete(w.busy, uid)
	finished := known.Report.State.Final()
	if !finished {
		w.busy[uid] = seat{r.Group, r.Claimed()}
	}
	switch {
	case g.claiming:
	case known.Held && !g.claimed:
		w.changes.Drop = append(w.changes.Drop, uid)
		w.forget(uid)
	case known.Held && !finished:
		w.obey(g, r)
		w.changes.Start = append(w.changes.Start, uid)
	case w.welcome.Roster.Revoked[g.owner] != "" || finished && (g.done || !g.claimed && (!found || r != nil && !r.Unsettled)):
		w.settle(uid, finished)
	default:
		w.obey(g, r)
		w.report(uid, g, r, known.Report)
	}
	return nil
}

// recall finds what this machine knows of a guest, even if its task was removed.
func (w *worker) recall(uid string, r *storage.Record) (storage.Owed, bool, error) {
	if r == nil {
		return w.link.store.Owed(uid)
	}
	return storage.Owed{Owner: r.Guest.V.Owner, Held: r.Guest.V.Held, Report: w.reportOf(r)}, !r.Elsewhere(), nil
}

func (w *worker) settle(uid string, finished bool) {
	if !finished {
		return
	}
	if len(w.changes.Settle) == 0 {
		w.settled = time.Now()
	}
	w.changes.Settle = append(w.changes.Settle, uid)
	w.forget(uid)
}

func (w *worker) forget(uid string) {
	delete(w.guests, uid)
	delete(w.busy, uid)
}

// obey carries out the owner's wishes. A session that ends first reads them again.
func (w *worker) obey(g *guest, r *storage.Record) {
	if r == nil || r.State.Final() {
		return
	}
	if g.pause != nil && *g.pause != (r.State == task.Paused) {
		if err := w.link.Engine.PauseGuest(w.ctx, r.ID, *g.pause); err != nil && !task.Conflict.Is(err) && !task.NotFound.Is(err) {
			w.end(err)
		}
	}
	if grace := g.kill; grace != nil {
		go func() {
			if err := w.link.Engine.KillGuest(w.ctx, r.ID, time.Duration(*grace)); err != nil && !task.NotFound.Is(err) {
				w.end(err)
			}
		}()
	}
	g.pause, g.kill = nil, nil
}

func (w *worker) report(uid string, g *guest, r *storage.Record, report task.Report) {
	if !g.claimed {
		// The hub has lost the claim, or purged it while this machine was away.
		g.claimed = true
		w.publish(outgoing{Address: w.address(uid, g, protocol.Claim), body: task.Report{State: task.Running, Checkout: report.Checkout, OutputPath: report.OutputPath}})
	}
	switch {
	case g.ended || g.copying:
	case !report.State.Final():
		if report.Pid != 0 && report.Attempt != g.attempt {
			g.attempt = report.Attempt
			w.publish(outgoing{Address: w.address(uid, g, protocol.Start), body: report})
		}
	case r != nil && report.Bytes > 0 && g.copy == nil:
		g.copying = true
		go w.makeCopy(uid, r)
	default:
		crashpoint.Reach("worker-ending")
		report.Copy, g.copy, g.ended = g.copy, nil, true
		w.publish(outgoing{Address: w.address(uid, g, protocol.End), body: report})
	}
}

// makeCopy runs beside the session, since the brief of a long output takes a while.
func (w *worker) makeCopy(uid string, r *storage.Record) {
	w.copying <- struct{}{}
	ctx, cancel := context.WithTimeout(w.ctx, copyTimeout)
	made := w.link.Reader.Copy(ctx, *r, w.outputPath(r))
	cancel()
	<-w.copying
	w.copiesMu.Lock()
	w.copies[uid] = &made
	w.copiesMu.Unlock()
	w.link.raise()
}

func (w *worker) takeCopies() {
	w.copiesMu.Lock()
	defer w.copiesMu.Unlock()
	for uid, made := range w.copies {
		if g := w.guests[uid]; g != nil {
			g.copying, g.copy = false, made
			w.agenda.add(uid)
		}
	}
	clear(w.copies)
}
