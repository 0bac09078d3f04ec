package testkit

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// buildHub is left to the tests that need it, since it is the largest program.
var buildHub = sync.OnceValue(func() error { return install("taskd-hub") })

// Hub is a taskd-hub on loopback that ends with the test.
type Hub struct {
	*Home
	Address string // that it listens on
	flags   []string
	process *exec.Cmd
	logged  chan struct{} // closed when its log has ended
}

// StartHub starts a hub in a home of its own.
func StartHub(t testing.TB, flags ...string) *Hub { return StartHubIn(NewHome(t), flags...) }

// StartHubIn starts a hub on a free port.
func StartHubIn(home *Home, flags ...string) *Hub {
	if err := buildHub(); err != nil {
		home.T.Fatal(err)
	}
	h := &Hub{Home: home, Address: "127.0.0.1:0", flags: flags}
	home.T.Cleanup(func() {
		h.Kill()
		if log := h.Log(); h.T.Failed() {
			h.T.Logf("the end of the hub's log:\n%s", log[max(len(log)-4000, 0):])
		}
	})
	h.Start()
	return h
}

// Start returns once the hub listens, on the port that it had before.
func (h *Hub) Start() {
	h.T.Helper()
	h.process = exec.Command(filepath.Join(h.Bin, "taskd-hub"), append([]string{"serve", "--listen", h.Address}, h.flags...)...) //nolint:noctx // Kill ends it
	h.process.Env = h.Env
	stderr, pipeErr := h.process.StderrPipe()
	log, err := os.OpenFile(filepath.Join(h.Work, "hub.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err := cmp.Or(pipeErr, err, h.process.Start()); err != nil {
		h.T.Fatal(err)
	}
	lines := bufio.NewReader(io.TeeReader(stderr, log))
	var said string
	for !strings.Contains(said, "msg=listening") {
		line, err := lines.ReadString('\n')
		said += line
		if err != nil {
			h.T.Fatalf("the hub did not start:\n%s", said)
		}
	}
	h.Address = regexp.MustCompile(` listen=(\S+)`).FindStringSubmatch(said)[1]
	logged := make(chan struct{})
	h.logged = logged
	go func() {
		defer close(logged)
		defer log.Close()
		_, _ = io.Copy(io.Discard, lines)
	}()
}

// Pid is that of the hub that runs now.
func (h *Hub) Pid() int { return h.process.Process.Pid }

// Kill sends SIGKILL, and returns once the hub is dead. It fails the test if the hub had crashed.
func (h *Hub) Kill() {
	if h.logged == nil {
		return
	}
	_ = h.process.Process.Kill() // it may be dead already
	<-h.logged
	_ = h.process.Wait()
	h.logged = nil
	if h.process.ProcessState.Exited() {
		h.T.Errorf("the hub exited by itself: %v", h.process.ProcessState)
	}
}

// Stop sends SIGTERM, and returns once the hub has exited, which it must do without an error.
func (h *Hub) Stop() {
	err := h.process.Process.Signal(syscall.SIGTERM)
	<-h.logged
	h.logged = nil
	if err := cmp.Or(err, h.process.Wait()); err != nil {
		h.T.Errorf("the hub did not stop cleanly: %v", err)
	}
}

// Log is what the hub has said in all its runs.
func (h *Hub) Log() string {
	log, _ := os.ReadFile(filepath.Join(h.Work, "hub.log"))
	return string(log)
}

// Admin runs a verb of taskd-hub, which must succeed, and returns its output.
func (h *Hub) Admin(args ...string) string {
	h.T.Helper()
	output, err := h.Command("taskd-hub", args...).CombinedOutput()
	if err != nil {
		h.T.Fatalf("taskd-hub %q: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Invite returns a token.
func (h *Hub) Invite(args ...string) string { return h.Admin(append([]string{"invite"}, args...)...) }
