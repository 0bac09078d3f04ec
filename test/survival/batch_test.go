package survival

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestABatchIsWholeAfterADeathBetweenItsSlices(t *testing.T) {
	testkit.Slow(t)
	const crashpoint = "daemon-growing"
	const size = 8000
	h := newHome(t)
	h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	write(t, filepath.Join(h.Work, crashpoint), "")
	pid := h.Info().Pid

	// The caller sends its request again to the next daemon.
	ids := strings.Fields(h.Ctl("submit", "--group", "held", "--name", "big", "--env", "WORD=kept", "--each", "n=1..8000", "-c", `echo "$WORD $n"`))
	if testkit.Alive(pid) {
		t.Fatal("the daemon did not die")
	}
	listed := testkit.JSON[api.Page](h, "list", "--name", "big", "--limit", "1")
	if counted := h.Info().Tasks[task.Queued]; len(ids) != size || listed.Total != size || counted != size {
		t.Fatalf("%d ids, %d listed, %d counted", len(ids), listed.Total, counted)
	}
	h.Ctl("pause", "big")
	h.Ctl("resume", ids[size-1])
	h.Ctl("group", "resume", "held")
	expectEnd(h, ids[size-1], "succeeded")
	expectOutput(h, ids[size-1], "kept 8000\n")
	h.Ctl("kill", "big")
}

func TestARetryIsWholeAfterADeathBetweenItsSlices(t *testing.T) {
	const size = 1200
	h := newHome(t)
	h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	h.Ctl("submit", "--group", "held", "--name", "big", "--env", "WORD=old", "--each", "n=1..1199", "-c", `echo "$WORD $n"`)
	h.Ctl("submit", "--name", "report", "--after", "1", "--after", "1199", "--", "true")
	h.Ctl("kill", "big")

	// A refusal stores none.
	if refused := h.Try("retry", "big", "--state=killed", "--dependants"); refused.Code == 0 || h.Info().Tasks[task.Queued] != 0 {
		t.Fatalf("a retry without its variable gave %+v", refused)
	}
	write(t, filepath.Join(h.Work, "daemon-growing"), "")
	pid := h.Info().Pid
	ids := strings.Fields(h.Ctl("retry", "big", "--state=killed", "--dependants", "--env", "WORD=new"))
	if testkit.Alive(pid) {
		t.Fatal("the daemon did not die")
	}
	if counted := h.Info().Tasks[task.Queued]; len(ids) != size || counted != size {
		t.Fatalf("%d ids, %d counted", len(ids), counted)
	}
	if after := h.Status("report").After; !slices.Equal(after, []int64{size + 1, 2*size - 1}) {
		t.Errorf("the report waits for %v", after)
	}
	h.Ctl("pause", "big")
	h.Ctl("resume", ids[size-2])
	h.Ctl("group", "resume", "held")
	expectEnd(h, ids[size-2], "succeeded")
	expectOutput(h, ids[size-2], "new 1199\n")
	h.Ctl("kill", "big")
}
