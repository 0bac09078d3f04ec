package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const maxVersionBytes = 100

func (b *broker) subscribe() error {
	_, requestsErr := b.conn.Subscribe(protocol.ToHub("*", "*"), func(request *nats.Msg) {
		// The server lets a machine use only its own id here.
		parts := strings.Split(request.Subject, ".")
		if id := parts[1]; parts[2] == protocol.RoomVerb {
			b.takeRoom(id, request.Data) // in its order
		} else if strings.HasPrefix(request.Reply, protocol.Replies(id)+".") {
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
		return protocol.Serve(data, func(hello protocol.Hello) (protocol.Welcome, error) { return b.hello(member, hello) })
	case protocol.ReportedVerb:
		b.with(func(h *exchange.Hub) { h.Reported(id) })
		return nil, nil
	case protocol.RosterVerb:
		return b.rosterWithLoad(), nil
	case protocol.AheadVerb:
		return protocol.Serve(data, func(uids []string) (ahead map[string]int, _ error) {
			b.with(func(h *exchange.Hub) { ahead = h.Ahead(id, uids) })
			return ahead, nil
		})
	case protocol.AnotherVerb:
		return protocol.Serve(data, func(of [2]string) (another bool, _ error) {
			b.with(func(h *exchange.Hub) { another = h.Another(id, protocol.Address{Owner: of[0], UID: of[1]}) })
			return another, nil
		})
	case protocol.KeepVerb:
		return protocol.Serve(data, func(list []protocol.Variables) (any, error) { return nil, b.keep(member, list) })
	case protocol.FetchVerb:
		return protocol.Serve(data, func(list []protocol.Variables) ([]protocol.Variables, error) { return b.fetch(member, list) })
	case protocol.TreeVerb:
		return b.trees.Answer(b.ctx, member, data)
	case protocol.LeaveVerb:
		return nil, b.leave(id)
	}
	return nil, task.Errorf(task.Invalid, "the hub does not know the request %.40q", verb)
}

func (b *broker) takeRoom(id string, data []byte) {
	var room protocol.Room
	if member := b.snapshot().member(id); member != nil && member.Role == task.Worker && json.Unmarshal(data, &room) == nil {
		b.with(func(h *exchange.Hub) { h.Room(id, room) })
	}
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
	return member, nil
}

// leave spares the caller's connection, which is still to carry the answer.
func (b *broker) leave(id string) error {
	var connection uint64
	b.with(func(h *exchange.Hub) { connection = h.Connect(id, 0, time.Now()) })
	time.AfterFunc(time.Second, func() { b.disconnect(connection) })
	return b.update(func(s *state) error {
		if m := s.Machines[id]; m != nil {
			m.Revoked = true
		}
		return nil
	})
}

func (b *broker) hello(member *protocol.Member, hello protocol.Hello) (welcome protocol.Welcome, err error) {
	if err := b.checkSeen(member, hello); err != nil {
		return welcome, err
	}
	select {
	case <-b.settled:
	case <-b.ctx.Done():
		return welcome, exchange.ErrRestarting
	}
	if err := b.checkStore(); err != nil {
		return welcome, err
	}
	b.tidying.Lock()
	defer b.tidying.Unlock()
	b.delete(func(h *exchange.Hub) exchange.Tidying { return h.Shed(member.ID) })
	b.with(func(h *exchange.Hub) { welcome, err = h.Welcome(member.ID, hello.Connection, time.Now()) })
	if err != nil {
		return welcome, err
	}
	return welcome, b.stream.MakeInbox(b.ctx, member, hello.Connection)
}

// checkSeen ends the epoch if the stream has lost what a machine saw in it. It believes one of another protocol too.
func (b *broker) checkSeen(member *protocol.Member, hello protocol.Hello) (err error) {
	if b.stream == nil {
		return b.checkStore()
	}
	state, err := b.stream.State(b.ctx)
	if err != nil {
		return cmp.Or(b.checkStore(), exchange.ErrRestarting)
	}
	if state.Lost != nil {
		return cmp.Or(b.endEpoch(exchange.History{Epoch: b.snapshot().Epoch}, "the store is damaged"), exchange.ErrRestarting)
	}
	var ending *exchange.History
	b.with(func(h *exchange.Hub) { ending, err = h.Hello(member.ID, hello, state.Last, time.Now()) })
	if ending != nil {
		return cmp.Or(b.endEpoch(*ending, "the store has lost messages that machine "+member.Name+" saw"), err)
	}
	return cmp.Or(b.noteVersion(member, hello), err)
}

func (b *broker) stopWaiting() {
	b.with(func(h *exchange.Hub) {
		if !h.Settled() && h.Unheard() != nil {
			b.log.Warn("going on without machines that are away", "machines", strings.Join(h.Unheard(), ","))
		}
		h.StopWaiting()
	})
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
