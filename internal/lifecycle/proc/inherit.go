package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"taskd/internal/format/text"
	"taskd/internal/task"
)

// LaunchVerb is the hidden verb of taskd that runs Launch.
const LaunchVerb = "launch"

var rlimits = map[string]int{
	"as": unix.RLIMIT_AS, "core": unix.RLIMIT_CORE, "cpu": unix.RLIMIT_CPU, "data": unix.RLIMIT_DATA,
	"fsize": unix.RLIMIT_FSIZE, "memlock": unix.RLIMIT_MEMLOCK, "nofile": unix.RLIMIT_NOFILE,
	"nproc": unix.RLIMIT_NPROC, "stack": unix.RLIMIT_STACK,
}

// inherited is what a child of this process gets, variables aside.
var inherited = sync.OnceValue(func() task.Environment {
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)
	own := task.Environment{Umask: &umask, Nice: new(niceness()), Rlimits: map[string][2]uint64{}}
	for name, resource := range rlimits {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			own.Rlimits[name] = [2]uint64{limit.Cur, limit.Max}
		}
	}
	own.Rlimits["nofile"] = originalFileLimit()
	return own
})

// originalFileLimit returns the limit on open files that this process was
// given. Go raises it at start-up and reveals the old value only by restoring it
// before an exec, here one that is sure to fail.
func originalFileLimit() [2]uint64 {
	var raised, original syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &raised)
	_ = syscall.Exec("/", nil, nil)
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &original)
	setLimit(syscall.RLIMIT_NOFILE, raised)
	return [2]uint64{original.Cur, original.Max}
}

// CallerEnvironment is all that a task would inherit from this process.
func CallerEnvironment() task.Environment {
	own := inherited()
	own.Env = task.Convert[task.Text](slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.Contains(v, "=") }))
	return own
}

// BasicVariables returns this process's variables that say who and where the
// user is, and those with one of the given prefixes.
func BasicVariables(prefixes ...string) []string {
	prefixes = append(prefixes, "PATH=", "HOME=", "USER=", "LOGNAME=", "SHELL=", "LANG=", "TMPDIR=", "TZ=")
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// limitsToChange encodes, for Launch, the limits and niceness that a child would
// not simply inherit. It is empty in the usual case, which saves a second exec.
func limitsToChange(want task.Environment) string {
	own, ceilings := inherited(), Ceilings()
	change := task.Environment{Rlimits: map[string][2]uint64{}}
	for name, limit := range want.Rlimits {
		have, known := own.Rlimits[name]
		if ceiling, bounded := ceilings.Rlimits[name]; bounded {
			limit = clamp(limit, ceiling)
		}
		if known && limit != have {
			change.Rlimits[name] = limit
		}
	}
	if want.Nice != nil && max(*want.Nice, ceilings.Nice) != *own.Nice {
		change.Nice = new(max(*want.Nice, ceilings.Nice))
	}
	if change.Nice == nil && len(change.Rlimits) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(change)
	return string(encoded)
}

func clamp(limit [2]uint64, ceiling uint64) [2]uint64 {
	return [2]uint64{min(limit[0], ceiling), min(limit[1], ceiling)}
}

// Launch sets limits and becomes the task, since Go cannot set them between fork
// and exec. Its arguments are the limits, the program's path and its argv. It
// returns only on failure. The caller has locked its thread, which niceness
// belongs to on Linux.
func Launch(args []string) error {
	var change task.Environment
	if len(args) < 3 || json.Unmarshal([]byte(args[0]), &change) != nil {
		return errors.New("this verb is for the keeper's own use")
	}
	if change.Nice != nil {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, *change.Nice)
	}
	env := os.Environ()
	for name, limit := range change.Rlimits {
		var have syscall.Rlimit
		_ = syscall.Getrlimit(rlimits[name], &have)
		for _, try := range [][2]uint64{limit, clamp(limit, have.Max)} {
			if syscall.Setrlimit(rlimits[name], &syscall.Rlimit{Cur: try[0], Max: try[1]}) == nil {
				break
			}
		}
	}
	_, err := execute(".", args[1], args[2:], func(path string, argv []string) (int, error) { return 0, syscall.Exec(path, argv, env) })
	return fmt.Errorf("%s: %w", text.Printable(args[2]), err)
}

// LiftOwnLimits frees a daemon from the soft limits on file size and CPU time of
// whoever happened to start it, and from the tag by which a kill would reach it
// if that was a task.
func LiftOwnLimits() {
	liftLimit(unix.RLIMIT_FSIZE)
	liftLimit(unix.RLIMIT_CPU)
	untag()
	ReserveThreads()
}

func liftLimit(resource int) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(resource, &limit) == nil {
		setLimit(resource, syscall.Rlimit{Cur: limit.Max, Max: limit.Max})
	}
}
