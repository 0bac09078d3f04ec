package exchange

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"taskd/internal/cluster/protocol"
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

// Record asks for one commit. Task.Hear says what the news makes of each task that is offered.
type Record struct {
	Seen     task.Position
	News     map[string]*News // by UID
	Removals []string         // the UIDs of those that are over
}

// Allow lets so many more tasks get a UID, with this epoch.
type Allow struct {
	Epoch int64
	Count int
}

// Awaited replaces the UIDs of the tasks that the hub has lost, and that a worker may yet report.
type Awaited map[string]bool

func (Record) action()  {}
func (Allow) action()   {}
func (Awaited) action() {}

// Owner is a submitter's side of a session.
type Owner struct {
	session
	ahead time.Duration // this machine's clock, of the hub's

	exchanges   map[string]*exchange // by UID
	news        map[string]*News     // not yet committed, by UID
	newsDue     time.Time
	orphans     map[string]bool // the unfinished tasks of which the stream holds nothing
	round       round
	removals    removals
	recalls     map[string]*recall // by UID
	recallCount int
	idle        bool // nothing has happened since the last round

	// A roster can overtake the inbox. So a task is lost only by the roster in trusted,
	// which was known before a marker was sent that has come back.
	latest, marked, trusted protocol.Roster
	marker                  string // the UID of the one that is on its way
	markers                 string // starts those of this session
}

// exchange is what the stream holds of one task, or is about to.
type exchange struct {
	offer      uint64                // its sequence
	party      unique.Handle[string] // of its offer
	waits      bool                  // Listed found nothing to do for it
	cancelling bool
	cancelled  bool
	claims     map[string]*claim // by worker; more than one only after the hub was rolled back
}

func (x *exchange) isEmpty() bool { return len(x.claims) == 0 && x.offer == 0 && !x.cancelled }

// claim is one worker's part of an exchange.
type claim struct {
	ended  bool
	done   bool
	killed *task.Duration
	paused *bool
	// pausedThere says that the worker has paused the task by itself, and has not been told otherwise since.
	pausedThere bool
}

// NewOwner begins the session that the hub has welcomed on this connection.
func NewOwner(id string, connection uint64, welcome protocol.Welcome, seen task.Position, now time.Time) *Owner {
	return &Owner{
		session: newSession(id, welcome, seen), ahead: now.Sub(time.Unix(0, welcome.Now)),
		exchanges: map[string]*exchange{}, news: map[string]*News{}, orphans: map[string]bool{}, recalls: map[string]*recall{},
		round: round{uncancelled: map[string]bool{}}, removals: removals{open: map[string]Removal{}, inStream: map[string]bool{}},
		// The welcome's roster is older than the inbox.
		latest: welcome.Roster, trusted: welcome.Roster, markers: fmt.Sprintf("marker-%d-%d-", welcome.Boot, connection),
	}
}

// ReadRoster reports whether the roster is the newest so far.
func (o *Owner) ReadRoster(roster protocol.Roster) bool {
	if roster.Revision <= o.latest.Revision {
		return false
	}
	o.latest, o.idle = roster, false
	return true
}

func (o *Owner) Changed(uids ...string) {
	o.idle = false
	if o.drained {
		o.agenda.add(uids...)
	}
}

// Listed answers List with the tasks whose exchange is not over, oldest first. It looks no further at those
// that only wait at the hub, of which there may be a great many.
func (o *Owner) Listed(tasks iter.Seq[*Task]) {
	for t := range tasks {
		switch x := o.exchanges[t.UID]; {
		case x == nil || x.offer == 0:
			o.agenda.add(t.UID)
		case !t.Stored:
			o.note(t.UID, time.Time{}).Stored = true
		default:
			x.waits = !t.isUnwanted() && len(x.claims) == 0 && !x.cancelled
		}
	}
	var others []string
	for uid, x := range o.exchanges {
		if !x.waits {
			others = append(others, uid)
		}
	}
	slices.Sort(others)
	o.Changed(others...)
}

func (o *Owner) Answered(to protocol.Address, seq uint64) {
	o.answered(seq)
	o.idle = false
	if x := o.exchanges[to.UID]; to.Kind == protocol.Offer && seq == 0 && x != nil && x.isEmpty() {
		// The stream holds the end of an exchange that this database has not seen.
		delete(o.exchanges, to.UID)
		o.lose(to.UID, task.Reason{Code: task.RanBeforeRestore})
	}
}

func (o *Owner) Read(m protocol.Message, now time.Time) {
	o.see(m.Seq)
	o.idle = false
	switch {
	case m.UID == o.marker:
		o.marker = ""
		o.trust(o.marked)
	case m.Kind == protocol.Recall || m.Kind == protocol.Recalled || o.recalls[m.UID] != nil:
		o.readRecall(m)
	case m.Kind == protocol.Remove || m.Kind == protocol.Removed:
		o.removals.read(m)
	case m.Kind != "":
		o.readExchange(m, now)
	}
}

func (o *Owner) exchange(uid string) *exchange {
	if o.exchanges[uid] == nil {
		o.exchanges[strings.Clone(uid)] = &exchange{} // without the rest of its message
	}
	return o.exchanges[uid]
}

