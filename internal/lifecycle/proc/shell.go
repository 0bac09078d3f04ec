package proc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"taskd/internal/task"
)

// SignalCommands is Signal for a tree that started as a shell with -c and script.
// The signals by which a server is told to reload would kill that shell, so they
// spare it and its subshells, unless it has a trap for them. A shell that has
// become the server by exec has other arguments, and is no shell any more. Where a
// command handles the signal, it spares those that do not, such as the rest of its pipeline.
func (t *Tree) SignalCommands(sig syscall.Signal, script string) {
	if sig != syscall.SIGHUP && sig != syscall.SIGUSR1 && sig != syscall.SIGUSR2 {
		t.Signal(sig)
		return
	}
	arguments := []byte("\x00-c\x00" + script + "\x00")
	members := t.members()
	t.measure(members)
	var shells, handlers, others []process
	for _, p := range members {
		switch {
		case bytes.Contains(argumentsOf(p.pid), arguments):
			if traps(p, sig, script) {
				shells = append(shells, p)
			}
		case caughtSignals(p.pid)>>(sig-1)&1 != 0:
			handlers = append(handlers, p)
		default:
			others = append(others, p)
		}
	}
	if handlers != nil {
		others = nil
	}
	for _, p := range slices.Concat(shells, handlers, others) {
		_ = syscall.Kill(p.pid, sig)
	}
}

// traps reports whether a shell would live through sig. A handler alone does not
// prove it: zsh always catches SIGHUP, and bash with a trap on EXIT catches every
// fatal signal, both only to clean up and die. Then the script has to name it.
func traps(shell process, sig syscall.Signal, script string) bool {
	caught := caughtSignals(shell.pid)
	catches := func(sig syscall.Signal) bool { return caught>>(sig-1)&1 != 0 }
	if !catches(syscall.SIGVTALRM) && (shell.name != "zsh" || sig != syscall.SIGHUP) {
		return catches(sig)
	}
	trap := fmt.Sprintf(`\btrap\s+('[^']*'|"[^"]*"|\S+)[ \t\w]*[ \t]((?i:(SIG)?%s)|%d)\b`, strings.TrimPrefix(task.SignalName(sig), "SIG"), sig)
	return catches(sig) && regexp.MustCompile(trap).MatchString(script)
}
