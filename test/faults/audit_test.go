package faults

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// auditor compares three accounts: the plan, the ledger and taskd's records.
type auditor struct {
	*testkit.Home
	client  *api.Client
	ledger  ledger
	records map[*job]task.Task
	mayLose bool
	bytes   int
}

// awaitAll gives up only when no task has ended for a long time, since a long run leaves a long queue.
func awaitAll(h *testkit.Home) {
	const unfinished = "--state=queued,running,paused"
	for before := int64(-1); ; {
		left := testkit.JSON[api.Page](h, "list", "--hooks", unfinished)
		switch left.Total {
		case 0:
			return
		case before:
			h.T.Fatalf("tasks never ended:\n%s", h.Ctl("list", "--hooks", unfinished))
		}
		before = -1
		if len(left.Tasks) > 0 && h.Try("wait", string(task.RefTo(left.Tasks[0].ID)), "--timeout", testkit.Timeout.String()).Code == task.ExitStillRunning {
			before = left.Total
		}
	}
}

func audit(h *testkit.Home, jobs []*job, mayLose bool) {
	awaitAll(h)
	a := &auditor{Home: h, client: h.Client(), ledger: readLedger(h), records: map[*job]task.Task{}, mayLose: mayLose}
	a.matchRecords(jobs)
	states, starts := map[task.State]int{}, 0
	for _, j := range jobs {
		if record, stored := a.records[j]; stored {
			states[record.State]++
			starts += len(a.ledger.starts(j))
			a.checkJob(j, record)
		}
	}
	a.checkGroupLimit(jobs, narrow)
	a.checkGroupLimit(jobs, quick)
	if left := taskProcesses(h); left != nil {
		h.T.Errorf("every task has ended, but these processes live: %q", left)
	}
	if integrity, err := a.client.Integrity(h.T.Context()); err != nil || integrity.Fault != nil {
		h.T.Errorf("the database is not sound: %v, %v", integrity.Fault, err)
	}
	h.T.Logf("%d tasks %v; %d starts and %d bytes of output checked", len(a.records), states, starts, a.bytes)
}

func (a *auditor) fault(j *job, format string, args ...any) {
	a.T.Helper()
	a.T.Errorf("job %s (task %d): %s", j.name, a.records[j].ID, fmt.Sprintf(format, args...))
}

func (a *auditor) matchRecords(jobs []*job) {
	byCommand := map[string][]task.Task{}
	for _, record := range testkit.JSON[api.Page](a.Home, "list", "--limit=1000000").Tasks {
		byCommand[record.Argv[2]] = append(byCommand[record.Argv[2]], record)
	}
	for _, j := range jobs {
		records := byCommand[j.command()]
		if len(records) > 0 {
			a.records[j] = records[0]
		}
		switch {
		case len(records) > 1:
			a.fault(j, "stored %d times", len(records))
		case j.id != 0 && a.records[j].ID != j.id:
			a.fault(j, "accepted as task %d, which is missing", j.id)
		case len(records) == 0 && a.ledger.starts(j) != nil:
			a.fault(j, "ran without a record")
		case j.batch != nil && len(records) != len(byCommand[j.batch[0].command()]):
			a.fault(j, "its batch was stored in part")
		}
	}
}

func (a *auditor) checkJob(j *job, record task.Task) {
	starts := len(a.ledger.starts(j))
	if starts > record.Attempt {
		a.fault(j, "started %d times for %d attempts", starts, record.Attempt)
		return
	}
	for i, attempt := range record.Attempts {
		if got := resultOf(attempt.ExitCode, attempt.Signal); attempt.State != task.Lost && got != j.results[i] {
			a.fault(j, "attempt %d ended with %s, not %s", i+1, got, j.results[i])
		}
	}
	output := a.outputOf(j, record)
	switch {
	case j.after != nil && a.records[j.after].State != task.Succeeded:
		if record.State != task.Skipped || starts > 0 {
			a.fault(j, "is %s with %d starts, after a task that is %s", record.State, starts, a.records[j.after].State)
		}
	case record.State == task.Lost:
		a.checkLost(j, record, output)
	case j.killed, j.halt == "kill" && record.State == task.Killed:
		if record.State != task.Killed {
			a.fault(j, "was killed, but is %s", record.Outcome())
		}
	default:
		a.checkCompleted(j, record, output)
	}
	a.checkOrder(j, record)
	a.checkDelay(j)
	if a.ledger["shared "+j.name] != nil {
		a.fault(j, "was given a slot that another task held")
	}
	if j.status != nil && *j.status != record.ExitStatus() {
		a.fault(j, "its client exited %d, but it is %s", *j.status, record.Outcome())
	}
	if j.streamed != nil && *j.streamed != output {
		a.fault(j, "its client printed %d bytes that are not the %d stored", len(*j.streamed), len(output))
	}
}

