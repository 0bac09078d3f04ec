package display

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"taskd/internal/task"
)

// LimitsRemedy is what to do about Shortfalls.
const LimitsRemedy = "run `taskctl shutdown` from a shell with the limits that you want, and start the next task there; " +
	"running tasks go on. A service has the limits of its unit"

var limitWords = map[string]struct {
	name  string
	bytes bool
}{
	"as": {"address space", true}, "core": {"core size", true}, "cpu": {"CPU seconds", false}, "data": {"data size", true},
	"fsize": {"file size", true}, "memlock": {"locked memory", true}, "nofile": {"open files", false},
	"nproc": {"processes", false}, "stack": {"stack size", true}, task.Nice: {"niceness", false},
}

// Shortfalls lists limits, as in "open files 100 instead of 1024, niceness 10 instead of 0".
func Shortfalls(list []task.Shortfall) string {
	parts := make([]string, len(list))
	for i, short := range list {
		words := limitWords[short.Name]
		value := func(n *int64) string {
			switch {
			case n == nil:
				return "unlimited"
			case words.bytes:
				return humanize.IBytes(uint64(*n))
			}
			return strconv.FormatInt(*n, 10)
		}
		parts[i] = fmt.Sprintf("%s %s instead of %s", words.name, value(&short.Task), value(short.Caller))
	}
	return strings.Join(parts, ", ")
}
