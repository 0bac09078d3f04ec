package lifecycle

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Peers is the way to other machines, for what must be known now. All that must not
// be lost goes through the database instead.
type Peers interface {
	Joined() bool
	// Origin checks a pool, and notes what a worker has to know of a folder here.
	Origin(ctx context.Context, pool string, folder task.Text, env []task.Text) (task.Remote, error)
	// Explain says why an unfinished task for another machine is held up, if it is.
	Explain(*storage.Record) task.Reason
	// Look asks the workers that can be reached about their tasks. It answers by UID.
	Look(context.Context, []*storage.Record) map[string]task.Report
	Signal(context.Context, *storage.Record, syscall.Signal) error
	// Processes has a task's worker look at them. With a grace it first ends those that the task left behind.
	Processes(ctx context.Context, r *storage.Record, grace *task.Duration) (task.Processes, error)
	// Removed lets the workers that can be reached remove these tasks too.
	Removed([]*storage.Record)
}

// AllShared stands for every UID where changes are followed.
const AllShared = "*"

// sharing is the engine's part in a link to other machines.
type sharing struct {
	peers    atomic.Pointer[Peers]
	follower atomic.Pointer[func(uids []string)]

	mu      sync.Mutex // guards the fields below; no other lock is taken under it
	epoch   int64
	offers  int  // that may still be made
	starved bool // a step has made all that it was allowed
}

// SetPeers must be called before any task is submitted for another machine.
func (e *Engine) SetPeers(peers Peers) { e.sharing.peers.Store(&peers) }

func (e *Engine) peers() Peers {
	if peers := e.sharing.peers.Load(); peers != nil {
		return *peers
	}
	return nil
}

// Follow has changed called after every commit, with the UIDs of the shared tasks in it.
// With nil it stops, and no more tasks are offered.
func (e *Engine) Follow(changed func(uids []string)) {
	if changed != nil {
		e.sharing.follower.Store(&changed)
		return
	}
	e.sharing.follower.Store(nil)
	e.AllowOffers(0, 0)
}

func (s *step) tellFollower() {
	if follower := s.engine.sharing.follower.Load(); follower != nil {
		(*follower)(s.shared)
	}
}

// saveRemote stores a task with what it shares.
func (s *step) saveRemote(r *storage.Record) error {
	if err := s.UpdateRemote(r); err != nil {
		return err
	}
	return s.save(r)
}

// WakeRemote has all who wait look again, since a machine has come or gone.
func (e *Engine) WakeRemote() { e.watches.notifyAll() }

// MaxRunning is the present limit on all tasks here.
func (e *Engine) MaxRunning() int { return e.maxRunning().Limit }

// CutOff ends all exchanges with a hub that this machine no longer belongs to. Its own
// tasks that were offered are lost, and guests that have started go on.
func (e *Engine) CutOff() error {
	return e.do(func(s *step) error {
		uids, err := s.Unsettled()
		for i := 0; i < len(uids) && err == nil; i++ {
			err = s.cutOff(uids[i])
		}
		return err
	})
}

func (s *step) cutOff(uid string) error {
	r, err := s.withUID(uid)
	switch {
	case err != nil:
		return err
	case r != nil && r.Offered():
		return s.endOffered(r, task.Lost, task.Reason{Code: task.OwnerWasCutOff}, s.now)
	case r != nil && r.Guest.V.Held:
		return s.dropGuest(uid)
	}
	return s.Settle(uid)
}

// ForgetHub clears what this machine has seen, which would mean nothing to another hub.
func (e *Engine) ForgetHub() error {
	return e.do(func(s *step) error { return s.SaveSeen(task.Position{}) })
}

// withUID returns nil if there is no such task.
func (s *step) withUID(uid string) (*storage.Record, error) {
	records, err := s.WithUIDs([]string{uid})
	return records[uid], err
}
