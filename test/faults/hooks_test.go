package faults

import (
	"fmt"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// installHook has each end noted in the ledger, which lies in the daemon's HOME.
func installHook(h *testkit.Home) {
	h.WriteConfig("[hooks]\non_end = 'echo hook $TASKD_ENDED_ID $TASKD_ENDED_STATE >>ledger'\n")
}

// auditHooks checks that each task has one hook, which ran once and knew its state.
func auditHooks(h *testkit.Home, mayLose bool) {
	ledger, hooks := readLedger(h), map[int64][]task.Task{}
	all := testkit.JSON[api.Page](h, "list", "--hooks", "--limit=1000000").Tasks
	for _, record := range all {
		if record.HookOf != nil {
			hooks[*record.HookOf] = append(hooks[*record.HookOf], record)
		}
	}
	lost := 0
	for _, record := range all {
		own, runs := hooks[record.ID], len(ledger[fmt.Sprint("hook ", record.ID, " ", record.State)])
		switch {
		case record.HookOf != nil:
			if own != nil {
				h.T.Errorf("hook %d set off a hook", record.ID)
			}
		case len(own) != 1:
			h.T.Errorf("task %d has %d hooks", record.ID, len(own))
		case own[0].State == task.Lost && mayLose && runs <= 1:
			lost++
		case own[0].State != task.Succeeded || runs != 1:
			h.T.Errorf("the hook of task %d ran %d times, and is %s", record.ID, runs, own[0].Outcome())
		}
	}
	h.T.Logf("%d hooks, of which %d died with their keeper", len(hooks), lost)
}
