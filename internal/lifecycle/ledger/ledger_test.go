package ledger

import (
	"errors"
	"os"
	"testing"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/storage"
	"taskd/internal/task"
)

var plain task.Definition

func TestAnExitStartsTheNextAndSkipsWhatNeededIt(t *testing.T) {
	b := newBench(t)
	first := b.submit(plain)
	b.expect(first, "claimed running 1")
	dependant := b.submit(plain, first)
	further, next := b.submit(plain, dependant), b.submit(plain)
	b.expect(next, "waiting queued 0")
	report := b.exitOf(first, task.Failed)
	for range 2 { // hearing it again changes nothing
		b.Receive(keeperID, report)
		b.expectStarted(first, next)
	}
	b.expect(first, "ended failed 1")
	b.expect(further, "ended skipped 0 dependency_failed")
	b.locked(func() {
		if len(b.acked) != 2 || b.acked[0] != report.Key {
			t.Errorf("acknowledged %v", b.acked)
		}
	})
}

func TestAFailedAttemptWaitsForItsRetry(t *testing.T) {
	b := newBench(t)
	id := b.submit(task.Definition{Retries: 1})
	report := b.exitOf(id, task.Failed)
	b.must(b.DoAside(func(s *Step) error {
		report.Exit.At = s.Now
		err := s.applyReports(map[heldBy]keeper.Report{{keeperID, report.Key}: report})
		if r, _ := s.Get(id); r.Phase != task.Waiting || r.Due.At != s.Now+1e9 || len(r.Attempts.V) != 1 {
			t.Errorf("got %+v", r)
		}
		return err
	}))
}

func TestClaimsAheadGiveWayToAHigherPriority(t *testing.T) {
	b := newBench(t)
	first, second := b.submit(plain), b.submit(plain)
	b.submit(plain)
	b.exitIntoClaimsAhead(first)
	b.locked(func() {
		if b.everAhead == 0 {
			t.Error("nothing was claimed ahead")
		}
	})
	urgent := b.submit(task.Definition{Priority: 1})
	b.exit(second, task.Succeeded)
	b.expectStarted(first, second, urgent)
}

func TestNothingIsClaimedAheadOfATaskThatMayYetComeFirst(t *testing.T) {
	b := newBench(t)
	first, second := b.submit(plain), b.submit(plain)
	dependant := b.submit(plain, second)
	b.submit(plain)
	b.exitIntoClaimsAhead(first)
	b.locked(func() {
		if b.everAhead > 0 {
			t.Errorf("claimed ahead: %v", b.ahead)
		}
	})
	b.exit(second, task.Succeeded)
	b.expectStarted(first, second, dependant)
}

func TestAnOutputFileKeepsItsIDAndPreventsASecondRun(t *testing.T) {
	b := newBench(t)
	touch := func(id int64) { b.must(os.WriteFile(b.options.Home.Output(id), []byte("ran\n"), 0o600)) }
	first, second, third := b.submit(plain), b.submit(plain), b.submit(plain)
	touch(second)
	for id := range int64(2 * spareLookups) {
		touch(third + 1 + id)
	}
	if id := b.submit(plain, third); id != third+1+2*spareLookups {
		t.Errorf("the new id is %d", id)
	}
	b.exit(first, task.Succeeded)
	b.Flush()
	b.expect(second, "ended lost 0 "+string(task.OutputFileExists))
	b.expectStarted(first, third)
}

func TestAClaimThatItsKeeperLacksRunsOnlyIfItNeverArrived(t *testing.T) {
	for awaited, want := range map[int64]string{2: "claimed running 1", 4: "ended lost 1 " + string(task.RanBeforeRestore)} {
		b := newBench(t)
		id := b.submit(plain)
		b.Greet(keeperID, keepersOf{b}, keeper.Hello{Awaited: keeper.Awaited{awaited}})
		b.expect(id, want)
	}
}

func TestTheTasksOfADeadKeeperAreLostUnlessItsJournalHasTheirExit(t *testing.T) {
	for _, journaled := range []bool{true, false} {
		b := newBench(t)
		id := b.submit(task.Definition{Retries: 3})
		remains, want := keeper.Remains{}, "ended lost 1 keeper_died"
		if report := b.exitOf(id, task.Succeeded); journaled {
			remains.Reports, want = map[keeper.Key]keeper.Report{report.Key: report}, "ended succeeded 1"
		}
		b.KeeperDied(keeperID, remains, nil)
		b.expect(id, want)
		b.expectStarted(id)
	}
}

func TestAChangeThatFailsHalfwayLeavesNothingAndSparesTheOthers(t *testing.T) {
	b := newBench(t)
	broken := errors.New("broken")
	save := func(name string, result error) func(*Step) error {
		return func(s *Step) error {
			s.Then(func() {
				if result != nil {
					t.Error("its effect ran")
				}
			})
			return errors.Join(s.SaveGroup(task.Group{Name: name, Parallel: 1}), result)
		}
	}
	changes := []*Change{{Apply: save("before", nil)}, {Apply: save("bad", broken)}, {Apply: save("after", nil)}}
	b.post(func(in *inbox) {
		for _, c := range changes {
			c.done = make(chan struct{})
		}
		in.changes = append(in.changes, changes...)
	})
	for i, name := range []string{"before", "bad", "after"} {
		<-changes[i].done
		if _, err := b.store.Group(name); (err == nil) != (name != "bad") || (changes[i].err == nil) != (err == nil) {
			t.Errorf("%s: %v, %v", name, changes[i].err, err)
		}
	}
}

func TestOnlyTheChangesInTheTableAreMade(t *testing.T) {
	for _, c := range []struct {
		from, to task.Standing
		legal    bool
	}{
		{task.Standing{Phase: task.ClaimedAhead, State: task.Queued}, task.Standing{Phase: task.Claimed, State: task.Running}, true},
		{task.Standing{Phase: task.Offered, State: task.Paused}, task.Standing{Phase: task.AtWorker, State: task.Paused}, true},
		{task.Standing{Phase: task.Offered, State: task.Queued}, task.Standing{Phase: task.Claimed, State: task.Running}, false},
		{task.Standing{Phase: task.ClaimedAhead, State: task.Queued}, task.Standing{Phase: task.ClaimedAhead, State: task.Paused}, false},
		{task.Standing{Phase: task.Waiting, State: task.Queued}, task.Standing{Phase: task.Ended, State: task.Succeeded}, false},
		{task.Standing{Phase: task.Ended, State: task.Lost}, task.Standing{Phase: task.Waiting, State: task.Queued}, false},
	} {
		r := storage.Record{Phase: c.from.Phase, State: c.from.State}
		if err := change(&r, c.to.Phase, c.to.State); (err == nil) != c.legal || (r.Phase == c.to.Phase && r.State == c.to.State) != c.legal {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
