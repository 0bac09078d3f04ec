package survival

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestProcessesLeftBehindAreNamedAndKilled(t *testing.T) {
	t.Parallel()
	needSetsid(t)
	for name, script := range map[string]string{
		"holding the output": "sleep 999 & echo $! >pids",
		"detached":           "setsid env -i sleep 999 >/dev/null 2>&1 & echo $! >pids",
		"deaf to SIGTERM":    "trap '' TERM; sleep 999 >/dev/null 2>&1 & echo $! >pids",
		"known by session":   "prlimit --locks=unlimited env -i sleep 999 >/dev/null 2>&1 & echo $! >pids; sleep 0.6",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			ran := h.Try("run", "-c", script+"; echo done")
			pid := fmt.Sprint("pid ", notedPids(h)[0])
			if ran.Code != 0 || ran.Stdout != "done\n" {
				t.Errorf("run: %+v", ran)
			}
			expectText(t, ran.Stderr, "left behind 1 process", pid)
			h.Ctl("shutdown") // its keeper goes too
			expectText(t, h.Ctl("status", "1"), "succeeded", "left behind 1 process", pid)
			if shown := h.Ctl("list", "--json"); !strings.Contains(shown, "left_behind") || strings.Contains(shown, "marker") {
				t.Errorf("list shows %s", shown)
			}
			killed := h.Try("kill", "1", "--grace", "100ms")
			expectText(t, killed.Stdout+killed.Stderr, "kill ended 1 process")
			expectNoSurvivor(h)
			expectEnd(h, "1", "succeeded")
		})
	}
}

func TestOnlyLivingProcessesCountAsLeftBehind(t *testing.T) {
	h := newHome(t)
	start(h, "echo ready; sleep 999")
	if ran := h.Try("run", "-c", "true & true | true; wait"); ran != (testkit.Result{}) {
		t.Errorf("run: %+v", ran)
	}
	h.Ctl("run", "-c", "sleep 999 >/dev/null 2>&1 & echo $! >pids")
	h.Ctl("kill", "3", "--signal", "HUP")
	awaitDeath(t, notedPids(h)...)
	if left := h.Status("3").LeftBehind; left != nil {
		t.Errorf("status shows %+v", left)
	}
	if left := testkit.JSON[api.Tasks](h, "kill", "3").Tasks[0].LeftBehind; left != nil {
		t.Errorf("kill shows %+v", left)
	}
}

func TestKillEndsWhatEarlierAttemptsLeftBehind(t *testing.T) {
	h := newHome(t)
	h.Try("run", "--retries", "1", "-c", "sleep 999 >/dev/null 2>&1 & echo $! >>pids; exit 1")
	if left := h.Status("1").LeftBehind; left == nil || left.Count != 2 {
		t.Errorf("left behind: %+v", left)
	}
	h.Ctl("kill", "1")
	expectNoSurvivor(h)
}

func awaitActivity(h *testkit.Home, id, what string, holds func(task.Activity) bool) (a task.Activity) {
	h.T.Helper()
	testkit.Eventually(h.T, what, func() bool {
		a = *h.Status(id).Activity
		return holds(a)
	})
	return a
}

func TestStatusSaysWhyATaskIsStillRunning(t *testing.T) {
	h := homeWithServer(t)
	write(t, filepath.Join(h.Work, "listener"), `use Socket; $| = 1; socket S, AF_INET, SOCK_STREAM, 0;
		bind S, sockaddr_in(0, INADDR_LOOPBACK); listen S, 1; print((sockaddr_in getsockname S)[0], " ready\n"); accept C, S;`)
	listener, spinner := start(h, "perl listener; true"), start(h, "echo ready; while :; do :; done")
	port, err := strconv.Atoi(strings.Fields(h.Ctl("output", listener))[0])
	must(t, err)

	a := awaitActivity(h, listener, "the listener is idle", func(a task.Activity) bool { return !a.UsesCPU })
	if !slices.Equal(a.Ports, []int{port}) || a.ProcessCount != 2 || a.SilentSeconds <= 0 || a.SilentSeconds >= a.RunningSeconds {
		t.Errorf("the listener on port %d: %+v", port, a)
	}
	expectText(t, h.Ctl("status", listener), "so far", "silent for", "using no CPU", "2 processes (sh pid ", "perl pid ", fmt.Sprint("listening on port ", port))
	if a := awaitActivity(h, spinner, "the loop uses CPU", func(a task.Activity) bool { return a.UsesCPU && a.CPUSeconds > 0 }); len(a.Ports) > 0 {
		t.Errorf("the loop has another task's port: %+v", a)
	}
	h.Ctl("kill", listener, spinner)
	if ended := h.Status(listener); ended.Activity != nil {
		t.Errorf("after its end: %+v", ended.Activity)
	}
}

