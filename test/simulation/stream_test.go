package simulation_test

import (
	"slices"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
)

// stream stands for JetStream. The contract test holds it to the real one.
type stream struct {
	epoch    int64
	messages []protocol.Message
	last     uint64
	// What the pools' consumers know, by sequence. A restart forgets it.
	out, acked map[uint64]bool
}

func newStream(epoch int64) *stream {
	return &stream{epoch: epoch, out: map[uint64]bool{}, acked: map[uint64]bool{}}
}

// restarted is the stream as the next start of the server finds it.
func (s *stream) restarted() *stream {
	if s == nil {
		return nil
	}
	next := newStream(s.epoch)
	next.messages, next.last = slices.Clone(s.messages), s.last
	return next
}

// publish returns 0 if the condition does not hold.
func (s *stream) publish(p protocol.Publish, now int64) uint64 {
	if p.After != nil && *p.After != s.lastOf(p.Key()) {
		return 0
	}
	s.last++
	p.Seq, p.StoredAt = s.last, now
	s.messages = append(s.messages, p.Message)
	return s.last
}

func (s *stream) lastOf(key protocol.Address) uint64 {
	for i := len(s.messages) - 1; i >= 0; i-- {
		if m := &s.messages[i]; m.UID == key.UID && m.Owner == key.Owner {
			return m.Seq
		}
	}
	return 0
}

func (s *stream) next(after uint64, wanted func(*protocol.Message) bool) (m protocol.Message, found bool) {
	for i := range s.messages {
		if s.messages[i].Seq > after && wanted(&s.messages[i]) {
			return s.messages[i], true
		}
	}
	return m, false
}

func anyMessage(*protocol.Message) bool { return true }

// inbox gives a worker no bodies.
func (s *stream) inbox(machine string, isWorker bool, after uint64) (protocol.Message, bool) {
	if !isWorker {
		return s.next(after, func(m *protocol.Message) bool { return m.Owner == machine })
	}
	m, found := s.next(after, func(m *protocol.Message) bool { return m.Party == machine })
	m.Report = nil
	return m, found
}

// handedOut says up to which message an inbox has nothing left.
func (s *stream) handedOut(machine string, isWorker bool, cursor uint64) uint64 {
	if _, pending := s.inbox(machine, isWorker, cursor); pending {
		return cursor
	}
	return s.last
}

// deliver hands out a pool's oldest offer that is neither out nor acknowledged.
func (s *stream) deliver(pool string) (protocol.Message, bool) {
	m, found := s.next(0, func(m *protocol.Message) bool {
		return m.Kind == protocol.Offer && m.Party == pool && !s.out[m.Seq] && !s.acked[m.Seq]
	})
	if found {
		s.out[m.Seq] = true
	}
	return m, found
}

func (s *stream) pass(p exchange.Pass) {
	if delete(s.out, p.Offer); !p.Again {
		s.acked[p.Offer] = true
	}
}

// expire takes back the offers that are out.
func (s *stream) expire() { clear(s.out) }

// delete reports whether each single message was there.
func (s *stream) delete(t exchange.Tidying) (sound bool) {
	single := slices.Concat(t.Wipe, t.Erase)
	missing := len(single)
	s.messages = slices.DeleteFunc(s.messages, func(m protocol.Message) bool {
		if slices.Contains(single, m.Seq) {
			missing--
			return true
		}
		return m.Seq < t.Floor || slices.ContainsFunc(t.Purge, func(p exchange.Purge) bool { return p.Exchange == m.Key() && m.Seq <= p.Through })
	})
	return missing == 0
}
