package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// jobScript notes its start and end in the ledger, which taskd knows nothing of.
// Appends are atomic, so the ledger also gives the order of all events.
const jobScript = `
name=$1 lines=$2 nap=$3
echo "start $name" >>ledger
run=$(grep -cx "start $name" ledger)
shift $((2 + run))
seq -f "$name run $run early %g" "$lines"
if [ "$nap" = gate ]; then
	until [ -e "gate-$name" ] || [ ! -e ledger ]; do sleep 0.05; done
else
	sleep "$nap"
fi
seq -f "$name run $run late %g" "$lines" >&2
echo "end $name" >>ledger
[ "$1" != SIGKILL ] || kill -9 $$
exit "$1"
`

// Two naps are not a number of seconds.
const (
	untilGate = "gate" // the job waits for openGate
	instant   = ""     // it prints nothing, and needs no program beside its shell
)

// holdSlot takes a lock that the kernel keeps for as long as a process of the job lives.
const holdSlot = `exec 9>"slot-${TASKD_SLOT:?}"; flock -n 9 || echo "shared %s" >>ledger; `

// job is a task as it was planned, and what its client saw of it.
type job struct {
	name    string
	lines   int
	nap     string
	results []string // of each attempt: an exit code, or SIGKILL
	group   string
	delay   time.Duration
	halt    string // kill or pause, if that was done to its whole batch
	after   *job
	batch   []*job // all of its batch
	paused  bool
	killed  bool

	planned  time.Time
	id       int64   // 0 if no client was told that it was accepted
	status   *int    // with which run or wait exited
	streamed *string // by run or output --follow
}

func installJobScript(h *testkit.Home) {
	writeFile(h, "job.sh", jobScript)
	writeFile(h, "ledger", "")
}

func (j *job) command() string {
	var first string
	if j.group == slotted {
		first = fmt.Sprintf(holdSlot, j.name)
	}
	if j.delay != 0 {
		first += "date +%s%N >>began-" + j.name + "; "
	}
	if j.nap == instant {
		return first + fmt.Sprintf("echo start %[1]s >>ledger; echo end %[1]s >>ledger; exit %s", j.name, j.results[0])
	}
	return first + fmt.Sprintf("exec sh job.sh %s %d %s %s", j.name, j.lines, j.nap, strings.Join(j.results, " "))
}

func (j *job) options() []string {
	args := []string{"--key", j.name, "--retries", itoa(len(j.results) - 1), "-c", j.command()}
	if j.group != "" {
		args = append(args, "--group", j.group)
	}
	if j.after != nil {
		args = append(args, "--after", j.after.ref())
	}
	if j.delay != 0 {
		args = append(args, "--delay", j.delay.String())
	}
	return args
}

func (j *job) ref() string { return string(task.RefTo(j.id)) }

func (j *job) openGate(h *testkit.Home) { writeFile(h, "gate-"+j.name, "") }

// output is what so many complete runs print.
func (j *job) output(runs int) string {
	var text strings.Builder
	for run := 1; run <= runs; run++ {
		for _, half := range []string{"early", "late"} {
			for line := 1; line <= j.lines; line++ {
				fmt.Fprintf(&text, "%s run %d %s %d\n", j.name, run, half, line)
			}
		}
	}
	return text.String()
}

// ledger holds the line numbers of each entry, such as "start c1-7".
type ledger map[string][]int

func readLedger(h *testkit.Home) ledger {
	text, err := os.ReadFile(filepath.Join(h.Work, "ledger"))
	if err != nil {
		h.T.Error(err)
	}
	entries := ledger{}
	for i, line := range strings.Split(string(text), "\n") {
		entries[line] = append(entries[line], i)
	}
	return entries
}

// awaitProgress returns once the ledger has some twenty more lines.
func awaitProgress(h *testkit.Home) {
	size := func() int64 {
		info, err := os.Stat(filepath.Join(h.Work, "ledger"))
		if err != nil {
			return 0
		}
		return info.Size()
	}
	goal, deadline := size()+300, time.Now().Add(testkit.Timeout)
	for ; size() < goal; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			h.T.Errorf("no task ran for %v", testkit.Timeout)
			return
		}
	}
}

func (l ledger) starts(j *job) []int { return l["start "+j.name] }
func (l ledger) ends(j *job) []int   { return l["end "+j.name] }

func note(h *testkit.Home, entry string) {
	file, err := os.OpenFile(filepath.Join(h.Work, "ledger"), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(entry + "\n")
	}
	if err != nil {
		h.T.Error(err)
	}
}

func writeFile(h *testkit.Home, name, text string) {
	if err := os.WriteFile(filepath.Join(h.Work, name), []byte(text), 0o600); err != nil {
		h.T.Error(err)
	}
}

func itoa(n int) string { return strconv.Itoa(n) }
