package survival

import (
	"bytes"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"taskd/internal/testkit"
)

// resultOf runs a command from a thread that confine has restricted, as a sandbox does.
// The thread ends afterwards, and takes the restriction with it.
func resultOf(t *testing.T, cmd *exec.Cmd, confine func() error) testkit.Result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	ran := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := confine()
		if err == nil {
			err = cmd.Run()
		}
		ran <- err
	}()
	if err := <-ran; cmd.ProcessState == nil {
		unavailable(t, "cannot make this sandbox:", err)
	}
	return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func unconfined() error { return nil }

// denyConnect installs the kind of filter with which sandboxes cut off the network.
func denyConnect() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_CONNECT, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	code := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&code))); errno != 0 {
		return errno
	}
	return nil
}

// enterLandlock forbids only the making of block devices.
func enterLandlock() error {
	handled := uint64(unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func TestASandboxThatRefusesTheSocketIsNamed(t *testing.T) {
	h := newHome(t)
	h.Info()
	result := resultOf(t, h.Command("taskctl", "list"), denyConnect)
	expectRefusal(t, result, "sandbox does not let this command connect", h.Socket(), "outside the sandbox", "taskd mcp")
	if strings.Contains(result.Stderr, "TASKD_HOME") {
		t.Errorf("another home is no remedy: %s", result.Stderr)
	}
}

func TestNoDaemonIsStartedInASandbox(t *testing.T) {
	t.Parallel()
	args := []string{"run", "--", "echo", "ran"}
	marked := func(variable string) func(*testing.T, *testkit.Home) testkit.Result {
		return func(t *testing.T, h *testkit.Home) testkit.Result {
			cmd := h.Command("taskctl", args...)
			cmd.Env = append(cmd.Env, variable)
			return resultOf(t, cmd, unconfined)
		}
	}
	bubblewrap := func(options ...string) func(*testing.T, *testkit.Home) testkit.Result {
		return func(t *testing.T, h *testkit.Home) testkit.Result {
			box := append([]string{"--dev-bind", "/", "/"}, options...)
			if said, err := program(h, "bwrap", append(box, "true")...).CombinedOutput(); err != nil {
				unavailable(t, "bubblewrap does not work here:", err, string(said))
			}
			return resultOf(t, program(h, "bwrap", append(append(box, "taskctl"), args...)...), unconfined)
		}
	}
	for name, c := range map[string]struct {
		run   func(*testing.T, *testkit.Home) testkit.Result
		named string
	}{
		"Codex":                    {marked("CODEX_SANDBOX=seatbelt"), "Codex's sandbox"},
		"Claude Code":              {marked("SANDBOX_RUNTIME=1"), "Claude Code's sandbox"},
		"bubblewrap":               {bubblewrap(), "bubblewrap"},
		"bubblewrap with its pids": {bubblewrap("--unshare-pid", "--proc", "/proc"), "bubblewrap"},
		"Landlock": {func(t *testing.T, h *testkit.Home) testkit.Result {
			if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 {
				t.Skip("this kernel has no Landlock: ", errno)
			}
			return resultOf(t, h.Command("taskctl", args...), enterLandlock)
		}, "Landlock"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			expectRefusal(t, c.run(t, h), c.named, "start one outside the sandbox", "TASKD_AUTOSTART=always")
			if exists(h.Database()) {
				t.Fatal("a daemon was started")
			}
			h.Info()
			if got := c.run(t, h); got != (testkit.Result{Stdout: "ran\n"}) {
				t.Errorf("with a daemon outside: %+v", got)
			}
		})
	}
}

func TestADaemonIsStartedInASandboxOnRequest(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "CODEX_SANDBOX=seatbelt", "TASKD_AUTOSTART=always")
	expectText(t, h.Ctl("run", "--", "echo", "ran"), "ran")
}

func TestAContainerIsNoSandbox(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "SANDBOX=gemini-cli-sandbox-1") // a container's name
	if said, err := inContainer(t, h, "taskctl run -- echo ran; taskctl shutdown").CombinedOutput(); err != nil || string(said) != "ran\n" {
		t.Errorf("%v: %s", err, said)
	}
}
