package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
)

// with is the only way to the Hub once the broker has started. It passes on what has changed in it.
func (b *broker) with(use func(*exchange.Hub)) {
	b.mu.Lock()
	use(b.hub)
	roster, due := b.hub.Announcement(time.Now())
	advice := b.hub.Advise(time.Now())
	if b.hub.Settled() {
		b.settle()
	}
	b.mu.Unlock()
	for _, a := range advice {
		_ = b.stream.Advise(a) // it fails only when the hub stops
		b.untidy.raise()
	}
	if due {
		data, _ := json.Marshal(roster)
		_ = b.conn.Publish(protocol.RosterChanged, data) // it fails only when the hub stops
	}
}

// connected returns nil unless the connection is now a member's one.
func (b *broker) connected(id string, connection uint64) (member *protocol.Member) {
	if b.inUse(id, connection) {
		return nil
	}
	var previous uint64
	b.with(func(h *exchange.Hub) { member, previous = b.state.member(id), h.Connect(id, connection, time.Now()) })
	b.disconnect(previous)
	return member
}

// pingTimeout is what a machine whose link went silent loses when it connects again.
const pingTimeout = time.Second

// inUse tells a copy of a machine's home from the machine's own next connection. If
// the two took turns, each would call the other's tasks lost.
func (b *broker) inUse(id string, newcomer uint64) bool {
	if b.connectionOf(id) == 0 {
		return false
	}
	answers, err := b.conn.SubscribeSync(protocol.ToHub(id, fmt.Sprint("pong", newcomer)))
	if err != nil {
		return false
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err = b.conn.PublishRequest(protocol.Ping(id), answers.Subject, nil); err == nil {
		_, err = answers.NextMsg(pingTimeout)
	}
	return err == nil
}

func (b *broker) connectionOf(id string) (connection uint64) {
	b.with(func(h *exchange.Hub) { connection = h.Connection(id) })
	return connection
}

func (b *broker) disconnect(connection uint64) {
	if connection != 0 {
		_ = b.server.DisconnectClientByID(connection) // it may have gone
	}
}

func (b *broker) disconnected(event *nats.Msg) {
	var gone server.DisconnectEventMsg
	if json.Unmarshal(event.Data, &gone) != nil {
		return
	}
	b.with(func(h *exchange.Hub) { h.Disconnect(protocol.MachineID(gone.Client.User), gone.Client.ID, time.Now()) })
	if b.stream != nil {
		b.stream.DeleteInbox(b.ctx, gone.Client.ID)
	}
}

func (b *broker) rosterWithLoad() (roster protocol.Roster) {
	b.with(func(h *exchange.Hub) {
		load := h.Load()
		roster = h.Roster(time.Now())
		for i := range roster.Members {
			roster.Members[i].Running = load[roster.Members[i].ID]
		}
	})
	return roster
}

var errUnchanged = errors.New("nothing to save")

// saveLastSeen goes past update, since it also runs when the broker stops.
func (b *broker) saveLastSeen() {
	roster := b.rosterWithLoad()
	_, _ = b.folder.update(func(s *state) error { // the times are only shown
		err := errUnchanged
		for _, member := range roster.Members {
			if m := s.Machines[member.ID]; m != nil && member.LastSeen != nil && (m.LastSeen == nil || member.LastSeen.After(*m.LastSeen)) {
				m.LastSeen, err = member.LastSeen, nil
			}
		}
		return err
	})
}
