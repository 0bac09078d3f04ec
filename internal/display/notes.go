package display

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"taskd/internal/format/text"
	"taskd/internal/task"
)

// shownProcesses keeps a note to about a line.
const shownProcesses = 5

// Notes returns what a task's state does not say and its caller needs to know,
// each as one line that speaks of the task as "it".
func Notes(t task.Task) (notes []string) {
	if t.KilledBy != "" && t.Retries > 0 {
		notes = append(notes, fmt.Sprintf("attempt %d: %s", len(t.Attempts), death(t)))
	} else if t.KilledBy != "" {
		notes = append(notes, death(t))
	}
	if left := t.LeftBehind; left != nil && left.Killed {
		notes = append(notes, fmt.Sprintf("kill ended %s that it had left behind", english.Plural(left.Count, "process", "processes")))
	} else if left != nil {
		notes = append(notes, fmt.Sprintf("it left behind %s; killing task %d ends %s",
			processes(left.Count, left.Processes), t.ID, english.PluralWord(left.Count, "that process", "them")))
	}
	if t.OutputFault != "" && t.DroppedBytes > 0 {
		notes = append(notes, fmt.Sprintf("some of its output could not be stored (%s); make room with `taskctl clean`, and see `taskctl doctor`", t.OutputFault))
	}
	if t.LostBytes > 0 {
		notes = append(notes, fmt.Sprintf("%s of its output were lost: the file was cut short or deleted, by a power cut or another program", humanize.IBytes(uint64(t.LostBytes))))
	}
	if t.NotInherited != nil {
		notes = append(notes, fmt.Sprintf("it has the daemon's tighter limits, not its caller's: %s; %s", Shortfalls(t.NotInherited), LimitsRemedy))
	}
	return append(notes, fileNotes(t)...)
}

func death(t task.Task) string {
	switch {
	case t.KilledBy == task.OutOfMemory && t.Memory > 0:
		return fmt.Sprintf("it ran out of memory, and the kernel killed it; its limit is %s", humanize.IBytes(uint64(t.Memory)))
	case t.KilledBy == task.OutOfMemory:
		return "it ran out of memory, and the kernel killed a process of it"
	}
	what := "the SIGKILL did not come from taskd"
	if t.ExitCode != nil {
		what = "a shell gives exit code 137 after a SIGKILL, which did not come from taskd"
	}
	return what + "; another program may have sent it, or the kernel at a limit on memory or CPU time"
}

func processes(count int, oldest []task.Process) string {
	var names []string
	for _, p := range oldest[:min(len(oldest), shownProcesses)] {
		names = append(names, fmt.Sprintf("%s pid %d", text.Printable(p.Name), p.Pid))
	}
	if count > len(names) {
		names = append(names, fmt.Sprintf("%d more", count-len(names)))
	}
	return fmt.Sprintf("%s (%s)", english.Plural(count, "process", "processes"), strings.Join(names, ", "))
}