func (a *auditor) outputOf(j *job, record task.Task) string {
	var output strings.Builder
	stream := &api.Stream{To: &output, OnGap: func(size int64) { a.fault(j, "%d bytes are missing", size) }}
	if err := a.client.Stream(a.T.Context(), task.RefTo(record.ID), stream); err != nil {
		a.fault(j, "%v", err)
	}
	a.bytes += output.Len()
	if int64(output.Len()) != record.OutputBytes {
		a.fault(j, "has %d bytes of output, but counts %d", output.Len(), record.OutputBytes)
	}
	return output.String()
}

func (a *auditor) checkLost(j *job, record task.Task, output string) {
	switch {
	case !a.mayLose:
		a.fault(j, "is lost, though no keeper was killed")
	case record.ExitCode != nil || record.Signal != nil:
		a.fault(j, "has an invented result: %s", record.Outcome())
	case !strings.HasPrefix(j.output(record.Attempt), output) || !strings.HasPrefix(output, j.output(record.Attempt-1)):
		a.fault(j, "its %d bytes are not the start of what it printed", len(output))
	}
}

func (a *auditor) checkCompleted(j *job, record task.Task, output string) {
	runs := len(j.results)
	want, state := j.results[runs-1], task.Failed
	if want == "0" {
		state = task.Succeeded
	}
	if record.State != state || resultOf(record.ExitCode, record.Signal) != want {
		a.fault(j, "ended with %s, but is %s", want, record.Outcome())
	}
	if starts, ends := len(a.ledger.starts(j)), len(a.ledger.ends(j)); starts != runs || ends != runs || record.Attempt != runs {
		a.fault(j, "has %d starts, %d ends and %d attempts, not %d of each", starts, ends, record.Attempt, runs)
	}
	if output != j.output(runs) {
		a.fault(j, "its %d bytes are not the %d that it printed", len(output), len(j.output(runs)))
	}
}

func resultOf(code *int, signal *string) string {
	switch {
	case code != nil && signal == nil:
		return itoa(*code)
	case code == nil && signal != nil:
		return *signal
	}
	return "no single result"
}

func (a *auditor) checkOrder(j *job, record task.Task) {
	starts, ends := a.ledger.starts(j), a.ledger.ends(j)
	if j.after != nil && starts != nil {
		if needed := a.ledger.ends(j.after); needed == nil || needed[0] > starts[0] {
			a.fault(j, "started before %s had ended", j.after.name)
		}
	}
	// A dead keeper stops nothing, so a pause holds only for a task that is not lost.
	if j.paused && record.State != task.Lost && ends != nil && ends[0] < a.ledger["resume "+j.name][0] {
		a.fault(j, "ran on while it was paused")
	}
	if j.halt != "" && record.State != task.Lost && starts != nil {
		halted, resumed := a.ledger["halted "+j.batch[0].name], a.ledger["resume "+j.batch[0].name]
		if starts[0] > halted[0] && (resumed == nil || starts[0] < resumed[0]) {
			a.fault(j, "started after the %s of its batch", j.halt)
		}
	}
}

func (a *auditor) checkDelay(j *job) {
	if j.delay == 0 || a.ledger.starts(j) == nil {
		return
	}
	var began int64
	text, _ := os.ReadFile(filepath.Join(a.Work, "began-"+j.name))
	if _, err := fmt.Sscan(string(text), &began); err != nil || time.Unix(0, began).Before(j.planned.Add(j.delay)) {
		a.fault(j, "started after %v of a delay of %v (%v)", time.Unix(0, began).Sub(j.planned), j.delay, err)
	}
}

// checkGroupLimit leaves out the runs that were cut short, whose end nobody noted.
func (a *auditor) checkGroupLimit(jobs []*job, group string) {
	changes := map[int]int{}
	for _, j := range jobs {
		if starts, ends := a.ledger.starts(j), a.ledger.ends(j); j.group == group && ends != nil {
			changes[starts[0]], changes[ends[0]] = +1, -1
		}
	}
	running := 0
	for _, line := range slices.Sorted(maps.Keys(changes)) {
		running += changes[line]
		if running > groupLimit {
			a.T.Errorf("%d tasks of the group %s ran at once, at line %d of the ledger", running, group, line+1)
		}
	}
}
