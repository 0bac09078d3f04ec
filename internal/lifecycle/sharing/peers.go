// Package sharing keeps the tasks that this machine shares with others: its own that run
// elsewhere, and theirs that run here. It stores what package exchange decides.
package sharing

import (
	"context"
	"sync/atomic"
	"syscall"

	"taskd/internal/cluster/exchange"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Peers is the way to other machines, for what must be known now. All that must not
// be lost goes through the database instead.
type Peers interface {
	Joined() bool
	// Origin checks a pool, and notes what a worker has to know of a folder here.
	Origin(ctx context.Context, d *task.Definition, env []task.Text) (task.Remote, error)
	// Explain says why an unfinished task for another machine is held up, if it is.
	Explain(*storage.Record) task.Reason
	// Look asks the workers that can be reached about their tasks. It answers by UID.
	Look(context.Context, []*storage.Record) map[string]task.Report
	// Ahead asks the hub how many tasks start before each offer. It answers by UID.
	Ahead(ctx context.Context, uids []string) map[string]int
	Signal(context.Context, *storage.Record, syscall.Signal) error
	// Processes has a task's worker look at them. With a grace it first ends those that the task left behind.
	Processes(ctx context.Context, r *storage.Record, grace *task.Duration) (task.Processes, error)
	// Recall withdraws many offers at once, and lets none be made until resume is called.
	Recall(ids []int64) (resume func())
	// Removed follows a commit that has stored a removal for a worker.
	Removed()
}

// AllShared stands for every UID where changes are followed.
const AllShared = "*"

// Sharing is the tasks' part in a link to other machines.
type Sharing struct {
	Store  *storage.Store
	Ledger *ledger.Ledger
	// Describe words a reason for people.
	Describe func(task.Reason) string
	// WakeRemote has all who wait look again, since a machine has come or gone.
	WakeRemote func()

	link     atomic.Pointer[Peers]
	follower atomic.Pointer[func(uids []string)]
}

// SetPeers must be called before any task is submitted for another machine.
func (sh *Sharing) SetPeers(peers Peers) { sh.link.Store(&peers) }

func (sh *Sharing) peers() Peers {
	if peers := sh.link.Load(); peers != nil {
		return *peers
	}
	return nil
}

// Follow has changed called after every commit, with the UIDs of the shared tasks in it.
// With nil it stops, and no more tasks are offered.
func (sh *Sharing) Follow(changed func(uids []string)) {
	if changed != nil {
		sh.follower.Store(&changed)
		return
	}
	sh.follower.Store(nil)
	sh.AllowOffers(0, 0)
}

// Committed tells the follower of a commit.
func (sh *Sharing) Committed(uids []string) {
	if follower := sh.follower.Load(); follower != nil {
		(*follower)(uids)
	}
}

// AllowOffers lets so many more tasks be offered in an epoch of the hub.
func (sh *Sharing) AllowOffers(epoch int64, count int) { sh.Ledger.AllowOffers(epoch, count) }

// MaxRunning is the present limit on all tasks here.
func (sh *Sharing) MaxRunning() int { return sh.Ledger.MaxRunning().Limit }

// CutOff ends all exchanges with a hub that this machine no longer belongs to. Its own
// tasks that were offered are lost, and guests that have started go on.
func (sh *Sharing) CutOff() error {
	return sh.Ledger.Do(func(s *ledger.Step) error {
		uids, err := s.Unsettled()
		var guests exchange.Admit
		for i := 0; i < len(uids) && err == nil; i++ {
			var r *storage.Record
			if r, err = withUID(s, uids[i]); r != nil && r.Offered() {
				err = hear(s, r, exchange.CutOff())
			} else {
				guests.CutOff(uids[i], r != nil && r.Guest.V.Held)
			}
		}
		if err != nil {
			return err
		}
		return admit(s, guests)
	})
}

// ForgetHub clears what this machine has seen, which would mean nothing to another hub.
func (sh *Sharing) ForgetHub() error {
	return sh.Ledger.Do(func(s *ledger.Step) error { return s.SaveSeen(task.Position{}) })
}

// withUID returns nil if there is no such task.
func withUID(s *ledger.Step, uid string) (*storage.Record, error) {
	records, err := s.WithUIDs([]string{uid})
	return records[uid], err
}
