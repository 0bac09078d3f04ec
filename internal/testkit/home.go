package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// Timeout is how long a test waits for what should happen at once.
const Timeout = time.Minute

// Home is a state folder whose tasks and daemon end with the test.
type Home struct {
	home.Home
	T    testing.TB
	Bin  string   // the folder of its programs
	Work string   // the working folder of its commands
	Env  []string // their whole environment
}

// NewHome makes a home in which no daemon runs yet.
func NewHome(t testing.TB) *Home { return HomeIn(t, t.TempDir()) }

// HomeIn makes a home below work, which becomes the working folder.
func HomeIn(t testing.TB, work string) *Home {
	dir := filepath.Join(work, "home")
	h := &Home{Home: home.Home{Dir: dir, Config: filepath.Join(work, "config.toml")}, T: t, Bin: Bin, Work: work}
	h.Env = []string{
		"PATH=" + Bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + work,
		"LANG=C.UTF-8",
		"TASKD_HOME=" + h.Dir,
		"TASKD_CONFIG=" + h.Config,
		"GORACE=atexit_sleep_ms=0 log_path='" + filepath.Join(work, "race") + "'",
	}
	t.Cleanup(h.Close)
	return h
}

// Command prepares taskd or taskctl to run in this home.
func (h *Home) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*Timeout)
	h.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(h.Bin, program), args...)
	cmd.Dir, cmd.Env = h.Work, slices.Clone(h.Env)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs taskctl.
func (h *Home) Try(args ...string) Result {
	h.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := h.Command("taskctl", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		h.T.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Ctl runs taskctl, which must succeed, and returns its output without the last newline.
func (h *Home) Ctl(args ...string) string {
	h.T.Helper()
	result := h.Try(args...)
	if result.Code != 0 {
		h.T.Fatalf("taskctl %q exited %d: %s", args, result.Code, result.Stderr)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

// JSON runs taskctl with --json and decodes what it prints, whatever its exit code.
func JSON[Answer any](h *Home, verb string, args ...string) (answer Answer) {
	h.T.Helper()
	result := h.Try(append([]string{verb, "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &answer); err != nil || strings.HasPrefix(result.Stdout, `{"error"`) {
		h.T.Fatalf("taskctl %s %q: %v: %+v", verb, args, err, result)
	}
	return answer
}

// Status returns a task.
func (h *Home) Status(ref string) task.Task { return JSON[task.Task](h, "status", ref) }

// Info describes the daemon, and starts one if there is none.
func (h *Home) Info() api.Info { return JSON[api.Info](h, "info") }

// Keeper returns the pid of the daemon's first keeper. A submit may return before there is one.
func (h *Home) Keeper() int {
	h.T.Helper()
	var pids []int
	Eventually(h.T, "the daemon has a keeper", func() bool { pids = h.Info().KeeperPids; return len(pids) > 0 })
	return pids[0]
}

// Client talks to this home's daemon, and does not start one.
func (h *Home) Client() *api.Client {
	client := &api.Client{Home: h.Home}
	h.T.Cleanup(client.Close)
	return client
}

// WriteConfig replaces the config file.
func (h *Home) WriteConfig(text string) {
	h.T.Helper()
	if err := os.WriteFile(h.Config, []byte(text), 0o600); err != nil {
		h.T.Fatal(err)
	}
}

// KillDaemon sends SIGKILL to this home's daemon, and returns once it is dead.
func (h *Home) KillDaemon() { Kill(h.T, h.Info().Pid) }

// Close ends the home's tasks, daemon and keepers, and fails the test if one of
// them crashed or raced.
func (h *Home) Close() {
	os.Remove(h.Config) // a faulty one would keep a daemon from starting
	info, isIdle := h.shutDownIfIdle()
	if !isIdle {
		info = h.endTasks()
		h.Try("shutdown")
	}
	for _, pid := range info.KeeperPids {
		Eventually(h.T, "the keeper exits with its daemon", func() bool { return !Alive(pid) })
	}
	reports, _ := filepath.Glob(filepath.Join(h.Work, "race.*"))
	for _, report := range append(reports, filepath.Join(h.Dir, "crash.log")) {
		if text, _ := os.ReadFile(report); len(text) > 0 {
			h.T.Errorf("%s:\n%s", report, text)
		}
	}
}

// shutDownIfIdle starts no program, which is what most of a short test's time goes to.
func (h *Home) shutDownIfIdle() (info api.Info, done bool) {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	client := &api.Client{Home: h.Home}
	defer client.Close()
	info, err := client.Info(ctx)
	if err != nil || slices.ContainsFunc(task.Unfinished, func(s task.State) bool { return info.Tasks[s] > 0 }) {
		return info, false
	}
	if page, err := client.List(ctx, api.ListQuery{Limit: listAll}); err != nil || slices.ContainsFunc(page.Tasks, needsKill) {
		return info, false
	}
	_, err = client.Shutdown(ctx)
	return info, err == nil
}

const listAll = 1_000_000

func needsKill(t task.Task) bool { return !t.State.Final() || t.OutputOpen && t.On == nil }

// endTasks starts a daemon if there is a database.
func (h *Home) endTasks() (info api.Info) {
	if _, err := os.Stat(h.Database()); err != nil || json.Unmarshal([]byte(h.Try("info", "--json").Stdout), &info) != nil || info.Pid == 0 {
		return info
	}
	var left []string
	for _, t := range JSON[api.Page](h, "list", fmt.Sprint("--limit=", listAll)).Tasks {
		if needsKill(t) {
			left = append(left, string(task.RefTo(t.ID)))
		}
	}
	for chunk := range slices.Chunk(left, 5000) {
		h.Try(append([]string{"kill", "--grace=0s"}, chunk...)...)
	}
	return info
}

// Eventually waits for what no event announces, such as the death of a process.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	// A look may start a program, so a long wait takes fewer.
	for began := time.Now(); !holds(); time.Sleep(min(5*time.Millisecond+time.Since(began)/4, 200*time.Millisecond)) {
		if time.Since(began) > Timeout {
			t.Fatalf("still not so after %v: %s", Timeout, what)
		}
	}
}
