package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
)

// presence is what this run of the hub knows of a member.
type presence struct {
	connection uint64 // 0 for none
	heard      bool   // it has said what it has seen
	online     bool
	reported   bool
	leftAt     time.Time
}

func (p *presence) hangUp() {
	if p.online {
		p.leftAt = time.Now()
	}
	p.connection, p.online = 0, false
}

// connected gives a member one connection. It ends the one before, so that nothing
// which was stuck in it can arrive after the member has looked at the stream.
func (b *broker) connected(id string, connection uint64) *protocol.Member {
	if b.inUse(id, connection) {
		return nil
	}
	b.mu.Lock()
	member := b.state.member(id)
	if member == nil {
		b.mu.Unlock()
		return nil
	}
	if b.presence[id] == nil {
		b.presence[id] = &presence{}
	}
	b.mu.Unlock()
	var previous uint64
	b.changePresence(id, func(p *presence) {
		previous = p.connection
		p.hangUp()
		p.connection = connection
	})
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

func (b *broker) connectionOf(id string) uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.presence[id]; p != nil {
		return p.connection
	}
	return 0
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
	b.changePresence(protocol.MachineID(gone.Client.User), func(p *presence) {
		if p.connection == gone.Client.ID {
			p.hangUp()
		}
	})
	if b.stream != nil {
		_ = b.stream.DeleteConsumer(b.ctx, protocol.InboxConsumer(gone.Client.ID)) // a guest has none
	}
}

// changePresence tells the submitters if there is news for them.
func (b *broker) changePresence(id string, change func(*presence)) {
	b.mu.Lock()
	p := b.presence[id]
	if p == nil {
		b.mu.Unlock()
		return
	}
	before := *p
	change(p)
	news := p.online != before.online || p.reported != before.reported
	b.mu.Unlock()
	if news {
		b.announce()
	}
}

func (b *broker) cutOff(id, name string) {
	b.mu.Lock()
	p := b.presence[id]
	delete(b.presence, id)
	b.mu.Unlock()
	if p != nil {
		b.disconnect(p.connection)
	}
	if b.purger != nil {
		b.purger.wake()
	}
	b.log.Info("machine removed", "name", name)
	b.announce()
}

func (b *broker) announce() {
	data, _ := json.Marshal(b.roster())
	_ = b.conn.Publish(protocol.RosterChanged, data) // it fails only when the hub stops
}

func (b *broker) roster() protocol.Roster {
	b.mu.Lock()
	defer b.mu.Unlock()
	roster := b.state.roster()
	b.revision++
	roster.Revision = b.revision
	for i := range roster.Members {
		m := &roster.Members[i]
		if p := b.presence[m.ID]; p != nil {
			m.Online, m.Reported, m.Connection, m.LastSeen = p.online, p.reported, p.connection, p.lastSeen(m.LastSeen)
		}
	}
	return roster
}

func (p *presence) lastSeen(saved *time.Time) *time.Time {
	switch {
	case p.online:
		return new(time.Now().UTC())
	case !p.leftAt.IsZero():
		return new(p.leftAt.UTC())
	}
	return saved
}

var errUnchanged = errors.New("nothing to save")

// saveLastSeen goes past update, since it also runs when the broker stops.
func (b *broker) saveLastSeen() {
	roster := b.roster()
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
