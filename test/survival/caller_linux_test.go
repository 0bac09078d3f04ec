package survival

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

func descendantsOf(pid int) (pids []int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	children := map[int][]int{}
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 {
			child, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], child)
		}
	}
	pids = children[pid]
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

// killWithDescendants does what an agent's client does to a command that it gives up on.
func killWithDescendants(t *testing.T, pid int) {
	for _, victim := range append(descendantsOf(pid), pid) {
		testkit.Kill(t, victim)
	}
}

// mcpServer is `taskd mcp` after the handshake.
type mcpServer struct {
	t       testing.TB
	cmd     *exec.Cmd
	send    func(line string)
	answers *bufio.Reader
}

func startMCP(h *testkit.Home, options ...string) mcpServer {
	cmd := h.Command("taskd", append([]string{"mcp"}, options...)...)
	in, err := cmd.StdinPipe()
	must(h.T, err)
	out, err := cmd.StdoutPipe()
	must(h.T, err)
	must(h.T, cmd.Start())
	h.T.Cleanup(func() {
		in.Close()
		_ = cmd.Wait() // the test may have killed it
	})
	s := mcpServer{h.T, cmd, func(line string) { fmt.Fprintln(in, line) }, bufio.NewReader(out)}
	s.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	s.answer()
	s.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s
}

func (s mcpServer) answer() string {
	line, err := s.answers.ReadString('\n')
	must(s.t, err)
	return line
}

func (s mcpServer) use(tool, arguments string) {
	s.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":"tools/call","params":{"name":%[1]q,"arguments":%s}}`, tool, arguments))
}

func TestTasksOutliveACallerThatKillsItsDescendants(t *testing.T) {
	t.Parallel()
	const script = "touch began; cat finish; exit 7"
	for name, begin := range map[string]func(*testkit.Home) *exec.Cmd{
		"taskctl run": func(h *testkit.Home) *exec.Cmd {
			run := call(h, "run", "-c", script)
			h.T.Cleanup(func() { run.result() })
			return run.cmd
		},
		"taskd mcp": func(h *testkit.Home) *exec.Cmd {
			server := startMCP(h)
			server.use("execute_command", fmt.Sprintf(`{"command":%q}`, script))
			return server.cmd
		},
		// Here the daemon is the caller's own process, and the keeper must be out of reach.
		"taskd serve": func(h *testkit.Home) *exec.Cmd {
			daemon := h.Command("taskd", "serve")
			serve(h, daemon)
			h.Ctl("submit", "-c", script)
			return daemon
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			finish := gate(h, "finish")
			caller := begin(h).Process.Pid
			awaitFile(h, "began")
			before := h.Info()
			killWithDescendants(t, caller)
			if after := h.Info(); !slices.Equal(after.KeeperPids, before.KeeperPids) || after.Pid != before.Pid && before.Pid != caller {
				t.Fatalf("daemon %d and keepers %v became %d and %v", before.Pid, before.KeeperPids, after.Pid, after.KeeperPids)
			}
			finish()
			expectEnd(h, "1", "failed (exit code 7)")
		})
	}
}

// inContainer prepares a script to run as process 1, with the namespaces of a container.
func inContainer(t *testing.T, h *testkit.Home, script string) *exec.Cmd {
	container := []string{"--map-current-user", "--pid", "--fork", "--kill-child", "--mount-proc", "--net", "setpriv", "--no-new-privs", "sh", "-ec"}
	if said, err := program(h, "unshare", append(container, "true")...).CombinedOutput(); err != nil {
		unavailable(t, "no namespaces for this user:", err, string(said))
	}
	return program(h, "unshare", append(container, script)...)
}

// program prepares one of the system's programs to run in a home.
func program(h *testkit.Home, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.T.Context(), name, args...)
	cmd.Dir, cmd.Env = h.Work, h.Env
	return cmd
}

func TestACallerThatIsProcessOneWorks(t *testing.T) {
	h := newHome(t)
	said, err := inContainer(t, h, "exec taskctl run -c 'echo inside; exit 7'").CombinedOutput()
	if !strings.HasPrefix(string(said), "inside\n") || !exitedWith(err, 7) {
		t.Errorf("%v: %s", err, said)
	}
}

func exitedWith(err error, code int) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == code
}
