package survival

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// shortQueue is a long queue of short tasks, each of which notes its id and slot.
type shortQueue struct{ *testkit.Home }

const noteStart = `echo "$n $TASKD_SLOT" >>starts`

func newShortQueue(t *testing.T, slots string) shortQueue {
	q := shortQueue{newHome(t)}
	q.Ctl("group", "set", "g", "--slots", slots)
	q.Ctl("submit", "--group=g", "--name=all", "--each=n=1..4000", "-c", noteStart)
	return q
}

func (q shortQueue) count(condition string) int {
	return query[int](q.T, q.Database()+"?_busy_timeout=60000", "SELECT count(*) FROM tasks WHERE "+condition)
}

func (q shortQueue) journal() string {
	journals, _ := filepath.Glob(filepath.Join(q.Keepers(), "*", "journal"))
	return journals[0]
}

// unstartedClaims returns the tasks that are claimed ahead and not in the keeper's journal.
// It reads a copy, since a daemon that is stopped in the middle of a commit keeps every reader out.
func (q shortQueue) unstartedClaims() []string {
	copied := filepath.Join(q.T.TempDir(), "copy.db")
	write(q.T, copied, read(q.T, q.Database()))
	write(q.T, copied+"-wal", read(q.T, q.Database()+"-wal"))
	claims := query[string](q.T, copied, "SELECT coalesce(group_concat(id, ' '), '') FROM tasks WHERE "+claimedAhead)
	journal := read(q.T, q.journal())
	return slices.DeleteFunc(strings.Fields(claims), func(id string) bool { return strings.Contains(journal, `"task":`+id+",") })
}

const claimedAhead = "keeper != '' AND state = 'queued'"

func (q shortQueue) awaitClaimsAhead() {
	testkit.Eventually(q.T, "tasks are claimed ahead", func() bool { return q.count(claimedAhead) > 0 })
}

// started returns the slot of each task that ran, and fails the test if one ran twice.
func (q shortQueue) started() (order []int64, slots map[int64]string) {
	slots = map[int64]string{}
	for line := range strings.Lines(read(q.T, filepath.Join(q.Work, "starts"))) {
		n, slot, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, _ := strconv.ParseInt(n, 10, 64)
		if slots[id] != "" {
			q.T.Errorf("task %d ran twice", id)
		}
		order, slots[id] = append(order, id), slot
	}
	return order, slots
}

// finish ends the queue, and checks every record against what the tasks noted.
func (q shortQueue) finish() (lost int) {
	q.Ctl("kill", "all", "--state=queued")
	q.Try("wait", "--all")
	_, slots := q.started()
	for _, t := range testkit.JSON[api.Page](q.Home, "list", "--state=succeeded,killed,lost", "--limit=1000000").Tasks {
		switch ran := slots[t.ID] != ""; {
		case t.State == task.Lost:
			lost++
		case t.State == task.Succeeded && (!ran || *t.Slot != slots[t.ID] || t.Attempt != 1), t.Attempt == 0 && ran:
			q.T.Errorf("task %d noted the slot %q, and is %+v", t.ID, slots[t.ID], t)
		}
	}
	return lost
}

func TestClaimsAheadKeepTheOrderOfTheQueue(t *testing.T) {
	testkit.Slow(t)
	q := newShortQueue(t, "only")
	var urgent []int64
	for id := int64(4001); id <= 4005; id++ {
		q.awaitClaimsAhead()
		q.Ctl("submit", "--group=g", "--priority=1", "--env=n="+strconv.FormatInt(id, 10), "-c", noteStart)
		urgent = append(urgent, id)
	}
	q.Ctl("wait", "4005")
	q.finish()
	order, _ := q.started()
	if usual := slices.DeleteFunc(order, func(id int64) bool { return id > 4000 }); !slices.IsSorted(usual) || int(usual[len(usual)-1]) != len(usual) {
		t.Errorf("the tasks started in the order %v", usual)
	}
	for _, id := range urgent {
		overtaking := query[int](t, q.Database(), `SELECT count(*) FROM events WHERE state = 'running' AND
			seq > (SELECT min(seq) FROM events WHERE task_id = ?1) AND seq < (SELECT seq FROM events WHERE task_id = ?1 AND state = 'running') AND task_id <= 4000`, id)
		if overtaking > 0 {
			t.Errorf("%d tasks started between the submit and the start of the urgent task %d", overtaking, id)
		}
	}
	if silent := q.count("state = 'succeeded' AND id NOT IN (SELECT task_id FROM events WHERE state = 'running')"); silent > 0 {
		t.Errorf("%d tasks have no event of their start", silent)
	}
}

