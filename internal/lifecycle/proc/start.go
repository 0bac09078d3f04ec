// Package proc starts processes as their caller would have, and finds and ends
// all that they spawn. What differs by OS is in a file per OS.
package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"taskd/internal/task"
)

const (
	defaultPath  = "/usr/local/bin:/usr/bin:/bin"
	defaultUmask = 0o022
)

// Command is a process to start, in a session of its own.
type Command struct {
	Argv []string
	Dir  string
	task.Environment
	Input, Output int  // descriptors
	Terminal      bool // Input is its controlling terminal
	Marker        string
	Cgroup        string // a cgroup to create for it, or empty
	Memory        int64  // the limit of that cgroup in bytes, or 0
}

// Start starts c. Calls must not overlap, because the umask and the tag belong
// to the whole process.
func Start(c Command) (*Tree, error) {
	env := task.SetVariable(task.Convert[string](c.Env), MarkerVariable, c.Marker)
	if err := unix.Access(c.Dir, unix.X_OK); err != nil {
		// Not wrapped: a missing folder is not a missing program.
		return nil, fmt.Errorf("cannot enter %s: %s", c.Dir, err.Error())
	}
	path, err := lookPath(c.Argv[0], c.Dir, env)
	if err != nil {
		return nil, c.withShellHint(err)
	}
	if c.Memory > 0 && c.Cgroup == "" {
		return nil, EnableMemory("")
	}
	launch := func(path string, argv []string, attr *syscall.ProcAttr) (int, error) {
		return execute(c.Dir, path, argv, func(path string, argv []string) (int, error) { return syscall.ForkExec(path, argv, attr) })
	}
	argv := c.Argv
	differences := limitsToChange(c.Environment)
	if differences != "" {
		path, argv = selfPath(), append([]string{"taskd", LaunchVerb, differences, path}, argv...)
	}
	attr := &syscall.ProcAttr{
		Dir: c.Dir, Env: env,
		Files: []uintptr{uintptr(c.Input), uintptr(c.Output), uintptr(c.Output)},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal},
	}
	tree := &Tree{Marker: c.Marker, Cgroup: c.Cgroup, Boot: bootID(), child: true, launched: differences != "", began: time.Now(), oomKillsBefore: sharedOOMKills()}
	defer syscall.Umask(syscall.Umask(*cmp.Or(c.Umask, new(defaultUmask))))
	if c.Cgroup != "" {
		tree.Pid, err = startInCgroup(c.Cgroup, c.Memory, attr.Sys, func() (int, error) { return launch(path, argv, attr) })
	}
	if c.Cgroup == "" || err != nil && c.Memory == 0 {
		tree.Cgroup = ""
		tagChildren(c.Marker)
		tree.Pid, err = launch(path, argv, attr)
		untag()
	}
	if err != nil {
		return nil, c.withShellHint(fmt.Errorf("%s: %w", c.Argv[0], err))
	}
	noteChild(tree)
	if p, ok := inspect(tree.Pid); ok {
		tree.Started = p.started
	}
	return tree, nil
}

// execute hands a script without a #! line to the shell, as a shell would, and
// explains one whose #! line leads nowhere.
func execute(dir, path string, argv []string, exec func(path string, argv []string) (int, error)) (int, error) {
	pid, err := exec(path, argv)
	if errors.Is(err, syscall.ENOEXEC) && !strings.Contains(firstLine(locate(dir, path)), "\x00") {
		return exec(task.Shell, append([]string{task.Shell, path}, argv[1:]...))
	}
	if errors.Is(err, syscall.ENOENT) {
		if line := firstLine(locate(dir, path)); strings.HasPrefix(line, "#!") && strings.HasSuffix(line, "\r") {
			err = fmt.Errorf("its #! line ends in a carriage return, so save it with LF line ends: %w", err)
		} else if strings.HasPrefix(line, "#!") {
			err = fmt.Errorf("the interpreter in %q: %w", line, err)
		}
	}
	return pid, err
}

func firstLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, 80)
	n, _ := file.Read(start)
	line, _, _ := strings.Cut(string(start[:n]), "\n")
	return line
}

var errNoCommand = errors.New("command not found")

// FailureCode is the exit code that a shell gives for this error of Start.
func FailureCode(err error) int {
	if errors.Is(err, errNoCommand) || errors.Is(err, syscall.ENOENT) {
		return task.ExitNotFound
	}
	return task.ExitNotExecutable
}

// withShellHint helps whoever gave a line for a shell in place of a program.
func (c *Command) withShellHint(err error) error {
	argv := c.Argv
	if FailureCode(err) != task.ExitNotFound || !strings.ContainsAny(argv[0], " \t\n;&|<>$`=") {
		return err
	}
	if _, statErr := os.Stat(locate(c.Dir, argv[0])); statErr == nil {
		return err // it is its interpreter that is missing
	}
	line := argv[0]
	if len(argv) > 1 {
		line += " " + task.Quote(argv[1:]...)
	}
	return fmt.Errorf("%w; to have a shell read it, use -c %s", err, task.Quote(line))
}

func locate(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// lookPath searches the task's own PATH, from the task's own folder.
func lookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := defaultPath
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			search = value
		}
	}
	cause := errNoCommand
	for folder := range strings.SplitSeq(search, ":") {
		path := locate(dir, cmp.Or(folder, ".")+"/"+name)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		cause = unix.Access(path, unix.X_OK)
		if cause == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, cause)
}
