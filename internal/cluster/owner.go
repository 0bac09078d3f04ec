package cluster

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// offerWindow bounds the tasks that count as offered and are not yet at the hub.
	offerWindow = 256
	// News other than an end waits this long for one to share its commit. The stream holds it meanwhile.
	newsDelay = 25 * time.Millisecond
	// So does an end while more tasks than this are under way.
	manyTasks = 32
)

// owner is a submitter's side of a session.
type owner struct {
	*session
	link   *Link
	member *membership

	exchanges map[string]*exchange // what the stream holds, by UID
	agenda    agenda
	news      map[string]*sharing.News // not yet committed, by UID
	newsDue   time.Time
	orphans   map[string]string // the pools of unfinished tasks of which the stream holds nothing, by UID

	// A roster can overtake the inbox. So a task is lost only by the roster in trusted,
	// which was known before a marker was sent that has come back.
	latest, marked, trusted protocol.Roster
	marker                  string // the UID of the one that is on its way
}

// exchange is what the stream holds of one task, or is about to.
type exchange struct {
	offer      uint64 // its sequence
	cancelling bool
	cancelled  bool
	claims     map[string]*claim // by worker; more than one only after the hub was restored
}

// claim is one worker's part of an exchange.
type claim struct {
	ended  bool
	done   bool
	killed *task.Duration
	paused *bool
}

func newOwner(l *Link, s *session, member *membership) *owner {
	return &owner{session: s, link: l, member: member, exchanges: map[string]*exchange{}, news: map[string]*sharing.News{}, orphans: map[string]string{}}
}

func (o *owner) subscribe() error {
	_, err := o.ChanSubscribe(protocol.RosterChanged, o.arrivals)
	return err
}

func (o *owner) readRoster(roster protocol.Roster) error {
	if o.latest.Revision == 0 {
		o.trusted = roster // the welcome's, which is older than the inbox
	}
	if roster.Revision <= o.latest.Revision {
		return nil
	}
	o.latest = roster
	o.link.adoptRoster(o.connection, roster)
	if slices.Equal(o.member.KnownPools, roster.Pools) {
		return nil
	}
	o.member.KnownPools = roster.Pools
	o.link.update(func(s *status) { s.member = *o.member })
	if err := o.member.save(o.link.Home); err != nil {
		o.link.Log.Warn("cannot save the pools", "error", err)
	}
	return nil
}

func (o *owner) exchange(uid string) *exchange {
	if o.exchanges[uid] == nil {
		o.exchanges[uid] = &exchange{claims: map[string]*claim{}}
	}
	return o.exchanges[uid]
}

func (x *exchange) claim(worker string) *claim {
	if x.claims[worker] == nil {
		x.claims[worker] = &claim{}
	}
	return x.claims[worker]
}

// note returns the task's news, to be added to and committed within delay.
func (o *owner) note(uid string, delay time.Duration) *sharing.News {
	if due := time.Now().Add(delay); len(o.news) == 0 || due.Before(o.newsDue) {
		o.newsDue = due
	}
	if o.news[uid] == nil {
		o.news[uid] = &sharing.News{}
	}
	return o.news[uid]
}

func (o *owner) read(m message) error {
	if m.UID == o.marker {
		o.marker = ""
		o.trust(o.marked)
		return nil
	}
	if m.Kind == "" {
		return nil
	}
	x := o.exchange(m.UID)
	switch m.Kind {
	case protocol.Offer:
		x.offer = m.seq
		o.note(m.UID, newsDelay).Stored = true
	case protocol.Cancel:
		x.cancelled = true
		o.note(m.UID, 0).Withdrawn = true
	case protocol.Claim, protocol.Start, protocol.End:
		return o.readReport(m, x.claim(m.Party))
	case protocol.Kill:
		if c := x.claims[m.Party]; c != nil && !o.drained {
			_ = json.Unmarshal(m.raw.Data, &c.killed) // what cannot be read is sent again
		}
	case protocol.Done:
		delete(x.claims, m.Party)
		x.offer, x.cancelled = 0, false
	}
	if len(x.claims) == 0 && x.offer == 0 && !x.cancelled {
		delete(o.exchanges, m.UID)
	}
	return nil
}

