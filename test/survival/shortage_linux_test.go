package survival

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestTasksWaitTheirTurnForOpenFiles(t *testing.T) {
	const count = 100
	h := newHome(t)
	startUnder(h, "ulimit -n 64;")
	h.Ctl("group", "set", "wide", "--parallel", fmt.Sprint(count))
	h.Ctl("submit", "--group", "wide", "--stdin", "--each", fmt.Sprint("n=1..", count), "-c", `echo "$n"; until [ -e go ]; do sleep 0.05; done`)
	expectText(t, h.Ctl("status", "50"), "queued", "open files (ulimit -n)")
	write(t, filepath.Join(h.Work, "go"), "")
	h.Try("wait", "--all")
	for _, ended := range testkit.JSON[api.Page](h, "list", "--limit", fmt.Sprint(count)).Tasks {
		if output := read(t, ended.OutputPath); ended.State != task.Succeeded || output != fmt.Sprintln(ended.ID) {
			t.Errorf("task %d is %s: %q", ended.ID, ended.Outcome(), output)
		}
	}
}

func TestCallersWaitTheirTurnForOpenFiles(t *testing.T) {
	h := newHome(t)
	startUnder(h, "ulimit -n 64;")
	hold := gate(h, "hold")
	first := start(h, "echo ready; cat hold")
	var callers []*caller
	for range 70 {
		callers = append(callers, call(h, "run", "--after", first, "--", "echo", "hi"))
	}
	hold()
	for _, c := range callers {
		if got := c.result(); got.Code != 0 || got.Stdout != "hi\n" {
			t.Fatalf("run: %+v", got)
		}
	}
}

func TestATaskWaitsUntilTheKeeperCanStartIt(t *testing.T) {
	h := newHome(t)
	start(h, "echo ready; sleep 999")
	keeper := h.Keeper()
	var usual unix.Rlimit
	must(t, unix.Prlimit(keeper, unix.RLIMIT_NOFILE, nil, &usual))
	must(t, unix.Prlimit(keeper, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: usual.Max}, nil))
	ids := []string{h.Ctl("submit", "-c", "printf once"), h.Ctl("submit", "--pty", "-c", "printf once")}
	for _, id := range ids {
		testkit.Eventually(t, "it waits for open files", func() bool { return strings.Contains(h.Status(id).Outcome(), "open files") })
	}
	must(t, unix.Prlimit(keeper, unix.RLIMIT_NOFILE, &usual, nil))
	for _, id := range ids {
		if ended := expectEnd(h, id, "succeeded"); ended.Attempt != 1 {
			t.Errorf("task %s took %d attempts", id, ended.Attempt)
		}
		expectOutput(h, id, "once")
	}
}
