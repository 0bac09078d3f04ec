package hub

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	// An offer that a worker took and did not claim goes to another after this time.
	offerTimeout = 3 * time.Second
	// The consumer of a connection whose end the hub has missed goes after this time.
	idleConsumerTimeout = 10 * time.Minute
	// probeTimeout is shorter than a machine waits for its welcome.
	probeTimeout = 20 * time.Second
)

// openStream goes on with the epoch if its stream is there and is not known to
// have lost anything. It returns the history with this run in it.
func (b *broker) openStream() (h history, err error) {
	h = b.state.history
	b.stream, err = b.js.Stream(b.ctx, protocol.Stream(h.Epoch))
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return h, err
	}
	if err != nil || len(h.Boots) == 0 || b.stream.CachedInfo().State.LastSeq < h.current().Seq {
		if len(h.Boots) > 0 {
			b.log.Warn("the store was lost or rolled back, so a new epoch begins")
		}
		h = history{Epoch: max(time.Now().UnixNano(), h.Epoch+1)}
		if err := b.replaceStream(h.Epoch); err != nil {
			return h, err
		}
		b.settle() // no machine knows more of this stream than the hub
	}
	h.begin(b.stream.CachedInfo().State.LastSeq)
	b.purger = newPurger()
	return h, nil
}

func (b *broker) replaceStream(epoch int64) (err error) {
	for name := range b.js.StreamNames(b.ctx).Name() {
		if err := b.js.DeleteStream(b.ctx, name); err != nil {
			return err
		}
	}
	b.stream, err = b.js.CreateStream(b.ctx, jetstream.StreamConfig{
		Name: protocol.Stream(epoch), Subjects: []string{"t.*.*.*.*"}, Storage: jetstream.FileStorage,
		Retention: jetstream.LimitsPolicy, Discard: jetstream.DiscardNew, MaxConsumers: math.MaxInt32,
	})
	return err
}

// lastSeq uses a handle of its own, since Info writes to the one that it is called on.
func (b *broker) lastSeq() (uint64, error) {
	stream, err := b.js.Stream(b.ctx, b.stream.CachedInfo().Config.Name)
	if err != nil {
		return 0, err
	}
	return stream.CachedInfo().State.LastSeq, nil
}

// checkStore writes to the stream, because one failed write stops it for good. Only
// a new start of the server mends that.
func (b *broker) checkStore() error {
	if err := b.folder.checkRoom(); err != nil {
		return err
	}
	if b.stream != nil {
		probe := protocol.Address{Owner: "hub", UID: "probe", Kind: protocol.Done, Party: protocol.Nobody}
		ctx, cancel := context.WithTimeout(b.ctx, probeTimeout)
		defer cancel()
		_, err := b.js.PublishMsg(ctx, &nats.Msg{Subject: probe.Subject()})
		if err == nil || b.ctx.Err() != nil {
			return err
		}
		b.log.Error("cannot write to the store", "error", err)
	}
	b.restart()
	return errRestarting
}

// makeConsumers is the hub's job, since whoever makes a consumer chooses what it
// reads. They are kept in memory: to read a message again is harmless.
func (b *broker) makeConsumers(member *protocol.Member, connection uint64) error {
	inbox := jetstream.ConsumerConfig{
		Name: protocol.InboxConsumer(connection), FilterSubject: "t." + member.ID + ".*.*.*",
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, InactiveThreshold: idleConsumerTimeout,
	}
	if member.Role == task.Worker {
		inbox.FilterSubject = "t.*.*.*." + member.ID
	}
	_, err := b.stream.CreateConsumer(b.ctx, inbox)
	for _, pool := range member.AllPools() {
		if err != nil {
			break
		}
		_, err = b.stream.CreateConsumer(b.ctx, jetstream.ConsumerConfig{
			Durable: protocol.PoolConsumer(pool), FilterSubject: "t.*.*." + string(protocol.Offer) + "." + protocol.PoolParty(pool),
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: offerTimeout, MaxAckPending: -1, MaxWaiting: math.MaxInt32, MemoryStorage: true,
		})
	}
	return err
}