func (o *owner) readReport(m message, c *claim) error {
	report := sharing.WorkersReport{Worker: m.Party, Name: o.latest.Name(m.Party)}
	ended := m.Kind == protocol.End
	if err := json.Unmarshal(m.raw.Data, &report.Report); err != nil || !report.Fits(ended) {
		report.Report = task.Report{State: task.Running}
		if ended {
			report.Report = task.Report{State: task.Lost, Reason: task.Reason{Code: task.WorkerForgot, Machine: report.Name}}
		}
	}
	delay := newsDelay
	if ended && len(o.exchanges) <= manyTasks {
		delay = 0
	}
	c.ended = c.ended || ended
	news := o.note(m.UID, delay)
	news.Reports = append(news.Reports, report)
	if ended && len(o.news) >= storage.ChunkSize {
		return o.commit() // each carries a copy of its output
	}
	return nil
}

func (o *owner) commit() error {
	crashpoint.Reach("owner-heard")
	if err := o.link.Engine.Sharing.RecordNews(*o.seen, o.news); err != nil {
		return err
	}
	crashpoint.Reach("owner-recorded")
	o.agenda.add(slices.Collect(maps.Keys(o.news))...)
	clear(o.news)
	changed, err := o.link.takeChanged(false) // or they would be read a second time
	o.agenda.add(changed...)
	return err
}

func (o *owner) act(changed []string) (due time.Time, err error) {
	o.agenda.add(changed...)
	if len(o.news) > 0 && !time.Now().Before(o.newsDue) {
		if err := o.commit(); err != nil {
			return due, err
		}
	}
	if err := o.reconcileAll(); err != nil {
		return due, err
	}
	o.followRoster()
	if room := offerWindow - o.onTheirWay(); room >= offerWindow/2 {
		o.link.Engine.Sharing.AllowOffers(o.welcome.Epoch, room)
	}
	if len(o.news) > 0 {
		due = o.newsDue
	}
	return due, nil
}

func (o *owner) reconcileAll() error {
	readGroups, orphans, first := sync.OnceValues(o.link.store.Groups), len(o.orphans), len(o.unsent)
	err := o.agenda.work(o.link.store, func(uid string, r *storage.Record) error {
		if o.news[uid] != nil {
			return nil // it comes up again after the commit
		}
		if r == nil || r.State != task.Queued {
			return o.reconcile(uid, r, false)
		}
		groups, err := readGroups()
		if err != nil {
			return err
		}
		return o.reconcile(uid, r, slices.ContainsFunc(groups, func(g task.Group) bool { return g.Paused && g.Name == r.Group }))
	})
	// Kills go last, or tasks that are being cancelled would start in the room that they make.
	isKill := map[protocol.Kind]int{protocol.Kill: 1}
	slices.SortStableFunc(o.unsent[first:], func(a, b outgoing) int { return cmp.Compare(isKill[a.Kind], isKill[b.Kind]) })
	if len(o.orphans) != orphans {
		o.link.update(func(s *status) { s.awaited = maps.Clone(o.orphans) })
	}
	return err
}

// reconcile sends what the stream lacks of one task, and notes what follows from what it lacks.
func (o *owner) reconcile(uid string, r *storage.Record, groupPaused bool) error {
	delete(o.orphans, uid)
	x, open := o.exchanges[uid], r != nil && r.Offered()
	unwanted := !open || groupPaused || r.State == task.Paused || r.Remote.V.KillGrace != nil || r.Remote.V.Worker != ""
	if x != nil {
		o.answerStream(uid, x, r, unwanted)
	}
	if !open {
		return nil
	}
	switch remote := &r.Remote.V; {
	case o.trusted.Revoked[remote.Worker] != "":
		o.lose(uid, task.Reason{Code: task.WorkerWasCutOff, Machine: remote.Machine})
	case x != nil && x.claims[remote.Worker] != nil:
		o.steer(uid, x.claims[remote.Worker], r)
	case x != nil && remote.Worker == "":
	case remote.Worker != "" || remote.Stored || remote.Epoch != o.welcome.Epoch:
		o.judgeOrphan(uid, r)
	case unwanted:
		o.note(uid, 0).Withdrawn = true
	default:
		return o.offer(r)
	}
	return nil
}

