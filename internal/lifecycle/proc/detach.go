package proc

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach starts a long-lived process that keeps nothing of this one's terminal,
// folder, descriptors or signal mask, and is not its descendant, so that a program
// which ends its descendants does not find it. Its descriptor 3 is link.
func Detach(path string, args, env []string, link *os.File) (pid int, err error) {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer unblockSignals()()
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", env, []*os.File{link}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if pid, err = startOrphan(cmd); err != nil {
		return 0, err
	}
	// Process 1 and a subreaper get the orphan back. For any other the wait fails at once.
	if process, err := os.FindProcess(pid); err == nil {
		go process.Wait() //nolint:errcheck // only reaps it
	}
	return pid, nil
}

// startOrphan starts cmd through a parent that exits at once. That is a shell, since Go
// cannot fork. An image without one is a container, whose processes end together anyway.
func startOrphan(cmd *exec.Cmd) (pid int, err error) {
	const shell = "/bin/sh"
	if unix.Access(shell, unix.X_OK) != nil {
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		return cmd.Process.Pid, nil
	}
	// The shell could not say why its child failed to start, and has another /proc/self.
	if _, err := exec.LookPath(cmd.Path); err != nil {
		return 0, err
	}
	if rest, isOwn := strings.CutPrefix(cmd.Path, "/proc/self/"); isOwn {
		cmd.Args[0] = "/proc/" + strconv.Itoa(os.Getpid()) + "/" + rest
	}
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", `"$0" "$@" >/dev/null 2>&1 & echo $!`}, cmd.Args...)
	printed, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("%s could not start a process: %w", shell, err)
	}
	return strconv.Atoi(strings.TrimSpace(string(printed)))
}

// LinkFromParent returns the link that Detach passed to this process.
func LinkFromParent() *os.File {
	const fd = 3
	syscall.CloseOnExec(fd)
	return os.NewFile(fd, "link")
}

// PrepareToParent makes this process a neutral parent, which signals meant for
// others do not end. Children inherit an ignored signal, as nohup leaves SIGHUP,
// but not a handled one.
func PrepareToParent() {
	signal.Notify(make(chan os.Signal, 1),
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGCONT)
	inherited()
}

// SocketPair makes a link for Detach.
func SocketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "link"), os.NewFile(uintptr(fds[1]), "link"), nil
}

// Executable is a path that starts this program, by its own name where that
// still exists.
func Executable() string {
	if path, err := os.Executable(); err == nil && unix.Access(path, unix.X_OK) == nil {
		return path
	}
	return selfPath()
}
