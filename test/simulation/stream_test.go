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
}

func (s *stream) copy() *stream {
	if s == nil {
		return nil
	}
	return &stream{s.epoch, slices.Clone(s.messages), s.last}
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

// get returns nil for a message that is gone.
func (s *stream) get(seq uint64) *protocol.Message {
	if m, found := s.next(seq-1, anyMessage); found && m.Seq == seq {
		return &m
	}
	return nil
}

func (s *stream) purgeRecalled(recalls []exchange.Recalled) {
	s.messages = slices.DeleteFunc(s.messages, func(m protocol.Message) bool {
		m.UID = "*"
		return slices.ContainsFunc(recalls, func(r exchange.Recalled) bool { return m.Address == r.Offers() && m.Seq < r.Before })
	})
}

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
	s.purgeRecalled(t.Recalls)
	for _, r := range t.Recalls {
		s.publish(r.Answer(), 0)
	}
	return missing == 0
}
