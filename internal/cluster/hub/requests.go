package hub

import (
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const maxVersionBytes = 100

func (b *broker) subscribe() error {
	_, requestsErr := b.conn.Subscribe(protocol.ToHub("*", "*"), func(request *nats.Msg) {
		// The server lets a machine use only its own id here.
		parts := strings.Split(request.Subject, ".")
		if id := parts[1]; strings.HasPrefix(request.Reply, protocol.Replies(id)+".") {
			go func() { _ = request.Respond(protocol.Reply(b.answer(id, parts[2], request.Data))) }()
		}
	})
	_, eventsErr := b.events.Subscribe("$SYS.ACCOUNT."+tasksAccount+".DISCONNECT", func(event *nats.Msg) {
		select {
		case <-b.open:
			b.disconnected(event)
		case <-b.ctx.Done():
		}
	})
	return errors.Join(requestsErr, eventsErr, b.conn.Flush(), b.events.Flush())
}

func (b *broker) answer(id, verb string, data []byte) (any, error) {
	if verb == protocol.JoinVerb {
		return protocol.Serve(data, func(request protocol.Join) (*protocol.Member, error) { return b.join(id, request) })
	}
	s := b.snapshot()
	member := s.member(id)
	switch {
	case member == nil && verb == protocol.LeaveVerb:
		return nil, nil
	case member == nil && verb == protocol.RevokedVerb && s.Machines[id] != nil:
		return true, nil
	case member == nil:
		return nil, task.Errorf(task.NotFound, "the hub does not know this machine; join again with a new token")
	}
	switch verb {
	case protocol.RevokedVerb:
		return protocol.Serve(data, func(connection uint64) (bool, error) {
			if b.connectionOf(id) != connection {
				return false, task.Errorf(task.Conflict, "another daemon is connected with the key of %s; if this home is a copy, delete its machine.json and join with a new token", member.Name)
			}
			return false, nil
		})
	case protocol.HelloVerb:
		return protocol.Serve(data, func(hello protocol.Hello) (*protocol.Welcome, error) { return b.hello(member, hello) })
	case protocol.ReportedVerb:
		b.changePresence(id, func(p *presence) { p.reported = true })
		return nil, nil
	case protocol.RosterVerb:
		return b.rosterWithLoad(), nil
	case protocol.LeaveVerb:
		return nil, b.leave(id)
	}
	return nil, task.Errorf(task.Invalid, "the hub does not know the request %.40q; upgrade taskd-hub", verb)
}

func (b *broker) join(id string, request protocol.Join) (*protocol.Member, error) {
	if err := b.folder.checkRoom(); err != nil {
		return nil, err
	}
	if err := b.update(func(s *state) error { return s.admit(id, request) }); err != nil {
		return nil, err
	}
	member := b.snapshot().member(id)
	if member == nil {
		return nil, task.Errorf(task.Conflict, "this machine was revoked as it joined")
	}
	b.log.Info("machine joined", "name", member.Name, "role", member.Role)
	b.announce()
	return member, nil
}

// leave spares the caller's connection, which is still to carry the answer.
func (b *broker) leave(id string) error {
	var connection uint64
	b.changePresence(id, func(p *presence) { connection, p.connection = p.connection, 0 })
	time.AfterFunc(time.Second, func() { b.disconnect(connection) })
	return b.update(func(s *state) error {
		if m := s.Machines[id]; m != nil {
			m.Revoked = true
		}
		return nil
	})
}

func (b *broker) hello(member *protocol.Member, hello protocol.Hello) (*protocol.Welcome, error) {
	if err := b.checkSeen(member, hello.Seen); err != nil {
		return nil, err
	}
	b.noteHeard(member.ID)
	select {
	case <-b.settled:
	case <-b.ctx.Done():
	}
	if b.ctx.Err() != nil {
		return nil, errRestarting
	}
	if err := errors.Join(b.checkStore(), b.noteVersion(member, hello)); err != nil {
		return nil, err
	}
	current := false
	b.changePresence(member.ID, func(p *presence) {
		current = p.connection == hello.Connection
		p.online = p.online || current
	})
	s := b.snapshot()
	if !current || len(s.Boots) == 0 {
		return nil, errRestarting
	}
	// The roster is older than the inbox, so all that a worker had reported is in it.
	welcome := &protocol.Welcome{Epoch: s.Epoch, Boot: s.current().ID, Roster: b.roster()}
	return welcome, b.makeConsumers(member, hello.Connection)
}

// checkSeen ends the epoch if the stream has lost what a machine saw in it.
func (b *broker) checkSeen(member *protocol.Member, seen task.Position) error {
	if b.stream == nil {
		return b.checkStore()
	}
	last, err := b.lastSeq()
	if err != nil {
		return errors.Join(b.checkStore(), errRestarting)
	}
	if !b.snapshot().lacks(seen, last) {
		return nil
	}
	b.log.Warn("the store has lost messages that a machine saw, so a new epoch begins", "machine", member.Name)
	err = b.update(func(s *state) error {
		s.history = history{Epoch: max(s.Epoch, seen.Epoch)}
		b.restart()
		return nil
	})
	if err != nil {
		return err
	}
	return errRestarting
}

// noteHeard ends the wait after a start as soon as no member is missing.
func (b *broker) noteHeard(id string) {
	b.changePresence(id, func(p *presence) { p.heard = true })
	if len(b.unheard()) == 0 {
		b.settle()
	}
}

func (b *broker) unheard() (names []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, m := range b.state.Machines {
		if p := b.presence[id]; !m.Revoked && (p == nil || !p.heard) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (b *broker) stopWaiting() {
	select {
	case <-b.settled:
	default:
		if names := b.unheard(); names != nil {
			b.log.Warn("going on without machines that are away", "machines", strings.Join(names, ","))
		}
		b.settle()
	}
}

func (b *broker) noteVersion(member *protocol.Member, hello protocol.Hello) error {
	version := hello.Version[:min(len(hello.Version), maxVersionBytes)]
	if member.Version == version && member.Cores == hello.Cores {
		return nil
	}
	return b.update(func(s *state) error {
		if m := s.Machines[member.ID]; m != nil {
			m.Version, m.Cores, m.LastSeen = version, hello.Cores, new(time.Now().UTC())
		}
		return nil
	})
}

func (b *broker) rosterWithLoad() protocol.Roster {
	roster := b.roster()
	if b.purger != nil {
		load := b.purger.load()
		for i := range roster.Members {
			roster.Members[i].Running = load[roster.Members[i].ID]
		}
	}
	return roster
}
