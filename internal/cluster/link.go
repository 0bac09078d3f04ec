// Package cluster is a daemon's link to its hub. It brings package exchange the hub's
// messages and the database's changes, and carries out what that decides. Beside that, an
// owner asks a worker here for what must be known now. It does not import the NATS server.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/cluster/transfer"
	"taskd/internal/lifecycle"
	"taskd/internal/reading"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const firstRedialPause = 50 * time.Millisecond

var (
	errRevoked    = task.Errorf(task.Conflict, "this machine was revoked at its hub; run `taskctl leave`, and join again with a new token")
	errNotJoined  = task.Errorf(task.Conflict, "this machine has not joined a hub; run `taskctl join TOKEN` with a token from `taskd-hub invite submitter`")
	errConnecting = task.Errorf(task.Unavailable, "the hub has not answered yet")
)

// Options set up a Link.
type Options struct {
	Home   home.Home
	Engine *lifecycle.Engine
	Reader *reading.Reader
	Log    *slog.Logger
}

// Link keeps one session with the hub going. On a machine that has not joined, it does nothing.
type Link struct {
	Options
	store *storage.Store
	wake  chan struct{} // there is something for the session to look at

	transfers atomic.Pointer[transfer.Owner] // of the session, if there is one
	removed   atomic.Bool                    // the database has removals that the session has yet to read

	recalling atomic.Int32 // the kills that let nothing be offered

	// changing is held through a join or leave, and guards stop. It is taken before mu.
	changing sync.Mutex
	stop     func() // returns once the sessions have ended

	// mu guards the fields below, and is never held for long.
	mu        sync.Mutex
	status    status
	recalls   []recallRequest
	committed bool     // since the session last looked
	changed   []string // the UIDs of tasks that the session has yet to look at
}

// status is the link as others see it. What it points to is never changed.
type status struct {
	exchange.Outlook
	member  membership
	conn    *connection // nil while there is no session
	tried   chan struct{}
	workers map[string]reach // those that are online, by id
}

// Open starts the link if the machine has joined.
func Open(options Options) *Link {
	l := &Link{Options: options, store: options.Engine.Store(), wake: make(chan struct{}, 1), stop: func() {}}
	member, err := loadMembership(l.Home)
	l.start(member)
	if err != nil {
		l.Log.Error("cannot link to the hub", "error", err)
		l.status.Fault = err
	}
	l.Engine.Sharing.SetPeers(l)
	l.Reader.Workers, l.Engine.Trees.Workers = l, l
	return l
}

// Close ends the link. Tasks go on, on both sides.
func (l *Link) Close() {
	l.changing.Lock()
	defer l.changing.Unlock()
	l.stop()
}

func (l *Link) start(member membership) {
	tried := make(chan struct{})
	fresh := status{member: member, Outlook: exchange.Outlook{Fault: errConnecting, Since: time.Now()}, tried: tried}
	if !member.joined() {
		close(tried)
		fresh.Fault = errNotJoined
	}
	l.update(func(s *status) { *s = fresh })
	if !member.joined() {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { l.run(ctx, member, sync.OnceFunc(func() { close(tried) })) })
	l.stop = func() {
		cancel()
		running.Wait()
	}
}

func (l *Link) update(change func(*status)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.status)
}

func (l *Link) now() status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// Joined reports whether this machine is a member of a hub.
func (l *Link) Joined() bool { return l.now().member.Role != "" }

// settled is the status once the first try to connect is over, so that a daemon
// which has just started does not call its hub away.
func (l *Link) settled(ctx context.Context) status {
	select {
	case <-l.now().tried:
	case <-ctx.Done():
	case <-time.After(protocol.SettleTimeout + time.Second):
	}
	return l.now()
}

func (l *Link) run(ctx context.Context, member membership, tried func()) {
	defer tried()
	seen, err := l.store.Seen()
	if err != nil {
		l.noteFault(err)
		return
	}
	for pause := firstRedialPause; ctx.Err() == nil; pause = min(2*pause, protocol.MaxRedialPause) {
		began := time.Now()
		err := l.runSession(ctx, &member, &seen, tried)
		if ctx.Err() != nil {
			l.update(func(s *status) { s.conn, s.workers, s.Fault = nil, nil, errHungUp })
			return
		}
		l.noteFault(err)
		tried()
		if errors.Is(err, errRevoked) && l.Engine.Sharing.CutOff() == nil {
			return
		}
		if time.Since(began) > protocol.MaxRedialPause {
			pause = firstRedialPause
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}

func (l *Link) noteFault(err error) {
	var isNew bool
	l.update(func(s *status) {
		if s.conn != nil {
			s.Since = time.Now()
		}
		isNew = s.Fault == nil || s.Fault.Error() != err.Error()
		s.conn, s.workers, s.Fault = nil, nil, err
	})
	if isNew {
		l.Log.Warn("no link to the hub", "error", err)
		l.Engine.Sharing.WakeRemote()
	}
}

func (l *Link) runSession(ctx context.Context, member *membership, seen *task.Position, tried func()) error {
	c, err := dial(ctx, member, l.Log)
	if err != nil {
		return err
	}
	defer c.end(errHungUp)
	s, err := newSession(l, c, member)
	if err != nil {
		return err
	}
	var d driver
	if member.Role == task.Worker {
		w := newWorker(s)
		defer w.transfers.Close()
		d = w
	} else {
		traces, err := openTraces(l.Home)
		if err != nil {
			return err
		}
		defer traces.Close()
		o := &owner{session: s, traces: traces}
		defer o.startTransfers()()
		d = o
	}
	welcome, err := s.greet(d, *seen)
	if err != nil {
		return err
	}
	l.Engine.Sharing.Follow(l.noteChanged)
	defer l.Engine.Sharing.Follow(nil)
	s.side = d.begin(welcome, *seen)
	defer func() { *seen = s.side.Seen() }()
	l.update(func(status *status) { status.conn, status.Outlook = c, exchange.Outlook{Roster: welcome.Roster} })
	l.Engine.Sharing.WakeRemote()
	tried()
	l.Log.Info("linked to the hub", "address", member.Address, "name", member.Name)
	return s.run(d, welcome.Epoch)
}

// noteChanged is called after each commit.
func (l *Link) noteChanged(uids []string) {
	l.mu.Lock()
	l.changed, l.committed = append(l.changed, uids...), true
	l.mu.Unlock()
	l.raise()
}

func (l *Link) raise() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}
