package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	inboxBatch = 100 // messages that are asked for at a time
	maxUnacked = 32  // publishes that are on their way; other machines' wait behind them
	// All that can arrive unasked fits in the channel: these two, offers and rosters.
	arrivalsSize = 4096

	statusHeader = "Status"
)

// session is a machine's use of the stream over one connection, in one epoch. It
// begins by reading all that the stream holds for the machine, so no step needs to
// survive it. One goroutine owns it.
type session struct {
	*connection
	number   uint64 // the hub's for the connection
	welcome  protocol.Welcome
	seen     *task.Position
	arrivals chan *nats.Msg
	replies  string // starts the subjects on which pulls and publishes are answered
	inbox    string // the subject that pulls from it
	credit   int    // messages of the inbox that are asked for and have not come
	drained  bool   // a pull that does not wait has found the inbox's end

	unsent   []outgoing
	unacked  map[string]outgoing // by the subject of the answer
	sent     int
	ackTimer *time.Timer
}

// message is one of the stream's.
type message struct {
	protocol.Address
	seq    uint64
	pooled bool // it comes from a pool, not from the inbox
	raw    *nats.Msg
}

// outgoing is a message for the stream.
type outgoing struct {
	protocol.Address
	body   any
	secret bool
	after  *uint64 // the condition: the sequence of the task's last message, or 0 for none
	// then is told whether the condition held. Any other failure ends the session.
	then func(stored bool)
}

// side is the owner's or the worker's part of a session.
type side interface {
	subscribe() error
	read(message) error
	readRoster(protocol.Roster) error
	// act does what the messages so far and the changes of these tasks call for. It
	// returns when it wants to act again at the latest, or zero.
	act(changed []string) (due time.Time, err error)
}

func newSession(c *connection, seen *task.Position) (*session, error) {
	number, err := c.GetClientID()
	if err != nil {
		return nil, err
	}
	s := &session{
		connection: c, number: number, seen: seen, arrivals: make(chan *nats.Msg, arrivalsSize), unacked: map[string]outgoing{},
		// The number keeps an earlier session's pulls from being answered to this one.
		replies: fmt.Sprintf("%s.stream%d.", protocol.Replies(c.id), number),
	}
	s.ackTimer = time.AfterFunc(hubTimeout, func() { c.end(task.Errorf(task.Unavailable, "the hub's store does not answer")) })
	s.ackTimer.Stop()
	_, pingErr := c.Subscribe(protocol.Ping(c.id), func(ping *nats.Msg) {
		if c.ctx.Err() == nil {
			_ = ping.Respond(nil) // silence says that the connection is over
		}
	})
	_, err = c.ChanSubscribe(s.replies+">", s.arrivals)
	return s, cmp.Or(pingErr, err)
}

func (s *session) greet(hello protocol.Hello, to side) error {
	// One who is no member may not subscribe, and would not learn why.
	var revoked bool
	if err := s.askHub(protocol.RevokedVerb, s.number, &revoked); err != nil {
		return err
	} else if revoked {
		return errRevoked
	}
	if err := to.subscribe(); err != nil {
		return err
	}
	hello.Connection, hello.Seen = s.number, *s.seen
	if err := s.askHub(protocol.HelloVerb, hello, &s.welcome); err != nil {
		return err
	}
	if s.welcome.Epoch != s.seen.Epoch {
		s.seen.Seq = 0
	}
	s.seen.Epoch, s.seen.Boot = s.welcome.Epoch, s.welcome.Boot
	s.inbox = protocol.Pull(s.stream(), protocol.InboxConsumer(hello.Connection))
	return nil
}

func (s *session) stream() string { return protocol.Stream(s.welcome.Epoch) }

// pull asks for messages. One that waits never expires, so an idle machine asks nothing.
func (s *session) pull(subject string, count int, wait bool) error {
	return s.PublishRequest(subject, s.replies+"pull", fmt.Appendf(nil, `{"batch":%d,"no_wait":%t}`, count, !wait))
}

