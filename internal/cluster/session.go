package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/task"
	"taskd/internal/version"
)

// session drives an exchange.Side over one connection. One goroutine owns it.
type session struct {
	*connection
	link   *Link
	member *membership
	number uint64 // the hub's for the connection
	wire   *Wire
	side   exchange.Side
	// When the store last answered or owed no answer, and the bytes that had come by then.
	heardAt    time.Time
	heardBytes int64
}

// driver carries out what only the owner or only the worker asks for.
type driver interface {
	subscribe() error
	begin(welcome protocol.Welcome, seen task.Position) exchange.Side
	list() error
	perform(exchange.Action) error
	// catchUp brings what has happened beside the session.
	catchUp() error
	readRoster(protocol.Roster)
	readAdvice(exchange.Advice)
}

func newSession(l *Link, c *connection, member *membership) (s *session, err error) {
	s = &session{connection: c, link: l, member: member}
	if s.number, err = c.GetClientID(); err != nil {
		return nil, err
	}
	_, pingErr := c.Subscribe(protocol.Ping(c.id), func(ping *nats.Msg) {
		if c.ctx.Err() == nil {
			_ = ping.Respond(nil) // silence says that the connection is over
		}
	})
	s.wire, err = NewWire(c.Conn, c.id, s.number)
	return s, cmp.Or(pingErr, err)
}

func (s *session) greet(d driver, seen task.Position) (welcome protocol.Welcome, err error) {
	// One who is no member may not subscribe, and would not learn why.
	var revoked bool
	if err := s.askHub(protocol.RevokedVerb, s.number, &revoked); err != nil {
		return welcome, err
	} else if revoked {
		return welcome, errRevoked
	}
	if err := d.subscribe(); err != nil {
		return welcome, err
	}
	hello := protocol.Hello{
		Protocol: protocol.Number, Now: time.Now().UnixNano(), Connection: s.number, Seen: seen, Version: version.String(), Cores: runtime.NumCPU(),
	}
	if err := s.askHub(protocol.HelloVerb, hello, &welcome); err != nil {
		return welcome, err
	}
	return welcome, protocol.Mismatch(welcome.Protocol, protocol.Number, s.member.Name)
}

// run returns why the session has ended.
func (s *session) run(d driver, epoch int64) error {
	s.heard()
	err := s.wire.Open(epoch)
	for err == nil {
		if action := s.side.Next(time.Now()); action != nil {
			err = s.perform(d, action)
		} else {
			err = s.await(d)
		}
	}
	return err
}

func (s *session) perform(d driver, action exchange.Action) error {
	switch a := action.(type) {
	case exchange.List:
		return cmp.Or(d.list(), s.takeChanged(), d.catchUp())
	case exchange.Send:
		switch a[0].Kind {
		case protocol.Offer:
			crashpoint.Reach("owner-offering")
		case protocol.End:
			crashpoint.Reach("worker-ending")
		}
		if !s.wire.Expects() {
			s.heard()
		}
		return s.wire.Send(a)
	}
	return d.perform(action)
}

func (s *session) heard() { s.heardAt, s.heardBytes = time.Now(), s.received.Load() }

// await waits for an event, and takes in all that there are.
func (s *session) await(d driver) (err error) {
	var due, overdue <-chan time.Time
	if at := s.side.Due(); !at.IsZero() {
		due = time.After(time.Until(at))
	}
	if s.wire.Expects() && len(s.wire.Arrivals) == 0 {
		overdue = time.After(hubTimeout - time.Since(s.heardAt))
	}
	select {
	case raw := <-s.wire.Arrivals:
		err = s.take(d, raw)
	case <-s.link.wake:
	case <-due:
	case <-overdue:
		if s.received.Load()-s.heardBytes < protocol.WindowBytes {
			return task.Errorf(task.Unavailable, "the hub's store does not answer")
		}
		s.heard() // the answer is behind something long
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	for n := len(s.wire.Arrivals); n > 0 && err == nil; n-- {
		err = s.take(d, <-s.wire.Arrivals)
	}
	if err != nil {
		return err
	}
	return cmp.Or(s.wire.Flush(), s.takeChanged(), d.catchUp())
}

func (s *session) take(d driver, raw *nats.Msg) error {
	if raw.Subject == protocol.RosterChanged {
		var roster protocol.Roster
		err := json.Unmarshal(raw.Data, &roster)
		if err == nil {
			d.readRoster(roster)
		}
		return err
	}
	s.heard()
	switch arrival, err := s.wire.Take(raw); {
	case err != nil:
		return err
	case arrival.Message != nil:
		s.side.Read(*arrival.Message, s.heardAt)
	case arrival.Advice != nil:
		d.readAdvice(*arrival.Advice)
	case arrival.Answer != nil:
		s.side.Answered(arrival.Answer.Address, arrival.Answer.Seq)
	case arrival.Drained:
		s.side.Drained()
	}
	return nil
}

// takeChanged tells the side of the commits since it was last told.
func (s *session) takeChanged() (err error) {
	l := s.link
	l.mu.Lock()
	uids, committed := l.changed, l.committed
	l.changed, l.committed = nil, false
	l.mu.Unlock()
	if slices.Contains(uids, sharing.AllShared) {
		var open []string
		open, err = l.store.Unsettled()
		uids = append(open, slices.DeleteFunc(uids, func(uid string) bool { return uid == sharing.AllShared })...)
	}
	if committed {
		s.side.Changed(uids...)
	}
	return err
}