func (o *owner) tell(uid string, kind protocol.Kind, party string, body any) {
	o.publish(outgoing{Address: protocol.Address{Owner: o.id, UID: uid, Kind: kind, Party: party}, body: body})
}

func (o *owner) offer(r *storage.Record) error {
	offer, err := o.link.makeOffer(r, o.member.Name)
	if err != nil {
		return err
	}
	crashpoint.Reach("owner-offering")
	o.exchange(r.UID)
	o.publish(outgoing{
		Address: protocol.Address{Owner: o.id, UID: r.UID, Kind: protocol.Offer, Party: protocol.PoolParty(r.On)},
		body:    offer, secret: len(offer.Env) > 0, after: new(uint64(0)),
	})
	return nil
}

// answerStream takes back an offer that is not wanted, and ends the parts of an exchange that are over.
func (o *owner) answerStream(uid string, x *exchange, r *storage.Record, unwanted bool) {
	if x.cancelled {
		x.cancelled, x.offer = false, 0
		o.tell(uid, protocol.Done, protocol.Nobody, nil)
	} else if unwanted && x.offer != 0 && len(x.claims) == 0 && !x.cancelling {
		x.cancelling = true
		o.publish(outgoing{Address: protocol.Address{Owner: o.id, UID: uid, Kind: protocol.Cancel, Party: protocol.Nobody}, after: new(x.offer)})
	}
	for worker, c := range x.claims {
		switch {
		case c.done || r != nil && r.Offered() && r.Remote.V.Worker == worker:
		case c.ended || o.trusted.Revoked[worker] != "":
			c.done = true
			o.tell(uid, protocol.Done, worker, nil)
		case c.killed == nil && r != nil && (r.State != task.Lost || r.Remote.V.KillGrace != nil):
			c.killed = new(task.Duration(0)) // a second run, after the hub was restored
			o.tell(uid, protocol.Kill, worker, c.killed)
		}
	}
}

// steer has the worker follow the task's record.
func (o *owner) steer(uid string, c *claim, r *storage.Record) {
	remote, paused := &r.Remote.V, r.State == task.Paused
	if (paused || remote.WasPaused) && (c.paused == nil || *c.paused != paused) {
		c.paused = &paused
		o.tell(uid, protocol.Pause, remote.Worker, paused)
	}
	if remote.KillGrace != nil && (c.killed == nil || *c.killed != *remote.KillGrace) {
		c.killed = remote.KillGrace
		o.tell(uid, protocol.Kill, remote.Worker, c.killed)
	}
}

// judgeOrphan waits for every worker that could have a task which the hub has lost.
// It is never offered again.
func (o *owner) judgeOrphan(uid string, r *storage.Record) {
	remote := &r.Remote.V
	var awaited bool
	switch worker := o.trusted.Member(remote.Worker); {
	case remote.Worker == "":
		awaited = len(o.trusted.Unreported(r.On)) > 0
	case worker != nil:
		awaited = !worker.Reported
	default:
		awaited = remote.KillGrace == nil // a hub that was set up afresh cannot revoke it, so a kill gives it up
	}
	if awaited {
		o.orphans[uid] = r.On
	} else {
		o.lose(uid, task.Reason{Code: task.HubForgot})
	}
}

func (o *owner) lose(uid string, why task.Reason) { o.note(uid, 0).Lost = &why }

func (o *owner) followRoster() {
	switch {
	case o.marker != "" || o.trusted.Revision == o.latest.Revision:
	case len(o.orphans) == 0 && len(o.latest.Revoked) == len(o.trusted.Revoked):
		o.trusted = o.latest
	default:
		o.marker, o.marked = rand.Text(), o.latest
		o.tell(o.marker, protocol.Done, protocol.Nobody, nil)
	}
}

func (o *owner) trust(roster protocol.Roster) {
	if len(roster.Revoked) != len(o.trusted.Revoked) {
		o.agenda.add(slices.Collect(maps.Keys(o.exchanges))...)
	}
	o.trusted = roster
	o.agenda.add(slices.Collect(maps.Keys(o.orphans))...)
}
