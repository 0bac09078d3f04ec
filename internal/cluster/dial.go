package cluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	dialTimeout = 5 * time.Second
	// hubTimeout bounds the wait for an answer of a hub that still answers pings.
	hubTimeout = 30 * time.Second
	// While a machine pings more often than the hub would, the hub takes that for a sign of life.
	pingInterval   = protocol.PingInterval - time.Second
	silenceTimeout = 3 * protocol.PingInterval
)

var (
	errWrongPin = errors.New("wrong certificate")
	errHungUp   = task.Errorf(task.Unavailable, "the connection to the hub was lost")
	errClockSet = task.Errorf(task.Unavailable, "this machine has slept, or its clock was set")
)

// connection is one TLS connection to the hub. It is never reopened: a message that
// was sent again from a buffer could arrive in another epoch.
type connection struct {
	*nats.Conn
	id  string // this machine's
	ctx context.Context
	end context.CancelCauseFunc

	received atomic.Int64 // bytes
}

// dialer lets a shutdown end a handshake.
type dialer struct{ *connection }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	w := &watched{Conn: conn, of: d.connection, began: time.Now(), silence: time.AfterFunc(silenceTimeout, func() { d.end(errHungUp) })}
	context.AfterFunc(d.ctx, func() {
		w.silence.Stop()
		conn.Close()
	})
	return w, nil
}

// watched takes any byte for a sign of life. On a slow link, the answer to a ping can be far behind.
type watched struct {
	net.Conn
	began   time.Time
	of      *connection
	silence *time.Timer
}

func (w *watched) Read(buffer []byte) (int, error) {
	n, err := w.Conn.Read(buffer)
	if n > 0 {
		w.silence.Reset(silenceTimeout)
		w.of.received.Add(int64(n))
	}
	// Only a hello tells the hub of this machine's clock.
	if now := time.Now(); (now.Round(0).Sub(w.began.Round(0)) - now.Sub(w.began)).Abs() > task.SkewTolerance/2 {
		w.of.end(errClockSet)
	}
	return n, err
}

// dial connects until ctx ends or end is called.
func dial(ctx context.Context, m *membership, log *slog.Logger) (*connection, error) {
	key, err := nkeys.FromSeed([]byte(m.Seed))
	if err != nil {
		return nil, err
	}
	public, err := key.PublicKey()
	if err != nil {
		return nil, err
	}
	c := &connection{id: protocol.MachineID(public)}
	c.ctx, c.end = context.WithCancelCause(ctx)
	c.Conn, err = nats.Connect("tls://"+m.Address,
		nats.Secure(pinned(m.Pin)), nats.TLSHandshakeFirst(), nats.Nkey(public, key.Sign), nats.CustomInboxPrefix(protocol.Replies(c.id)),
		nats.SetCustomDialer(dialer{c}), nats.SkipHostLookup(), nats.Timeout(dialTimeout), nats.NoReconnect(),
		nats.PingInterval(pingInterval), nats.MaxPingsOutstanding(math.MaxInt32), nats.FlusherTimeout(hubTimeout),
		nats.ClosedHandler(func(*nats.Conn) { c.end(errHungUp) }),
		// A denied publish or a dropped message is told nowhere else.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn("the link to the hub failed", "error", err)
			c.end(err)
		}))
	if err != nil {
		c.end(err)
		return nil, explainDial(m.Address, err)
	}
	context.AfterFunc(c.ctx, c.Close)
	return c, nil
}

func pinned(pin []byte) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // the pin takes the place of an authority
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(protocol.Pin(state.PeerCertificates[0].Raw), pin) {
				return errWrongPin
			}
			return nil
		},
	}
}

func explainDial(address string, err error) error {
	if errors.Is(err, errWrongPin) {
		return task.Errorf(task.Conflict, "the certificate at %s is not the one that is pinned in the token, so nothing was sent; "+
			"another program has that address, or the hub was set up afresh and this machine needs a new token", address)
	}
	if errors.Is(err, nats.ErrNoServers) {
		err = errors.New("connection refused") // which the library words so
	}
	return task.Errorf(task.Unavailable, "cannot reach the hub at %s (%v); see that taskd-hub runs there and that its port is open", address, err)
}

// request fails with an error that is no task.Error if no answer came.
func (c *connection) request(ctx context.Context, subject string, request, answer any) (err error) {
	data, isRaw := request.(protocol.Raw)
	if !isRaw {
		if data, err = json.Marshal(request); err != nil {
			return err
		}
	}
	reply, err := c.gather(ctx, subject, data)
	if err != nil {
		return noAnswer{err}
	}
	return protocol.ReadReply(reply, answer)
}

func (c *connection) gather(ctx context.Context, subject string, request []byte) (reply []byte, err error) {
	pieces, err := c.SubscribeSync(c.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = pieces.Unsubscribe() }()
	for err = c.PublishRequest(subject, pieces.Subject, request); err == nil; {
		var piece *nats.Msg
		if piece, err = pieces.NextMsgWithContext(ctx); err == nil {
			last := piece.Header.Get(protocol.MoreHeader) == ""
			if last && reply == nil {
				return piece.Data, nil
			} else if reply = append(reply, piece.Data...); last {
				break
			}
		}
	}
	return reply, err
}

// noAnswer leaves it unknown whether a request took effect.
type noAnswer struct{ error }

func isNoAnswer(err error) bool {
	_, is := errors.AsType[noAnswer](err)
	return is
}

func (c *connection) askHub(verb string, request, answer any) error {
	return c.askHubUntil(c.ctx, verb, request, answer)
}

func (c *connection) askHubUntil(ctx context.Context, verb string, request, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	err := c.request(ctx, protocol.ToHub(c.id, verb), request, answer)
	if isNoAnswer(err) && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	} else if isNoAnswer(err) {
		return task.Errorf(task.Unavailable, "the hub does not answer (%v)", err)
	}
	return err
}
