package storage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"

	"taskd/internal/storage/output"
	"taskd/internal/task"
	"taskd/migrations"
)

func TestGetAgreesWithTheTable(t *testing.T) {
	store, err := Open(filepath.Join(t.TempDir(), "db"), migrations.Files)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const tasks = 3
	withoutQuery := 0
	compare := func(q queries) {
		t.Helper()
		for id := int64(1); id <= tasks; id++ {
			unseen := q
			unseen.keep = func(*Record, *stored) {}
			want, exists, err := unseen.record(`WHERE id = ?`, id)
			must(err)
			got, err := q.Get(id)
			if exists != (err == nil) || !reflect.DeepEqual(got, want) {
				t.Fatalf("Get gave %+v and %v, and the table has %+v", got, err, want)
			}
			byUID, err := q.WithUIDs([]string{want.UID})
			if got := byUID[want.UID]; err != nil || (got == nil) != (want.UID == "") || got != nil && !reflect.DeepEqual(*got, want) {
				t.Fatalf("WithUIDs gave %+v and %v, and the table has %+v", got, err, want)
			}
			if q.known(id) != nil {
				withoutQuery++
			}
			for i := range got.Attempts.V {
				got.Attempts.V[i].Number, got.Output.V.Gaps[0].Resume = -1, -1 // a caller's own affair
			}
		}
	}
	changes := []func(*Tx, *Record) error{
		func(tx *Tx, r *Record) error { r.Keeper, r.Claim = "k", r.Claim+1; return tx.Update(r) },
		func(tx *Tx, r *Record) error {
			r.UID, r.Unsettled, r.Guest.V.Before = fmt.Sprint(r.ID, "-", r.Claim), true, r.Guest.V.Before+1
			return tx.Update(r)
		},
		func(tx *Tx, r *Record) error { return tx.Settle(r.UID) },
		func(tx *Tx, r *Record) error { r.Blockers++; r.Environment++; return tx.Update(r) },
		func(tx *Tx, r *Record) error { r.Keeper, r.State = "k", task.Running; return tx.Update(r) },
		func(tx *Tx, r *Record) error {
			r.Keeper, r.State, r.EndedAt, r.Attempt = "", task.Failed, 1, r.Attempt+1
			r.Attempts.V, r.Output.V.Gaps = append(r.Attempts.V, task.Attempt{Number: r.Attempt}), []output.Gap{{Resume: 1}}
			return tx.Update(r)
		},
		func(tx *Tx, r *Record) error { r.Priority++; return tx.Requeue(r) },
		func(tx *Tx, r *Record) error {
			return errors.Join(tx.MarkRetried(r, tasks+1), tx.Delete([]int64{r.ID + 1}))
		},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		tx, err := store.Begin(0)
		must(err)
		for range random.IntN(3) {
			id := 1 + random.Int64N(tasks)
			r, err := tx.Get(id)
			if task.NotFound.Is(err) {
				must(tx.Insert(&Record{ID: id, State: task.Queued, ExitCode: new(1)}))
			} else {
				must(changes[random.IntN(len(changes))](tx, &r))
			}
			compare(tx.queries)
			compare(store.queries)
		}
		if random.IntN(4) == 0 {
			tx.Rollback()
		} else {
			must(tx.Commit())
		}
		compare(store.queries)
	}
	if withoutQuery == 0 {
		t.Error("no row was ever known without a query")
	}
}
