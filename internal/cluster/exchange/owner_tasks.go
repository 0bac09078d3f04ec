package exchange

import (
	"maps"
	"slices"
	"time"
	"unique"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// keepSize bounds the offers that wait for one Keep.
const keepSize = 32

// Keep asks for these to be on the hub's disk before the next action.
type Keep []protocol.Variables

func (Keep) action() {}

// Own is a task as Load asks for it. It has its trace until a claim, and the other fields where Task.MayBeUnsent holds.
type Own struct {
	Task
	Terms protocol.Terms
	Route protocol.Route
	Trace Trace
	// AwaitsTree says that the hub has yet to get the task's snapshot. Changed follows once it has.
	AwaitsTree bool
}

// MayBeUnsent reports whether the task's offer may still have to be sent.
func (t *Task) MayBeUnsent() bool { return t.Offered() && !t.Stored && t.Worker == "" }

// isUnwanted reports whether an offer of the task is to be taken back. It is true for nil.
func (t *Task) isUnwanted() bool {
	return !t.Offered() || t.GroupPaused || t.State == task.Paused || t.KillGrace != nil || t.Worker != "" || t.Moved || t.Skipped != nil
}

// round gathers what the tasks on the agenda call for.
type round struct {
	traces           Traces
	messages, offers []protocol.Publish

	kills          []protocol.Publish
	uncancelled    map[string]bool // unwanted offers that cannot be cancelled before they have come back
	orphansChanged bool
}

// Loaded sends what the stream lacks of these tasks, and notes what follows from what it lacks.
func (o *Owner) Loaded(load Load, found map[string]*Own) {
	for _, uid := range load.UIDs {
		wasOrphan := o.orphans[uid]
		if o.news[uid] == nil { // or it comes up again after the commit
			delete(o.orphans, uid)
			delete(o.round.uncancelled, uid)
			o.reconcile(uid, found[uid])
		}
		o.round.orphansChanged = o.round.orphansChanged || wasOrphan != o.orphans[uid]
	}
	if o.round.traces != nil {
		o.do(o.round.traces)
	}
	o.send(o.round.messages...)
	for offers := range slices.Chunk(o.round.offers, keepSize) {
		o.sendOffers(offers)
	}
	o.round.traces, o.round.messages, o.round.offers = nil, nil, nil
}

func (o *Owner) reconcile(uid string, own *Own) {
	var t *Task
	if own != nil {
		t = &own.Task
	}
	x := o.exchanges[uid]
	if x != nil {
		o.closeClaims(uid, x, t)
	}
	if !o.drained {
		return
	}
	unwanted := t.isUnwanted()
	if x != nil {
		o.closeOffer(uid, x, unwanted)
	}
	switch {
	case !t.Offered():
	case o.trusted.Revoked[t.Worker] != "":
		o.lose(uid, task.Reason{Code: task.WorkerWasCutOff, Machine: t.Machine})
	case x != nil && x.claims[t.Worker] != nil:
		o.steer(x.claims[t.Worker], t)
	case x != nil && t.Worker == "":
	case t.Worker == "" && t.Epoch == o.welcome.Epoch && o.wasRecalled(own):
	case t.Worker != "" || t.Stored || t.Epoch != o.welcome.Epoch:
		o.judgeOrphan(t)
	case own.Trace.showsMore(t):
		o.lose(uid, task.Reason{Code: task.RanBeforeRestore})
	case unwanted:
		o.note(uid, time.Time{}).Withdrawn = true
	case !own.AwaitsTree:
		o.offer(own)
	}
}

// wasRecalled deals with a task of which the stream holds nothing, if a recall may be why.
func (o *Owner) wasRecalled(t *Own) bool {
	switch r := o.recallOf(&t.Task); {
	case r == nil || t.Trace.showsMore(&t.Task):
		return false
	case !r.answered:
		r.waiting = append(r.waiting, t.UID)
	case t.Stored:
		o.note(t.UID, time.Time{}).Withdrawn = true
	default:
		return false
	}
	return true
}

func (o *Owner) tell(uid string, kind protocol.Kind, party string, order protocol.Order) {
	if message := o.message(uid, kind, party, order); kind == protocol.Kill {
		o.round.kills = append(o.round.kills, message)
	} else {
		o.round.messages = append(o.round.messages, message)
	}
}

func (o *Owner) offer(t *Own) {
	offer := o.message(t.UID, protocol.Offer, protocol.OfferParty(t.Pool, t.Batch), protocol.Order{Route: new(t.Route)})
	o.exchange(t.UID).party = unique.Make(offer.Party)
	for _, run := range t.Earlier {
		offer.Route.Avoid = append(offer.Route.Avoid, run.Worker)
	}
	offer.Terms, offer.After = new(t.Terms), new(uint64(0))
	o.round.traces = append(o.round.traces, Note{t.UID, Sent, t.CreatedAt, t.Attempt})
	o.round.offers = append(o.round.offers, offer)
}

// sendOffers first gives the hub all else that they need, since the owner may sleep once they are stored.
func (o *Owner) sendOffers(offers []protocol.Publish) {
	var keep Keep
	for _, offer := range offers {
		if terms := offer.Terms; len(terms.Env) > 0 {
			pool, _ := protocol.ReadOfferParty(offer.Party)
			keep = append(keep, protocol.Variables{Owner: o.id, UID: offer.UID, Pool: pool, Env: terms.Env})
			terms.Env, terms.HasVariables = nil, true
		}
	}
	if keep != nil {
		o.do(keep)
	}
	o.send(offers...)
}

// closeOffer takes back an offer that is not wanted, and ends the exchange of one that was taken back.
func (o *Owner) closeOffer(uid string, x *exchange, unwanted bool) {
	switch {
	case x.cancelled:
		x.cancelled, x.offer = false, 0
		o.tell(uid, protocol.Done, protocol.Nobody, protocol.Order{})
	case !unwanted || len(x.claims) > 0 || x.cancelling:
	case x.offer == 0:
		o.round.uncancelled[uid] = true
	default:
		x.cancelling = true
		cancel := o.message(uid, protocol.Cancel, protocol.Nobody, protocol.Order{})
		cancel.After = new(x.offer)
		o.round.messages = append(o.round.messages, cancel)
	}
}

// closeClaims ends the claims whose result is committed, or is not the task's.
func (o *Owner) closeClaims(uid string, x *exchange, t *Task) {
	for _, worker := range slices.Sorted(maps.Keys(x.claims)) {
		switch c := x.claims[worker]; {
		case c.done || t.Offered() && t.Worker == worker:
		case c.ended || o.drained && o.trusted.Revoked[worker] != "":
			c.done = true
			o.round.traces = append(o.round.traces, Note{UID: uid, Stage: Taken})
			o.tell(uid, protocol.Done, worker, protocol.Order{})
		case o.drained && c.killed == nil && t != nil && t.disowns(worker):
			c.killed = new(task.Duration(0))
			o.tell(uid, protocol.Kill, worker, protocol.Order{Grace: c.killed})
		case o.drained && c.paused != nil && *c.paused: // no record is left by which to resume it
			c.paused = new(false)
			o.tell(uid, protocol.Pause, worker, protocol.Order{Paused: c.paused})
		}
	}
}

// disowns reports whether a run that is not the task's own is to be ended. It is a second one, after
// the hub was rolled back unnoticed. The only run of a lost task goes on, unless it was to be killed.
func (t *Task) disowns(worker string) bool {
	if t.State == task.Lost {
		return t.KillGrace != nil
	}
	return t.Worker != worker
}

// steer has the worker follow the task's record.
func (o *Owner) steer(c *claim, t *Task) {
	paused := t.State == task.Paused
	differs := c.pausedThere || c.paused == nil && (paused || t.WasPaused) || c.paused != nil && *c.paused != paused
	if differs && t.Reason.Code != task.PausedOnWorker {
		c.paused, c.pausedThere = &paused, false
		o.tell(t.UID, protocol.Pause, t.Worker, protocol.Order{Paused: c.paused})
	}
	if t.KillGrace != nil && (c.killed == nil || *c.killed != *t.KillGrace) {
		c.killed = t.KillGrace
		o.tell(t.UID, protocol.Kill, t.Worker, protocol.Order{Grace: c.killed})
	}
}

// judgeOrphan waits for every worker that could have a task which the hub has lost.
// It is never offered again.
func (o *Owner) judgeOrphan(t *Task) {
	var awaited bool
	switch worker := o.trusted.Member(t.Worker); {
	case t.Worker == "":
		awaited = len(o.trusted.Unreported(t.Pool)) > 0
	case worker != nil:
		awaited = !worker.Reported
	default:
		awaited = t.KillGrace == nil // a hub that was set up afresh cannot revoke it, so a kill gives it up
	}
	if awaited {
		o.orphans[t.UID] = true
	} else {
		o.lose(t.UID, task.Reason{Code: task.HubForgot})
	}
}
