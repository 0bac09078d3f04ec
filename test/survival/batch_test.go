package survival

import (
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestABatchIsWholeAfterADeathBetweenItsSlices(t *testing.T) {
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
