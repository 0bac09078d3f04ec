package exchange

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

func TestHear(t *testing.T) {
	const day, now = int64(24 * time.Hour), int64(1000 * 24 * time.Hour)
	claim := Report{Worker: "W", Report: task.Report{State: task.Running}}
	end := func(worker string, at int64) Report {
		return Report{Worker: worker, Report: task.Report{State: task.Failed, StartedAt: at - 1, EndedAt: at}}
	}
	for name, c := range map[string]struct {
		change func(*Task)
		news   News
		want   string
	}{
		"a claim":                       {nil, News{Reports: []Report{claim}}, "U running"},
		"a claim in a paused group":     {func(t *Task) { t.GroupPaused = true }, News{Reports: []Report{claim}}, "U paused"},
		"a withdrawal":                  {nil, News{Withdrawn: true}, ""},
		"a withdrawal for a kill":       {func(t *Task) { t.KillGrace = new(task.Duration(0)) }, News{Withdrawn: true}, "U killed 0 days ago"},
		"a withdrawal for max_fails":    {func(t *Task) { t.Skipped = &task.Reason{} }, News{Withdrawn: true}, "U skipped 0 days ago"},
		"a withdrawal and a claim":      {nil, News{Withdrawn: true, Reports: []Report{claim}}, "U running"},
		"a second worker's end":         {nil, News{Reports: []Report{claim, end("X", now)}}, "U running"},
		"an end and a loss":             {nil, News{Reports: []Report{end("W", now)}, Lost: &task.Reason{}}, "U running failed 0 days ago"},
		"an end while the owner slept":  {nil, News{Reports: []Report{end("W", now-3*day)}}, "U running failed 3 days ago"},
		"an end from before the submit": {nil, News{Reports: []Report{end("W", now-40*day)}}, "U running failed 0 days ago"},
		"an end in the future":          {nil, News{Reports: []Report{end("W", now+40*day)}}, "U running failed 0 days ago"},
	} {
		offered := Task{UID: "U", State: task.Queued, CreatedAt: now - 5*day}
		if c.change != nil {
			c.change(&offered)
		}
		change := offered.Hear(&c.news, now)
		got := change.UID
		if change.Claimed != nil {
			got += " " + string(change.Claimed.State)
		}
		if change.End != nil {
			got += fmt.Sprintf(" %s %d days ago", change.End.State, (now-change.EndedAt)/day)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// A worker's clock that is behind by less than the task has waited cannot be told by the times alone.
func TestAResultIsMovedByTheClocksOfAllThree(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	ended, hubAhead, workerAhead := now.Add(-time.Hour), 7*time.Hour, -2*time.Hour
	o := NewOwner("O", 1, protocol.Welcome{Now: now.Add(hubAhead).UnixNano()}, task.Position{}, now)
	byWorker := ended.Add(workerAhead).UnixNano()
	o.Read(protocol.Message{
		Address: protocol.Address{UID: "U", Kind: protocol.End, Party: "W"}, StoredAt: ended.Add(hubAhead + time.Minute).UnixNano(),
		Report: &task.Report{State: task.Succeeded, EndedAt: byWorker, SentAt: byWorker + int64(time.Minute)},
	}, now)
	if got := o.Next(now).(Record).News["U"].Reports[0].EndedAt; got != ended.UnixNano() {
		t.Errorf("it ended %v off", time.Duration(got-ended.UnixNano()))
	}
}

func TestExplain(t *testing.T) {
	worker := func(name string, online bool, fault string) protocol.Member {
		return protocol.Member{ID: name, Reported: online, Machine: task.Machine{Name: name, Role: task.Worker, Pools: []string{"gpu"}, Online: online, Fault: fault}}
	}
	linked := Outlook{
		Roster:  protocol.Roster{Members: []protocol.Member{worker("up", true, ""), worker("old", false, "upgrade")}, Revoked: map[string]string{"gone": "gone"}},
		Awaited: Awaited{"orphan": true},
	}
	at := func(worker string) Task { return Task{Remote: task.Remote{Worker: worker, Machine: worker}} }
	for _, c := range []struct {
		outlook Outlook
		task    Task
		want    task.Reason
	}{
		{Outlook{Fault: errors.New("refused")}, at("up"), task.Reason{Code: task.HubIsAway, Detail: "refused"}},
		{linked, at("up"), task.Reason{}},
		{linked, at("old"), task.Reason{Code: task.WorkerIsAway, Machine: "old", Detail: "upgrade"}},
		{linked, at("gone"), task.Reason{Code: task.WorkerWasCutOff, Machine: "gone"}},
		{linked, Task{Remote: task.Remote{Worker: "new", KillGrace: new(task.Duration(0))}}, task.Reason{Code: task.WorkerIsAway, Killing: true}},
		{linked, Task{Pool: "up"}, task.Reason{Code: task.WaitsForWorker, Pool: "up", Count: 1}},
		{linked, Task{Pool: "old"}, task.Reason{Code: task.WaitsForWorker, Pool: "old", Detail: "upgrade"}},
		{linked, Task{Pool: "gpu", UID: "orphan"}, task.Reason{Code: task.WaitsForReports, Machine: "old", Count: 1}},
	} {
		if got := c.outlook.Explain(&c.task); got != c.want {
			t.Errorf("%+v: got %+v, want %+v", c.task, got, c.want)
		}
	}
}

func TestAHistoryKnowsWhatItsStreamLacks(t *testing.T) {
	h := History{Epoch: 5}.Begin(0, "", 10).Begin(20, "", 11)
	for seen, want := range map[task.Position]bool{
		{}:                            false,
		{Epoch: 4, Boot: 1, Seq: 99}:  false,
		{Epoch: 6}:                    true,
		{Epoch: 5, Boot: 10, Seq: 20}: false,
		{Epoch: 5, Boot: 10, Seq: 21}: true, // another message has that number now
		{Epoch: 5, Boot: 11, Seq: 30}: false,
		{Epoch: 5, Boot: 11, Seq: 31}: true,
		{Epoch: 5, Boot: 12}:          true,
	} {
		if got := h.lacks(seen, 30); got != want {
			t.Errorf("%+v: got %t", seen, got)
		}
	}
}