func TestClaimsAheadObeyPause(t *testing.T) {
	q := newShortQueue(t, "a,b")
	q.awaitClaimsAhead()
	q.Ctl("group", "pause", "g")
	if n := q.count(claimedAhead); n > 0 {
		t.Errorf("%d tasks of a paused group are still claimed", n)
	}
	q.Ctl("kill", "all", "--state=queued")
	q.Ctl("group", "resume", "g")
	q.finish()
}

func TestClaimsAheadObeyNewSlots(t *testing.T) {
	testkit.Slow(t)
	q := shortQueue{newHome(t)}
	q.Ctl("group", "set", "g", "--slots=a,b")
	// The sleep makes it likely that a change finds tasks that still run.
	q.Ctl("submit", "--group=g", "--name=all", "--each=n=1..6000", "-c", `echo "$n ${TASKD_SLOT-none}" >>starts; sleep 0.005`)
	for _, slots := range []string{"c,d", "", "a,b", "b", "c", "a,c"} {
		q.awaitClaimsAhead()
		if slots == "" {
			q.Ctl("group", "set", "g", "--slots=", "--parallel=2")
		} else {
			q.Ctl("group", "set", "g", "--slots="+slots)
		}
		first := int64(q.count("state != 'queued'")) + 1
		q.Ctl("wait", strconv.FormatInt(first+10, 10))
		_, got := q.started()
		for id, slot := range got {
			if id >= first && !slices.Contains(strings.Split(cmp.Or(slots, "none"), ","), slot) {
				t.Fatalf("task %d started in the slot %s, after the slots had become %q", id, slot, slots)
			}
		}
	}
	q.Ctl("kill", "all")
}

func TestClaimsAheadStopOnceTasksAreLong(t *testing.T) {
	q := shortQueue{newHome(t)}
	q.Ctl("group", "set", "g", "--parallel=1")
	q.Ctl("submit", "--group=g", "--name=all", "--each=n=1..200", "-c", `[ $n != 100 ] || { echo long; exec sleep 600; }`)
	q.Ctl("wait", "100", "--until=long")
	testkit.Eventually(t, "no task is claimed ahead", func() bool { return q.count(claimedAhead) == 0 })
	q.Ctl("kill", "all")
}

func TestAClaimAheadThatHasRunIsNotShownAsQueued(t *testing.T) {
	q := newShortQueue(t, "a,b")
	client := q.Client()
	lastStarted := func() task.Ref {
		q.awaitClaimsAhead()
		lines := strings.Split(read(t, filepath.Join(q.Work, "starts")), "\n")
		return task.Ref(strings.Fields(lines[len(lines)-2])[0])
	}
	for range 10 {
		status, err := client.Status(t.Context(), lastStarted())
		must(t, err)
		output, err := client.Output(t.Context(), lastStarted(), api.OutputQuery{})
		must(t, err)
		if status.State == task.Queued || output.Task.State == task.Queued {
			t.Fatalf("tasks that have started are %s by their status, and %s by their output", status.State, output.Task.State)
		}
	}
	q.finish()
}

func TestClaimsAheadAfterADeath(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const limit = 2
	for name, c := range map[string]struct{ keeperDies, powerFails bool }{
		"of the daemon": {}, "of the keeper": {keeperDies: true}, "of the machine": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			q := newShortQueue(t, "a,b")
			daemon, keeper := q.Info().Pid, q.Keeper()
			var resumeKeeper func()
			testkit.Eventually(t, "they are stopped with claims ahead that have not started", func() bool {
				q.awaitClaimsAhead()
				resumeKeeper = testkit.Suspend(t, keeper)
				resumeDaemon := testkit.Suspend(t, daemon)
				if len(q.unstartedClaims()) > 0 {
					return true
				}
				resumeKeeper()
				resumeDaemon()
				return false
			})
			testkit.Kill(t, daemon)
			if c.keeperDies {
				testkit.Kill(t, keeper)
			}
			unstarted := q.unstartedClaims()
			if len(unstarted) == 0 {
				t.Fatal("no claim is left to check")
			}
			if !c.keeperDies {
				resumeKeeper()
			}
			if c.powerFails {
				write(t, q.journal(), regexp.MustCompile(`"boot":"`).ReplaceAllString(read(t, q.journal()), "${0}earlier"))
			}
			q.Ctl("wait", strconv.Itoa(query[int](t, q.Database(), "SELECT max(id) + 1 FROM tasks WHERE state = 'succeeded' OR keeper != ''")))
			for _, id := range unstarted {
				q.Try("wait", id)
			}
			lost := q.finish()
			if !c.powerFails && lost > limit || !c.keeperDies && lost > 0 {
				t.Errorf("%d tasks are lost", lost)
			}
			want := task.Succeeded
			if c.powerFails {
				want = task.Lost
			}
			for _, id := range unstarted {
				if got := q.Status(id).State; got != want {
					t.Errorf("task %s had not started, and is %s instead of %s", id, got, want)
				}
			}
		})
	}
}
