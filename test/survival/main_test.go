// Package survival puts the real programs through one mishap at a time: a full
// disk, a damaged database, an upgrade, a reboot, a task that will not end or will
// not stop printing. docs/promises.md says which promise each test holds up.
package survival

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// builtVariable hands the programs to a copy of this test in another namespace.
const builtVariable = "SURVIVAL_PROGRAMS"

func TestMain(m *testing.M) {
	testkit.Bin = os.Getenv(builtVariable)
	if testkit.Bin != "" {
		os.Exit(m.Run())
	}
	testkit.Main(m, "crashpoints")
}

func newHome(t *testing.T) *testkit.Home {
	t.Parallel()
	return testkit.NewHome(t)
}

// unavailable skips a test that this machine cannot run. In CI that is a failure.
func unavailable(t *testing.T, why ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why...)
	}
	t.Skip(why...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// gate makes a named pipe at which `cat NAME` waits until open is called.
func gate(h *testkit.Home, name string) (open func()) {
	path := filepath.Join(h.Work, name)
	must(h.T, syscall.Mkfifo(path, 0o600))
	return func() {
		h.T.Helper()
		testkit.Eventually(h.T, "a task waits at "+name, func() bool {
			file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
			return err == nil && file.Close() == nil
		})
	}
}

// start submits a script that prints "ready", and returns its id once it has.
func start(h *testkit.Home, script string, options ...string) string {
	h.T.Helper()
	id := h.Ctl(append([]string{"submit", "-c", script}, options...)...)
	h.Ctl("wait", id, "--until", "ready")
	return id
}

func awaitFile(h *testkit.Home, name string) {
	h.T.Helper()
	testkit.Eventually(h.T, "a task makes "+name, func() bool { return exists(filepath.Join(h.Work, name)) })
}

func awaitDeath(t testing.TB, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		testkit.Eventually(t, fmt.Sprint("process ", pid, " has ended"), func() bool { return !testkit.Alive(pid) })
	}
}

// expectEnd waits for a task, and compares the start of its outcome.
func expectEnd(h *testkit.Home, id, outcome string) task.Task {
	h.T.Helper()
	h.Try("wait", id, "--timeout", testkit.Timeout.String())
	ended := h.Status(id)
	if !strings.HasPrefix(ended.Outcome(), outcome) {
		h.T.Fatalf("task %s is %s, want %s", id, ended.Outcome(), outcome)
	}
	return ended
}

func expectOutput(h *testkit.Home, id, want string) {
	h.T.Helper()
	if got := h.Try("output", id, "--raw"); got != (testkit.Result{Stdout: want}) {
		h.T.Errorf("task %s has %d bytes, want %d: %.200q, exit %d: %s", id, len(got.Stdout), len(want), got.Stdout, got.Code, got.Stderr)
	}
}

func expectText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.600q", part, text)
		}
	}
}

// expectRefusal checks that taskctl failed by itself, and what it said.
func expectRefusal(t testing.TB, result testkit.Result, parts ...string) {
	t.Helper()
	if result.Code != task.ExitOwnFailure || result.Stdout != "" {
		t.Errorf("want a refusal, got %+v", result)
	}
	expectText(t, result.Stderr, parts...)
}

// seq is what seq(1) prints.
func seq(first, last int) string {
	var lines strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintln(&lines, n)
	}
	return lines.String()
}

// caller is a taskctl that runs beside the test.
type caller struct {
	cmd    *exec.Cmd
	stderr bytes.Buffer

	mu     sync.Mutex // guards stdout
	stdout bytes.Buffer
}

func call(h *testkit.Home, args ...string) *caller {
	c := &caller{cmd: h.Command("taskctl", args...)}
	c.cmd.Stdout, c.cmd.Stderr = c, &c.stderr
	must(h.T, c.cmd.Start())
	return c
}

func (c *caller) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stdout.Write(p)
}

func (c *caller) printed() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stdout.String()
}

func (c *caller) result() testkit.Result {
	_ = c.cmd.Wait() // the exit code says it
	return testkit.Result{Stdout: c.printed(), Stderr: c.stderr.String(), Code: c.cmd.ProcessState.ExitCode()}
}

// install copies both programs into dir as an installer does: by renaming over the old ones.
func install(t testing.TB, from, dir string) {
	t.Helper()
	for _, program := range []string{"taskd", "taskctl"} {
		// Another process writes the copy: a descriptor of ours could leak into a
		// fork, and make the program busy.
		staged := filepath.Join(dir, program+".new")
		must(t, exec.CommandContext(t.Context(), "cp", filepath.Join(from, program), staged).Run())
		must(t, os.Rename(staged, filepath.Join(dir, program)))
	}
}

// serve runs a prepared daemon, and returns once it answers.
func serve(h *testkit.Home, daemon *exec.Cmd) {
	h.T.Helper()
	daemon.Stderr = os.Stderr
	must(h.T, daemon.Start())
	go daemon.Wait() //nolint:errcheck // only reaps it
	testkit.Eventually(h.T, "the daemon listens", func() bool { return exists(h.Socket()) })
	h.Info() // it listens before it has made its database
}

// sizeOf is 0 for a file that is missing.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