// replay reads the inbox to its end.
func (s *session) replay(to side) error {
	for !s.drained {
		if s.credit == 0 {
			s.credit = inboxBatch
			if err := s.pull(s.inbox, inboxBatch, false); err != nil {
				return err
			}
		}
		select {
		case arrival := <-s.arrivals:
			if err := s.take(arrival, to); err != nil {
				return err
			}
		case <-time.After(hubTimeout):
			return task.Errorf(task.Unavailable, "the hub's store does not answer")
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
	s.credit = 0
	return nil
}

// await sends what is due, waits for a message or one of the signals, and takes
// in all that has arrived.
func (s *session) await(to side, changed <-chan struct{}, due time.Time) error {
	if err := s.flush(); err != nil {
		return err
	}
	var timeUp <-chan time.Time
	if !due.IsZero() {
		timeUp = time.After(time.Until(due))
	}
	select {
	case arrival := <-s.arrivals:
		if err := s.take(arrival, to); err != nil {
			return err
		}
	case <-changed:
	case <-timeUp:
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	for range len(s.arrivals) {
		if err := s.take(<-s.arrivals, to); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) take(arrival *nats.Msg, to side) error {
	if out, found := s.unacked[arrival.Subject]; found {
		return s.takeAck(arrival, out)
	}
	if arrival.Subject == protocol.RosterChanged {
		var roster protocol.Roster
		if err := json.Unmarshal(arrival.Data, &roster); err != nil {
			return err
		}
		return to.readRoster(roster)
	}
	if arrival.Subject == s.replies+"pull" {
		status := arrival.Header.Get(statusHeader)
		if s.drained || status != "404" && status != "408" {
			return task.Errorf(task.Unavailable, "the hub ended a pull (%s %s)", status, arrival.Header.Get("Description"))
		}
		s.drained = true
		return nil
	}
	address, valid := protocol.ParseAddress(arrival.Subject)
	meta, err := arrival.Metadata()
	if !valid || err != nil {
		return nil
	}
	pooled := meta.Consumer != protocol.InboxConsumer(s.number)
	if !pooled {
		s.credit--
	}
	s.seen.Seq = max(s.seen.Seq, meta.Sequence.Stream)
	if arrival.Header.Get(protocol.Header) == "" {
		address.Kind = ""
	}
	return to.read(message{address, meta.Sequence.Stream, pooled, arrival})
}

func (s *session) publish(out outgoing) { s.unsent = append(s.unsent, out) }

// onTheirWay counts the publishes that the hub has yet to answer.
func (s *session) onTheirWay() int { return len(s.unsent) + len(s.unacked) }

func (s *session) flush() error {
	if s.credit <= inboxBatch/2 {
		if err := s.pull(s.inbox, inboxBatch-s.credit, true); err != nil {
			return err
		}
		s.credit = inboxBatch
	}
	for ; len(s.unsent) > 0 && len(s.unacked) < maxUnacked; s.unsent = s.unsent[1:] {
		if err := s.send(s.unsent[0]); err != nil {
			return err
		}
		s.unsent[0] = outgoing{}
	}
	return nil
}

func (s *session) send(out outgoing) (err error) {
	s.sent++
	m := nats.NewMsg(out.Subject())
	m.Reply = s.replies + strconv.Itoa(s.sent)
	m.Header.Set(nats.ExpectedStreamHdr, s.stream())
	m.Header.Set(protocol.Header, protocol.Plain)
	if out.secret {
		m.Header.Set(protocol.Header, protocol.Secret)
	}
	if out.after != nil {
		m.Header.Set(nats.ExpectedLastSubjSeqHdr, strconv.FormatUint(*out.after, 10))
		m.Header.Set(nats.ExpectedLastSubjSeqHdr+"-Subject", out.Exchange())
	}
	if m.Data, err = json.Marshal(out.body); err != nil {
		return err
	}
	if len(s.unacked) == 0 {
		s.ackTimer.Reset(hubTimeout)
	}
	s.unacked[m.Reply] = outgoing{then: out.then}
	return s.PublishMsg(m)
}

func (s *session) takeAck(arrival *nats.Msg, out outgoing) error {
	delete(s.unacked, arrival.Subject)
	if len(s.unacked) == 0 {
		s.ackTimer.Stop()
	} else {
		s.ackTimer.Reset(hubTimeout)
	}
	var ack struct {
		Error *nats.APIError `json:"error"`
		Seq   uint64         `json:"seq"`
	}
	if err := json.Unmarshal(arrival.Data, &ack); err != nil {
		return task.Errorf(task.Unavailable, "the hub's store is closed")
	}
	if ack.Error != nil && ack.Error.ErrorCode != nats.JSErrCodeStreamWrongLastSequence {
		return task.Errorf(task.Unavailable, "the hub cannot store a message (%s)", ack.Error.Description)
	}
	s.seen.Seq = max(s.seen.Seq, ack.Seq)
	if out.then != nil {
		out.then(ack.Error == nil)
	}
	return nil
}