func TestStatusSaysThatATaskWaitsForInput(t *testing.T) {
	h := homeWithServer(t)
	blocked := func(a task.Activity) bool { return a.BlockedOnInput != nil && *a.BlockedOnInput }
	for script, input := range map[string]string{
		"read answer":           "--stdin",
		"cat | cat":             "--pty",
		"read answer </dev/tty": "--pty",
		`perl -e 'vec($in, 0, 1) = 1; select $in, undef, undef, undef'`: "--stdin",
	} {
		id := start(h, "echo ready; "+script, input)
		awaitActivity(h, id, script+" is blocked", blocked)
		expectText(t, h.Ctl("status", id), "blocked reading its input")
	}
	for _, input := range []string{"--stdin", "--pty"} {
		id := start(h, "echo ready; sleep 999 | cat", input)
		a := awaitActivity(h, id, "it is idle", func(a task.Activity) bool { return a.ProcessCount == 3 && !a.UsesCPU })
		if blocked(a) {
			t.Errorf("with %s, reading another pipe is taken for reading the input", input)
		}
	}
}

func TestAForeignSIGKILLIsNamed(t *testing.T) {
	const note = "did not come from taskd"
	h := newHome(t)
	id := start(h, "echo ready; exec sleep 999")
	must(t, syscall.Kill(*h.Status(id).Pid, syscall.SIGKILL))
	if ended := expectEnd(h, id, "failed (signal SIGKILL)"); ended.KilledBy != task.Outside {
		t.Errorf("killed by %q", ended.KilledBy)
	}
	expectText(t, h.Ctl("status", id), note)
	expectText(t, h.Try("run", "-c", "sh -c 'kill -KILL $$'; exit").Stderr, "137", note)

	for _, kill := range [][]string{{"--signal", "KILL"}, {"--grace", "0s"}} {
		id := start(h, "trap '' TERM; echo ready; exec sleep 999")
		h.Ctl(append([]string{"kill", id}, kill...)...)
		h.Try("wait", id)
		if status := h.Ctl("status", id); !strings.Contains(status, "SIGKILL") || strings.Contains(status, note) {
			t.Errorf("after kill %q: %s", kill, status)
		}
	}
}

// costly uses a third of a second of CPU time and 64 MiB, in a child of the shell.
const costly = `perl -e '$| = 1; vec($text, 64 << 20, 8) = 1; 1 while (times)[0] + (times)[1] < 0.33; print "ready\n"; sleep shift' `

func TestATaskRecordsItsCost(t *testing.T) {
	h := homeWithServer(t)
	expectCost := func(ended task.Task, seconds float64) {
		t.Helper()
		if cpu, peak := *ended.CPUSeconds, *ended.PeakMemoryBytes; cpu < seconds || cpu > seconds+5 || peak < 64<<20 || peak > 100<<20 || ended.PeakMemoryAtMost {
			t.Errorf("task %d cost %v s and %d bytes", ended.ID, cpu, peak)
		}
	}
	expectCost(expectEnd(h, start(h, costly+"0; true"), "succeeded"), 0.3)
	expectText(t, h.Ctl("status", "1"), " of CPU, ", " MiB of memory")
	expectCost(expectEnd(h, start(h, costly+"0; false", "--retries", "1"), "failed"), 0.6)

	id := start(h, costly+"999; true")
	if running := h.Status(id); running.CPUSeconds != nil || running.PeakMemoryBytes != nil {
		t.Errorf("a cost before the end: %+v", running.Facts)
	}
	h.Ctl("kill", id)
	expectCost(h.Status(id), 0.3)

	// With other limits than the daemon's, a task starts as a copy of taskd.
	for _, script := range []string{"exec sleep 0.3", "ulimit -n 200; taskctl run -- sleep 0.3"} {
		h.Ctl("run", "-c", script)
		if small := h.Status("last"); !small.PeakMemoryAtMost && !testkit.HasRaceDetector() {
			t.Errorf("%s: sleep took exactly %d bytes", script, *small.PeakMemoryBytes)
		}
	}
}

// startUnder starts the daemon from a shell that has run prelude.
func startUnder(h *testkit.Home, prelude string) {
	h.T.Helper()
	shell := exec.CommandContext(h.T.Context(), "sh", "-c", prelude+" taskctl info")
	shell.Dir, shell.Env = h.Work, h.Env
	if said, err := shell.CombinedOutput(); err != nil {
		h.T.Fatalf("%v: %s", err, said)
	}
}

func TestATaskSaysWhichLimitsItHasFromTheDaemon(t *testing.T) {
	if !ordinaryUser(t) {
		return
	}
	h := newHome(t)
	startUnder(h, "ulimit -n 100; ulimit -t 1000; nice -n 1")
	ran := h.Try("run", "-c", "ulimit -n")
	if ran.Stdout != "100\n" {
		t.Fatalf("run: %+v", ran)
	}
	id := start(h, "echo ready; sleep 999")
	for _, said := range []string{ran.Stderr, h.Ctl("status", "1"), h.Ctl("status", id)} {
		expectText(t, said, "CPU seconds 1000 instead of unlimited", "open files 100 instead of ", "niceness ", "taskctl shutdown")
	}
	h.Ctl("shutdown")
	if ran := h.Try("run", "-c", "ulimit -t"); ran != (testkit.Result{Stdout: "unlimited\n"}) {
		t.Errorf("after the remedy: %+v", ran)
	}
}

func TestForcedRemovalEndsWhatWasLeftBehind(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "-c", "sleep 999 >/dev/null 2>&1 &")
	left := h.Status("1").LeftBehind
	if left == nil {
		t.Fatal("nothing was left behind")
	}
	h.Ctl("rm", "--force", "1")
	awaitDeath(t, left.Processes[0].Pid)
}
