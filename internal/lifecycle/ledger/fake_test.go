package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/migrations"
)

const keeperID = "K"

// bench is a ledger on real SQLite, with a keeper that runs nothing. The keeper fails the
// test if it is called inside a write transaction.
type bench struct {
	*Ledger
	t     *testing.T
	store *storage.Store
	other *sql.DB // cannot write while the ledger does

	mu        sync.Mutex // guards the fields below
	connected bool
	claims    int64
	started   []keeper.Key
	ahead     []keeper.Key
	everAhead int
	acked     []keeper.Key
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t}
	h := home.Home{Dir: t.TempDir()}
	b.must(h.Prepare())
	var err error
	b.store, err = storage.Open(h.Database(), migrations.Files)
	b.must(err)
	b.other, err = sql.Open("sqlite", h.Database()+"?_txlock=immediate")
	b.must(err)
	b.Ledger, err = New(Options{Home: h, Store: b.store, Limits: Limits{MaxRunning: 100}, Log: slog.New(slog.DiscardHandler), Committed: func(Commit) {}})
	b.must(err)
	b.Start(keepersOf{b})
	t.Cleanup(func() {
		b.Close()
		b.other.Close()
		b.store.Close()
	})
	return b
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) called(what string, note func()) {
	if tx, err := b.other.BeginTx(context.Background(), nil); err != nil {
		b.t.Errorf("%s was called inside a transaction: %v", what, err)
	} else {
		_ = tx.Rollback()
	}
	b.locked(note)
}

func (b *bench) locked(use func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use()
}

type keepersOf struct{ b *bench }

func (k keepersOf) Connected(string) (connected Keeper) {
	k.b.locked(func() {
		if k.b.connected {
			connected = k
		}
	})
	return connected
}

func (k keepersOf) Spawn() (string, Keeper, error) {
	k.b.called("Spawn", func() { k.b.connected = true })
	return keeperID, k, nil
}

func (k keepersOf) NewClaim(bool) (claim int64) {
	k.b.locked(func() { k.b.claims += 2; claim = k.b.claims })
	return claim
}

func (k keepersOf) Start(key keeper.Key, start keeper.Start) {
	k.b.called("Start", func() {
		if start.AheadUntil == 0 {
			k.b.started = append(k.b.started, key)
		} else {
			k.b.ahead, k.b.everAhead = append(k.b.ahead, key), k.b.everAhead+1
		}
	})
}

func (k keepersOf) Recall(context.Context) error {
	k.b.called("Recall", func() {
		for _, key := range k.b.ahead {
			k.b.Receive(keeperID, keeper.Report{Key: key, Returned: true})
		}
		k.b.ahead = nil
	})
	return nil
}

func (k keepersOf) Ack(key keeper.Key) {
	k.b.called("Ack", func() { k.b.acked = append(k.b.acked, key) })
}

func (k keepersOf) Pause(string, keeper.Key, bool) func(context.Context) error { return nil }
func (k keepersOf) Discard(string, int64)                                      {}
func (k keepersOf) Settled()                                                   {}
func (k keepersOf) Retire()                                                    {}
func (k keepersOf) LateOutputs() int                                           { return 0 }

// submit adds a task to the group g, which runs one at a time.
func (b *bench) submit(d task.Definition, after ...int64) (id int64) {
	b.t.Helper()
	var edges []storage.Edge
	for _, needed := range after {
		edges = append(edges, storage.Edge{Needed: needed})
	}
	d.Group = "g"
	b.must(b.Commit(Change{Priority: d.Priority, Apply: func(s *Step) (err error) {
		r := storage.Record{Definition: d}
		if r.ID, err = s.NewIDs(1); err != nil {
			return err
		}
		id = r.ID
		if err := s.SaveGroup(task.Group{Name: "g", Parallel: 1}); err != nil {
			return err
		}
		return s.Add(&r, func() []storage.Edge { return edges }, []byte("{}"))
	}}))
	return id
}

func (b *bench) get(id int64) storage.Record {
	b.t.Helper()
	b.Flush()
	r, err := b.store.Get(id)
	b.must(err)
	return r
}

func (b *bench) exitOf(id int64, state task.State) keeper.Report {
	r, now := b.get(id), time.Now().UnixNano()
	return keeper.Report{Key: KeyOf(&r), StartedAt: now - int64(time.Millisecond), Exit: &keeper.Exit{State: state, At: now}}
}

// exit reports the end of a short attempt.
func (b *bench) exit(id int64, state task.State) { b.Receive(keeperID, b.exitOf(id, state)) }

// exitIntoClaimsAhead reports an end with a time at which the planner cannot have forgotten it, however slow the machine.
func (b *bench) exitIntoClaimsAhead(id int64) {
	report := b.exitOf(id, task.Succeeded)
	b.must(b.DoAside(func(s *Step) error {
		report.StartedAt, report.Exit.At = s.Now-int64(time.Millisecond), s.Now
		return s.applyReports(map[heldBy]keeper.Report{{keeperID, report.Key}: report})
	}))
}

func (b *bench) expect(id int64, want string) {
	b.t.Helper()
	r := b.get(id)
	if got := fmt.Sprint(r.Phase, " ", r.State, " ", r.Attempt, " ", r.Reason.V.Code); got != want && got != want+" " {
		b.t.Errorf("task %d is %q, want %q", id, got, want)
	}
}

func (b *bench) expectStarted(want ...int64) {
	b.t.Helper()
	b.Flush()
	var got []int64
	b.locked(func() {
		for _, key := range b.started {
			got = append(got, key.Task)
		}
	})
	if !slices.Equal(got, want) {
		b.t.Errorf("started %v, want %v", got, want)
	}
}
