package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/cluster/transfer"
	"taskd/internal/task"
)

const (
	tasksAccount  = "taskd"
	systemAccount = "system"
	// serverTimeout bounds what the hub asks of its own server.
	serverTimeout = time.Minute
)

// broker is one run of the embedded server.
type broker struct {
	folder     Folder
	log        *slog.Logger
	host       string
	password   string // of the hub's own connections
	server     *server.Server
	conn       *nats.Conn
	events     *nats.Conn
	js         jetstream.JetStream
	stream     *Stream // nil if the disk was full at the start
	reader     *Reader
	mark       mark
	trees      transfer.Hub
	untidy     signal
	unreadable atomic.Bool // the server has failed to read a message

	ctx     context.Context
	restart context.CancelFunc
	open    chan struct{} // closed when the start is complete
	settled chan struct{} // closed when machines may act
	settle  func()

	// These are taken in this order, and all before mu.
	tidying  sync.Mutex // keeps deletions in their order, and apart from the making of an inbox
	keeping  sync.Mutex // guards the files of variables
	updating sync.Mutex // orders changes of hub.json, and guards stopped
	stopped  bool

	// mu guards the fields below. The state that it points to is never changed.
	mu    sync.Mutex
	state *state
	hub   *exchange.Hub
}

func startBroker(folder Folder, options Options) (*broker, error) {
	b := &broker{
		folder: folder, log: options.Log, password: rand.Text(), hub: exchange.NewHub(), untidy: make(signal, 1),
		open: make(chan struct{}), settled: make(chan struct{}), trees: transfer.Hub{Folder: folder.path("trees")},
	}
	b.ctx, b.restart = context.WithCancel(context.Background())
	b.settle = sync.OnceFunc(func() { close(b.settled) })
	if err := b.start(options); err != nil {
		b.stop()
		return nil, err
	}
	close(b.open)
	return b, nil
}

func (b *broker) start(options Options) (err error) {
	if b.state, err = b.folder.load(); err != nil {
		return err
	}
	full := b.folder.checkRoom()
	if b.state.Identity == "" {
		if full != nil {
			return full
		}
		if b.state.Identity, err = newIdentity(); err != nil {
			return err
		}
	}
	if options.Listen == "" {
		options.Listen, options.Advertise = cmp.Or(b.state.Listen, DefaultListen), cmp.Or(options.Advertise, b.state.Advertise)
	}
	if len(b.state.Boots) == 0 {
		if err := b.folder.clearStore(); err != nil {
			return err
		}
	}
	if full == nil && len(b.state.Boots) > 0 {
		if sound, err := b.folder.hasSoundBlocks(b.state.Epoch); err != nil {
			return err
		} else if !sound {
			return errors.Join(errNewEpoch, b.endEpoch(exchange.History{Epoch: b.state.Epoch}, b.state.Doubt(exchange.Store{Damaged: true})))
		}
	}
	if err := b.startServer(options.Listen, full == nil); err != nil {
		return err
	}
	b.hub.SetMembers(b.state.roster())
	if err := b.subscribe(); err != nil {
		return err
	}
	if full != nil {
		b.log.Error("cannot take tasks for now", "error", full)
		return nil
	}
	history, err := b.openStream()
	if errors.Is(err, errNewEpoch) {
		return err
	} else if err != nil {
		return fmt.Errorf("cannot open the store: %w; to start it afresh, which loses only the tasks that no worker has claimed, remove %s", err, b.folder.Store())
	}
	b.hub.Open(history)
	identity := b.state.Identity
	return b.update(func(s *state) error {
		s.Identity, s.History = identity, history
		s.Listen, s.Advertise = net.JoinHostPort(b.host, strconv.Itoa(b.port())), options.Advertise
		s.Address = cmp.Or(s.Advertise, reachableAt(b.host, b.port()))
		return nil
	})
}

func (b *broker) port() int { return b.server.Addr().(*net.TCPAddr).Port }

