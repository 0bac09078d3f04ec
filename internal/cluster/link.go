// Package cluster is a daemon's link to its hub. A submitter offers tasks over it and
// records what became of them; a worker claims them and answers for their output.
// The database holds the truth on both sides: each session compares it with what the
// hub's stream holds, and sends what is missing. It does not import the NATS server.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/reading"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/version"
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

	// changing is held through a join or leave, and guards stop. It is taken before mu.
	changing sync.Mutex
	stop     func() // returns once the sessions have ended

	// mu guards the fields below, and is never held for long.
	mu      sync.Mutex
	status  status
	commits int64    // counted while a session lasts
	changed []string // the UIDs of tasks that the session has yet to look at
}

// status is the link as others see it. What it points to is never changed.
type status struct {
	member  membership
	conn    *connection // nil while there is no session
	fault   error       // why there is none
	since   time.Time   // and since when
	tried   chan struct{}
	roster  protocol.Roster
	workers map[string]reach  // those that are online, by id
	awaited map[string]string // by UID: the pool of a task that the hub has lost, and that no worker has reported
}

// Open starts the link if the machine has joined.
func Open(options Options) *Link {
	l := &Link{Options: options, store: options.Engine.Store(), wake: make(chan struct{}, 1), stop: func() {}}
	member, err := loadMembership(l.Home)
	l.start(member)
	if err != nil {
		l.Log.Error("cannot link to the hub", "error", err)
		l.status.fault = err
	}
	l.Engine.Sharing.SetPeers(l)
	l.Reader.Workers = l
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
	fresh := status{member: member, fault: errConnecting, since: time.Now(), tried: tried}
	if !member.joined() {
		close(tried)
		fresh.fault = errNotJoined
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
			l.update(func(s *status) { s.conn, s.workers = nil, nil })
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
			s.since = time.Now()
		}
		isNew = s.fault == nil || s.fault.Error() != err.Error()
		s.conn, s.workers, s.fault = nil, nil, err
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
	s, err := newSession(c, seen)
	if err != nil {
		return err
	}
	var part side = newOwner(l, s, member)
	if member.Role == task.Worker {
		part = newWorker(l, s, member)
	}
	if err := s.greet(protocol.Hello{Version: version.String(), Cores: runtime.NumCPU()}, part); err != nil {
		return err
	}
	l.update(func(status *status) { status.conn, status.fault, status.roster = c, nil, protocol.Roster{} })
	l.Engine.Sharing.Follow(l.noteChanged)
	defer l.Engine.Sharing.Follow(nil)
	if err := part.readRoster(s.welcome.Roster); err != nil {
		return err
	}
	tried()
	l.Log.Info("linked to the hub", "address", member.Address, "name", member.Name)
	if err := s.replay(part); err != nil {
		return err
	}
	for all := true; ; all = false {
		uids, err := l.takeChanged(all)
		if err != nil {
			return err
		}
		due, err := part.act(uids)
		if err != nil {
			return err
		}
		if err := s.await(part, l.wake, due); err != nil {
			return err
		}
	}
}

// noteChanged is called after each commit.
func (l *Link) noteChanged(uids []string) {
	l.mu.Lock()
	l.changed, l.commits = append(l.changed, uids...), l.commits+1
	l.mu.Unlock()
	l.raise()
}

func (l *Link) commitCount() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.commits
}

func (l *Link) raise() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Link) takeChanged(all bool) ([]string, error) {
	l.mu.Lock()
	uids := l.changed
	l.changed = nil
	l.mu.Unlock()
	if all || slices.Contains(uids, sharing.AllShared) {
		return l.store.Unsettled()
	}
	return uids, nil
}

// agenda holds the UIDs that are to be looked at, each once and in order.
type agenda struct {
	order  []string
	listed map[string]bool
}

func (a *agenda) add(uids ...string) {
	for _, uid := range uids {
		if a.listed == nil {
			a.listed = map[string]bool{}
		}
		if !a.listed[uid] {
			a.listed[uid], a.order = true, append(a.order, uid)
		}
	}
}

// work empties the agenda. The record is nil where this machine has no such task.
func (a *agenda) work(store *storage.Store, visit func(uid string, r *storage.Record) error) error {
	order := a.order
	*a = agenda{}
	for uids := range slices.Chunk(order, storage.ChunkSize) {
		records, err := store.WithUIDs(uids)
		for i := 0; i < len(uids) && err == nil; i++ {
			err = visit(uids[i], records[uids[i]])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