func (o *Owner) readExchange(m protocol.Message, now time.Time) {
	x := o.exchange(m.UID)
	switch m.Kind {
	case protocol.Offer:
		if x.offer, x.party = m.Seq, unique.Make(m.Party); o.drained { // or Listed does it
			o.note(m.UID, now.Add(newsDelay)).Stored = true
		}
	case protocol.Cancel:
		x.cancelled = true
		o.note(m.UID, now).Withdrawn = true
	case protocol.Claim, protocol.Start, protocol.End:
		if x.claims == nil {
			x.claims = map[string]*claim{}
		}
		if x.claims[m.Party] == nil {
			x.claims[m.Party] = &claim{}
		}
		o.readReport(m, x.claims[m.Party], now)
	case protocol.Kill:
		if c := x.claims[m.Party]; c != nil && !o.drained {
			c.killed = m.Grace
		}
	case protocol.Pause:
		if c := x.claims[m.Party]; c != nil && !o.drained {
			c.paused, c.pausedThere = m.Paused, false
		}
	case protocol.Done:
		delete(x.claims, m.Party)
		x.offer, x.cancelled = 0, false
	}
	if x.isEmpty() {
		delete(o.exchanges, m.UID)
	}
}

func (o *Owner) readReport(m protocol.Message, c *claim, now time.Time) {
	report, ended := Report{Worker: m.Party, Name: o.latest.Name(m.Party)}, m.Kind == protocol.End
	switch said := m.Report; {
	case said != nil && said.State.Final() == ended && (!ended || task.Running.CanBecome(said.State)):
		if report.Report = *said; said.SentAt != 0 {
			report.Shift(time.Duration(m.StoredAt-said.SentAt) + o.ahead)
		}
	case ended:
		report.Report = task.Report{State: task.Lost, Reason: task.Reason{Code: task.WorkerForgot, Machine: report.Name}}
	default:
		report.Report = task.Report{State: task.Running}
	}
	c.ended = c.ended || ended
	if m.Kind == protocol.Start {
		c.pausedThere = report.State == task.Paused
	}
	due := now.Add(newsDelay)
	// Each end carries a copy of its output, so not many may gather.
	if ended && (len(o.exchanges) <= manyTasks || len(o.news) >= loadSize) {
		due = now
	}
	news := o.note(m.UID, due)
	news.Reports = append(news.Reports, report)
}

// note returns the task's news, to be added to and committed when it is due.
func (o *Owner) note(uid string, due time.Time) *News {
	if len(o.news) == 0 || due.Before(o.newsDue) {
		o.newsDue = due
	}
	if o.news[uid] == nil {
		o.news[uid] = &News{}
	}
	return o.news[uid]
}

func (o *Owner) lose(uid string, why task.Reason) { o.note(uid, time.Time{}).Lost = &why }

func (o *Owner) Due() time.Time {
	if len(o.news) == 0 {
		return time.Time{}
	}
	return o.newsDue
}

// Next commits and acknowledges results also while the inbox is still being read, so that
// the next session on a slow link does not start over.
func (o *Owner) Next(now time.Time) Action {
	switch {
	case len(o.actions) > 0:
	case o.noteRecalled() || len(o.news) > 0 && (!now.Before(o.newsDue) || len(o.round.kills) > 0) || len(o.removals.over) > 0:
		o.record()
	case !o.agenda.empty():
		o.do(o.agenda.take())
	case o.drained && !o.idle:
		o.finishRound()
		if len(o.removals.over) > 0 {
			o.record()
		}
	}
	return o.pop()
}

func (o *Owner) record() {
	uids := slices.Sorted(maps.Keys(o.news))
	var withdrawn Traces
	for _, uid := range uids {
		if news := o.news[uid]; news.Withdrawn && news.Reports == nil {
			withdrawn = append(withdrawn, Note{UID: uid, Stage: Withdrawn})
		}
	}
	if withdrawn != nil {
		o.do(withdrawn)
	}
	o.do(Record{Seen: o.seen, News: o.news, Removals: o.removals.over})
	if o.Recalling() { // the agenda waits for all of a recall, and would grow to its size
		for chunk := range slices.Chunk(uids, loadSize) {
			o.do(Load{chunk})
		}
	} else {
		o.agenda.add(uids...)
	}
	o.news, o.removals.over, o.idle = map[string]*News{}, nil, false
}

func (o *Owner) finishRound() {
	o.idle = true
	// Kills go last, or tasks that are being cancelled would start in the room that they make.
	if len(o.round.uncancelled) == 0 {
		o.send(o.round.kills...)
		o.round.kills = nil
	}
	if o.round.orphansChanged {
		o.round.orphansChanged = false
		o.do(Awaited(maps.Clone(o.orphans)))
	}
	o.sendRemovals()
	if len(o.news) == 0 {
		o.closeRecalls()
	}
	o.followRoster()
	if room := offerWindow - o.unanswered; room >= offerWindow/2 {
		o.do(Allow{o.welcome.Epoch, room})
	}
}

func (o *Owner) followRoster() {
	switch {
	case o.marker != "" || o.trusted.Revision == o.latest.Revision:
	case len(o.orphans) == 0 && len(o.latest.Revoked) == len(o.trusted.Revoked):
		o.trusted = o.latest
	default:
		o.marker, o.marked = fmt.Sprint(o.markers, o.latest.Revision), o.latest
		o.send(o.message(o.marker, protocol.Done, protocol.Nobody, protocol.Order{}))
	}
}

func (o *Owner) trust(roster protocol.Roster) {
	if len(roster.Revoked) != len(o.trusted.Revoked) {
		o.agenda.add(slices.Sorted(maps.Keys(o.exchanges))...)
	}
	o.trusted = roster
	o.agenda.add(slices.Sorted(maps.Keys(o.orphans))...)
}

func (o *Owner) message(uid string, kind protocol.Kind, party string, order protocol.Order) protocol.Publish {
	return protocol.Publish{Message: protocol.Message{Address: protocol.Address{Owner: o.id, UID: uid, Kind: kind, Party: party}, Order: order}}
}
