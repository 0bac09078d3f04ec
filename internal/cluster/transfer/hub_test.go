package transfer

import (
	"context"
	"os"
	"testing"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAWorkerGetsOnlyTheSnapshotsOfItsPoolsTasks(t *testing.T) {
	hub := &Hub{Folder: t.TempDir()}
	as := func(role task.Role, id string, pools ...string) Ask {
		member := &protocol.Member{ID: id, Machine: task.Machine{Name: id, Role: role, Pools: pools}}
		return func(ctx context.Context, raw protocol.Raw) (protocol.Raw, error) { return hub.Answer(ctx, member, raw) }
	}
	laptop := &Owner{OwnerOptions: OwnerOptions{Store: snapshot.Store(t.TempDir()), Hub: as(task.Submitter, "laptop")}}
	defer must(laptop.Store.Hold()).Close()
	batch := laptop.Store.Batch()
	id := must(batch.AddSnapshot([]snapshot.Entry{{Path: "a", Size: 1, Hash: must(batch.AddBytes([]byte("a")))}})).String()
	if err := batch.Commit(); err != nil {
		t.Fatal(err)
	}
	untold := func(_, _ int64) {}
	must(laptop.send(t.Context(), need{id, "gpu"}, &task.Snapshot{ID: id}, untold))
	expect := func(who string, ask Ask, owner string, gets bool) {
		t.Helper()
		if err := fetch(t.Context(), ask, snapshot.Store(t.TempDir()), owner, id, hubLane, untold); (err == nil) != gets {
			t.Errorf("%s: %v", who, err)
		}
	}
	box := as(task.Worker, "box", "gpu")
	expect("a worker of the pool", box, "laptop", true)
	expect("a worker of another pool", as(task.Worker, "other", "cpu"), "laptop", false)
	expect("another submitter", as(task.Submitter, "desk"), "laptop", false)
	expect("in another submitter's name", box, "desk", false)
	var at progress
	if err := as(task.Submitter, "desk").into(t.Context(), request{Op: opPut, ID: id, For: need{id, "gpu"}}.encode(), &at); err != nil || at.Wants == nil {
		t.Errorf("another submitter need not send the same snapshot: %v", err)
	}
	expect("of a submitter that has only named it", box, "desk", false)
	must(laptop.Hub(t.Context(), request{Op: opNeed, Needs: []need{{id, "gpu"}}}.encode()))
	expect("while it is needed", box, "laptop", true)
	must(laptop.Hub(t.Context(), request{Op: opNeed}.encode()))
	expect("once no task has it", box, "laptop", false)
	if err := hub.Tidy(func(string) bool { return false }); err != nil || len(must(os.ReadDir(hub.Folder))) > 0 {
		t.Errorf("the stores of revoked machines stay: %v", err)
	}
}
