package survival

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// expectAllRefused runs the commands at once, since each waits for some seconds.
func expectAllRefused(h *testkit.Home, commands [][]string, parts ...string) {
	h.T.Helper()
	var callers []*caller
	for _, args := range commands {
		callers = append(callers, call(h, args...))
	}
	for _, c := range callers {
		got := c.result()
		got.Stderr = fmt.Sprint(c.cmd.Args[1:], " ", got.Stderr)
		expectRefusal(h.T, got, parts...)
	}
}

func TestAStoppedDaemonIsNamed(t *testing.T) {
	h := newHome(t)
	id := start(h, "echo ready; read word; echo $word", "--stdin", "--name", "reader")
	server := startMCP(h, "--max-wait", "2s")
	pid := h.Info().Pid
	named := fmt.Sprintf("the daemon (pid %d) is stopped", pid)
	resume := testkit.Suspend(t, pid)

	server.use("execute_command", `{"command":"true"}`)
	doctor := call(h, "doctor")
	expectAllRefused(h, [][]string{
		{"wait", id, "--timeout", "2s"}, {"wait", "reader", "--until", "never", "--timeout", "1s"}, {"wait", "--all"},
		{"output", "reader", "--wait", "2s"}, {"output", id, "--follow"}, {"run", "--", "true"}, {"list"}, {"status", id},
	}, named, fmt.Sprint("kill -CONT ", pid))
	expectText(t, server.answer(), named, `"isError":true`)
	if got := doctor.result(); got.Code != 1 {
		t.Errorf("doctor passes: %+v", got)
	} else {
		expectText(t, got.Stdout, named)
	}

	resume()
	h.Ctl("send", id, "heard")
	expectEnd(h, id, "succeeded")
}

func TestAWaitThatHasBegunKeepsItsTimeout(t *testing.T) {
	h := newHome(t)
	id := start(h, "echo ready; sleep 999")
	pid := h.Info().Pid
	const timeout = "6s" // beyond the first look at the daemon, which finds nothing wrong
	wait := call(h, "wait", id, "--timeout", timeout)
	h.Try("wait", id, "--timeout", "2s")
	testkit.Suspend(t, pid)
	if got := wait.result(); got.Code != task.ExitStillRunning { // under load, the daemon may still have answered
		expectRefusal(t, got, fmt.Sprintf("the daemon (pid %d) is stopped", pid))
	}
}

// freeze holds every thread of a process as a debugger does. No signal shows why it is silent.
func freeze(t *testing.T, pid int) {
	held, release := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // the tracer is this thread, and its end lets go of the process
		seized := map[string]bool{}
		for count := -1; count != len(seized); {
			count = len(seized)
			threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
			for _, thread := range threads {
				if seized[thread.Name()] {
					continue
				}
				tid, _ := strconv.Atoi(thread.Name())
				if err := errors.Join(unix.PtraceSeize(tid), unix.PtraceInterrupt(tid)); err != nil {
					held <- err
					return
				}
				_, _ = unix.Wait4(tid, nil, unix.WALL, nil)
				seized[thread.Name()] = true
			}
		}
		held <- nil
		<-release
		for name := range seized {
			tid, _ := strconv.Atoi(name)
			_ = unix.PtraceDetach(tid)
		}
	}()
	if err := <-held; err != nil {
		t.Skip("cannot trace the daemon: ", err)
	}
	t.Cleanup(func() { close(release) })
}

func TestADaemonThatHangsIsNamed(t *testing.T) {
	h := newHome(t)
	daemon := h.Command("taskd", "serve") // a child, which any user may trace
	must(t, daemon.Start())
	t.Cleanup(func() { h.Close(); _ = daemon.Wait() })
	awaitFile(h, "home/taskd.sock")
	id := start(h, "echo ready; sleep 999")
	server := startMCP(h, "--max-wait", "2s")
	named := fmt.Sprintf("the daemon (pid %d) does not answer", daemon.Process.Pid)
	freeze(t, daemon.Process.Pid)

	server.use("execute_command", `{"command":"true"}`)
	doctor := call(h, "doctor")
	expectAllRefused(h, [][]string{{"wait", id, "--timeout", "2s"}, {"output", "last", "--wait", "2s"}}, named, "kill -9")
	expectText(t, server.answer(), named)
	expectText(t, doctor.result().Stdout, named)
}

func TestAStoppedKeeperIsNamed(t *testing.T) {
	h := newHome(t)
	id := start(h, "echo ready; sleep 999")
	pid := h.Keeper()
	named := fmt.Sprintf("(pid %d)", pid)
	resume := testkit.Suspend(t, pid)

	wait := call(h, "wait", id, "--timeout", "2s")
	doctor := call(h, "doctor")
	expectAllRefused(h, [][]string{{"run", "--", "true"}, {"kill", id}}, "keeper", named)
	if got := wait.result(); got.Code == 0 {
		t.Errorf("the wait succeeded: %+v", got)
	}
	if got := doctor.result(); got.Code != 1 {
		t.Errorf("doctor passes: %+v", got)
	} else {
		expectText(t, got.Stdout, "keeper", named, fmt.Sprint("kill -CONT ", pid))
	}

	resume()
	expectEnd(h, "2", "succeeded")
}
