package hub

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster/protocol"
)

const readBatch = 1000

// Reader goes through a stream from its start. It pulls by itself, since the client library
// takes a slow server for the stream's end, and the hub would take that for a loss.
type Reader struct {
	stream   *Stream
	consumer string
	arrivals *nats.Subscription
	credit   int // messages that are asked for and have not come
}

// NewReader starts at the first message.
func (s *Stream) NewReader(ctx context.Context) (r *Reader, err error) {
	r = &Reader{stream: s, consumer: "hub-" + rand.Text()}
	config := jetstream.ConsumerConfig{Durable: r.consumer, AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, HeadersOnly: true}
	if _, err = s.stream.CreateConsumer(ctx, config); err == nil {
		r.arrivals, err = s.js.Conn().SubscribeSync(nats.NewInbox())
	}
	return r, err
}

// Read gives each further message without its body, and with the number that follow it.
// Without wait it returns at the end.
func (r *Reader) Read(ctx context.Context, wait bool, each func(m protocol.Message, more uint64)) error {
	for {
		if r.credit == 0 {
			r.credit = readBatch
			request := protocol.PullRequest{Batch: readBatch, NoWait: !wait}
			if err := r.stream.js.Conn().PublishRequest(protocol.Pull(r.stream.name, r.consumer), r.arrivals.Subject, request.Encode()); err != nil {
				return err
			}
		}
		raw, err := r.arrivals.NextMsgWithContext(ctx)
		if err != nil {
			return err
		}
		meta, err := raw.Metadata()
		if err != nil && !wait && protocol.ReadPullEnd(raw.Header) == protocol.NoMore {
			r.credit = 0
			return nil
		} else if err != nil {
			return fmt.Errorf("the server ended a pull (%v)", raw.Header)
		}
		r.credit--
		m, _ := protocol.Decode(raw.Subject, raw.Header, raw.Data)
		m.Seq = meta.Sequence.Stream
		each(m, meta.NumPending)
	}
}

// Close frees what the server keeps for the reader, as the server's end does too.
func (r *Reader) Close(ctx context.Context) {
	_, _ = r.arrivals.Unsubscribe(), r.stream.stream.DeleteConsumer(ctx, r.consumer)
}
