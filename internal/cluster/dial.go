package cluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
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
)

var (
	errWrongPin = errors.New("wrong certificate")
	errHungUp   = task.Errorf(task.Unavailable, "the connection to the hub was lost")
)

// connection is one TLS connection to the hub. It is never reopened: a message that
// was sent again from a buffer could arrive in another epoch.
type connection struct {
	*nats.Conn
	id  string // this machine's
	ctx context.Context
	end context.CancelCauseFunc
}

// dialer lets a shutdown end a handshake.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(d.ctx, network, address)
	if err == nil {
		context.AfterFunc(d.ctx, func() { conn.Close() })
	}
	return conn, err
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
		nats.SetCustomDialer(dialer{c.ctx}), nats.SkipHostLookup(), nats.Timeout(dialTimeout), nats.NoReconnect(),
		nats.PingInterval(protocol.PingInterval), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(hubTimeout),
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
func (c *connection) request(ctx context.Context, subject string, request, answer any) error {
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	reply, err := c.RequestWithContext(ctx, subject, data)
	if err != nil {
		return noAnswer{err}
	}
	return protocol.ReadReply(reply.Data, answer)
}

// noAnswer leaves it unknown whether a request took effect.
type noAnswer struct{ error }

func isNoAnswer(err error) bool {
	_, is := errors.AsType[noAnswer](err)
	return is
}

func (c *connection) askHub(verb string, request, answer any) error {
	ctx, cancel := context.WithTimeout(c.ctx, hubTimeout)
	defer cancel()
	err := c.request(ctx, protocol.ToHub(c.id, verb), request, answer)
	if isNoAnswer(err) && c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	} else if isNoAnswer(err) {
		return task.Errorf(task.Unavailable, "the hub does not answer (%v)", err)
	}
	return err
}
