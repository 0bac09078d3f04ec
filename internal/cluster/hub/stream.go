package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	// The consumer of a connection whose end the hub has missed goes after this time.
	idleConsumerTimeout = 10 * time.Minute
)

// Stream is the stream of one epoch, with all that the hub does to it.
type Stream struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	epoch  int64
	name   string
}

// OpenStream returns nil if the store has no stream of that epoch.
func OpenStream(ctx context.Context, js jetstream.JetStream, epoch int64) (*Stream, error) {
	stream, err := js.Stream(ctx, protocol.Stream(epoch))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	if err == nil && !stream.CachedInfo().Config.AllowDirect { // protocol 1 made it
		stream, err = js.UpdateStream(ctx, streamConfig(epoch))
	}
	return &Stream{js: js, stream: stream, epoch: epoch, name: protocol.Stream(epoch)}, err
}

func streamConfig(epoch int64) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: protocol.Stream(epoch), Subjects: []string{"t.*.*.*.*"}, Storage: jetstream.FileStorage,
		Retention: jetstream.LimitsPolicy, Discard: jetstream.DiscardNew, MaxConsumers: math.MaxInt32, AllowDirect: true,
	}
}

// CreateStream makes the stream of an epoch, in a store that has none.
func CreateStream(ctx context.Context, js jetstream.JetStream, epoch int64) (*Stream, error) {
	stream, err := js.CreateStream(ctx, streamConfig(epoch))
	return &Stream{js: js, stream: stream, epoch: epoch, name: protocol.Stream(epoch)}, err
}

// StreamState is what the store says of itself.
type StreamState struct {
	Last     uint64    `json:"last_seq"`
	Messages uint64    `json:"messages"`
	Lost     *struct{} `json:"lost"`
}

// State asks the server directly, since the client library leaves out what was lost.
func (s *Stream) State(ctx context.Context) (StreamState, error) {
	var info struct {
		Error *jetstream.APIError `json:"error"`
		State StreamState         `json:"state"`
	}
	reply, err := s.js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.INFO."+s.name, nil)
	if err == nil {
		err = json.Unmarshal(reply.Data, &info)
	}
	if err == nil && info.Error != nil {
		err = info.Error
	}
	return info.State, err
}

// Probe writes a message that means nothing. Once it is stored, so is all that was sent before it.
func (s *Stream) Probe(ctx context.Context) error {
	probe := protocol.Address{Owner: "hub", UID: "probe", Kind: protocol.Done, Party: protocol.Nobody}
	_, err := s.js.PublishMsg(ctx, &nats.Msg{Subject: probe.Subject()})
	return err
}

// Delete carries out the stream's part of a tidying.
func (s *Stream) Delete(ctx context.Context, t exchange.Tidying) error {
	for _, seq := range t.Wipe {
		if err := s.stream.SecureDeleteMsg(ctx, seq); err != nil {
			return err
		}
	}
	for _, r := range t.Recalls {
		if err := s.recall(ctx, r); err != nil {
			return err
		}
	}
	if t.Floor != 0 {
		if err := s.stream.Purge(ctx, jetstream.WithPurgeSequence(t.Floor)); err != nil {
			return err
		}
	}
	for _, seq := range t.Erase {
		if err := s.stream.DeleteMsg(ctx, seq); err != nil {
			return err
		}
	}
	for _, p := range t.Purge {
		if err := s.stream.Purge(ctx, jetstream.WithPurgeSubject(p.Exchange.Exchange()), jetstream.WithPurgeSequence(p.Through+1)); err != nil {
			return err
		}
	}
	return nil
}

// recall answers behind any claim that had met its condition before the purge.
func (s *Stream) recall(ctx context.Context, r exchange.Recalled) error {
	if err := s.stream.Purge(ctx, jetstream.WithPurgeSubject(r.Offers().Subject()), jetstream.WithPurgeSequence(r.Before)); err != nil {
		return err
	}
	answer := r.Answer()
	header, body, err := answer.Encode(s.epoch)
	if err == nil {
		_, err = s.js.PublishMsg(ctx, &nats.Msg{Subject: answer.Subject(), Header: header, Data: body})
	}
	return err
}

// Advise has the server send a worker an offer, or word that it is gone.
func (s *Stream) Advise(a exchange.Advise) error {
	return s.js.Conn().PublishRequest("$JS.API.DIRECT.GET."+s.name, protocol.AdviceTo(a.Worker, a.Connection, a.Last), fmt.Appendf(nil, `{"seq":%d}`, a.Offer))
}

// MakeInbox is the hub's job, since whoever makes a consumer chooses what it
// reads. It is kept in memory: to read a message again is harmless.
func (s *Stream) MakeInbox(ctx context.Context, member *protocol.Member, connection uint64) error {
	inbox := jetstream.ConsumerConfig{
		Name: protocol.InboxConsumer(connection), FilterSubject: "t." + member.ID + ".*.*.*",
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, InactiveThreshold: idleConsumerTimeout,
	}
	if member.Role == task.Worker {
		// It need not be sent its own results again.
		inbox.FilterSubject, inbox.HeadersOnly = "t.*.*.*."+member.ID, true
	}
	_, err := s.stream.CreateConsumer(ctx, inbox)
	return err
}

// Inboxes counts one that has nothing left as being at last, which the stream had reached before.
func (s *Stream) Inboxes(ctx context.Context, last uint64) (exchange.Inboxes, error) {
	inboxes, consumers := exchange.Inboxes{}, s.stream.ListConsumers(ctx)
	for info := range consumers.Info() {
		if connection, isInbox := protocol.InboxConnection(info.Name); isInbox && info.NumPending > 0 {
			inboxes[connection] = info.Delivered.Stream
		} else if isInbox {
			inboxes[connection] = max(info.Delivered.Stream, last)
		}
	}
	return inboxes, consumers.Err()
}

// DeleteInbox is for a connection that has ended.
func (s *Stream) DeleteInbox(ctx context.Context, connection uint64) {
	_ = s.stream.DeleteConsumer(ctx, protocol.InboxConsumer(connection)) // one that was not welcomed has none
}