func (b *broker) startServer(listen string, withStore bool) error {
	host, port, err := SplitAddress("--listen", listen)
	if err != nil {
		return err
	}
	certificate, err := b.state.certificate()
	if err != nil {
		return err
	}
	b.host = host
	b.server, err = server.NewServer(&server.Options{
		ServerName: "taskd-hub", Host: host, Port: cmp.Or(port, server.RANDOM_PORT), NoSigs: true,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13},
		TLSHandshakeFirst: true, TLSTimeout: strangerTimeout.Seconds(), AuthTimeout: strangerTimeout.Seconds(),
		CustomClientAuthentication: b, AlwaysEnableNonce: true,
		Accounts: []*server.Account{server.NewAccount(tasksAccount), server.NewAccount(systemAccount)}, SystemAccount: systemAccount,
		JetStream: withStore, StoreDir: string(b.folder), JetStreamMaxStore: math.MaxInt64 / 2, SyncAlways: true, DisableJetStreamBanner: true,
		MaxPayload: protocol.MaxMessageBytes, PingInterval: protocol.PingInterval, MaxPingsOut: 2, WriteDeadline: serverTimeout,
	})
	if err != nil {
		return err
	}
	log := &serverLog{log: b.log, storeFailed: b.restart, unreadable: func() { b.unreadable.Store(true); b.restart() }}
	b.server.SetLogger(log, false, false)
	b.server.Start()
	if fatal := log.fatal.Load(); fatal != nil {
		return task.Errorf(task.Unavailable, "cannot serve on %s: %s", listen, *fatal)
	}
	if !b.server.ReadyForConnections(serverTimeout) {
		return task.Errorf(task.Timeout, "the server did not start within %v", serverTimeout)
	}
	if withStore {
		account, err := b.server.LookupAccount(tasksAccount)
		if err != nil {
			return err
		}
		if err := account.EnableJetStream(nil, nil); err != nil {
			return err
		}
	}
	if b.conn, err = b.connect(tasksAccount); err != nil {
		return err
	}
	if b.events, err = b.connect(systemAccount); err != nil {
		return err
	}
	b.js, err = jetstream.New(b.conn, jetstream.WithDefaultTimeout(serverTimeout))
	return err
}

func (b *broker) connect(account string) (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(b.server), nats.UserInfo(account, b.password), nats.NoReconnect(), nats.Timeout(serverTimeout),
		nats.ClosedHandler(func(*nats.Conn) { b.restart() }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			b.log.Error("the hub's own connection", "error", err)
		}))
}

// run returns when ctx ends or the server must start again.
func (b *broker) run(ctx context.Context) {
	var work sync.WaitGroup
	if b.stream != nil {
		work.Go(b.follow)
		work.Go(b.keepTidy)
	}
	defer time.AfterFunc(protocol.SettleTimeout, b.stopWaiting).Stop()
	defer context.AfterFunc(ctx, b.restart)()
	for b.ctx.Err() == nil {
		select {
		case <-b.ctx.Done():
		case <-time.After(roundInterval):
			b.audit()
			if err := b.trees.Tidy(func(id string) bool { return b.snapshot().member(id) != nil }); err != nil {
				b.log.Warn("cannot remove old snapshots", "error", err)
			}
		}
		b.saveLastSeen()
	}
	work.Wait()
	b.stop()
}

func (b *broker) stop() {
	b.restart()
	// A change that has begun ends before the next broker reads the files.
	for _, lock := range []*sync.Mutex{&b.tidying, &b.keeping, &b.updating} {
		lock.Lock()
		defer lock.Unlock()
	}
	b.stopped = true
	b.mark.Close()
	b.conn.Close()
	b.events.Close()
	b.trees.Close()
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
}

func (b *broker) snapshot() *state {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

// update changes the file, and acts on all that has changed in it.
func (b *broker) update(change func(*state) error) error {
	return b.adopt(func() (*state, error) { return b.folder.update(change) })
}

func (b *broker) reload() {
	if err := b.adopt(b.folder.load); err != nil && b.ctx.Err() == nil {
		b.log.Error("cannot read the state", "error", err)
	}
}

func (b *broker) adopt(read func() (*state, error)) error {
	b.updating.Lock()
	defer b.updating.Unlock()
	if b.ctx.Err() != nil {
		return exchange.ErrRestarting
	}
	s, err := read()
	if err != nil {
		return err
	}
	var before *state
	var cutOff []uint64
	b.with(func(h *exchange.Hub) { before, b.state, cutOff = b.state, s, h.SetMembers(s.roster()) })
	for _, connection := range cutOff {
		b.disconnect(connection)
	}
	for id, m := range before.Machines {
		if !m.Revoked && s.member(id) == nil {
			b.log.Info("machine removed", "name", m.Name)
			b.untidy.raise()
		}
	}
	return nil
}
