package terminal

import (
	"fmt"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func openTop(t *testing.T, h *testkit.Home, width, height int) *terminal {
	t.Helper()
	term := openTerminal(t, h, width, height, bash...)
	term.enter("taskctl top; echo status=$?")
	term.sees(`^\? help`)
	return term
}

// echoing starts a task that prints what the test sends it.
func echoing(h *testkit.Home, name string) { h.Ctl("submit", "--name", name, "--stdin", "--", "cat") }

func TestTopFollowsTasksAndOutput(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]int{{80, 24}, {132, 43}, {250, 70}} {
		t.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(t *testing.T) {
			t.Parallel()
			h := testkit.NewHome(t)
			term := openTop(t, h, size[0], size[1])
			term.sees("no tasks yet")

			echoing(h, "server")
			term.sees(`^> +1 +running +\d+s .* server`, "no output; running")
			h.Ctl("send", "server", "listening")
			h.Ctl("send", "server", "-n", "Continue? ")
			term.sees(`^> +1 .* Continue\?`, `^listening\nContinue\?$`)

			finished(h, "echo first; echo it broke; echo; exit 3")
			h.Ctl("submit", "--after", "server", "--", "true")
			screen := term.sees(`^> +1 .*\n +3 +queued .* waiting for task 1\n +2 +failed \(3\) .* it broke$`, "1 queued  1 running  1 failed")
			if lines := strings.Split(screen, "\n"); !strings.HasSuffix(lines[size[1]-1], "q quit") {
				t.Errorf("the keys are not on the last line:\n%s", screen)
			}
			if !term.hasColour() {
				t.Error("the states have no colour")
			}
			term.press("End")
			term.sees(`^> +2 `, "^first\nit broke$", "!^listening")

			h.Ctl("rm", "2")
			term.sees(`^> +3 +queued`, "!it broke")
			term.press("?")
			term.sees("select a task", "quit; the tasks go on")
			term.press("Space", "q")
			term.sees("taskctl top; echo", "^status=0", "!LAST LINE")
			if state := h.Status("server").State; state != task.Running {
				t.Errorf("after top the task is %s", state)
			}
		})
	}
}

func TestTopSteersTheSelectedTask(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	echoing(h, "chosen")
	term := openTop(t, h, 80, 24)
	term.sees(`^> +1 `)
	term.press("i")
	term.enter("quit xx")
	term.sees("^quit xx$")

	term.press("p")
	term.sees(`^> +1 +paused`)
	term.press("p")
	term.sees(`^> +1 +running`)
	term.press("r")
	term.sees("^task 1 is still running")
	term.press("x", "n", "d")
	term.sees("task 1 has not ended", `^> +1 +running`)

	term.press("x")
	term.sees(`^kill task 1 \(chosen\)\? y/n`)
	echoing(h, "newcomer") // takes the row of the task that the question is about
	term.sees(`^ +2 +running.*\n> +1 `)
	term.press("y")
	term.sees(`^ +2 +running`, `^> +1 +killed`)

	term.press("r")
	term.sees(`^> +3 +running .* chosen`)
	term.press("End", "d", "y")
	term.sees("task 1 is removed", `!^. +1 `)
	if result := h.Try("status", "1"); result.Code != task.ExitOwnFailure {
		t.Errorf("task 1 is still there: %+v", result)
	}
}

func TestTopScrollsSearchesAndSwitchesView(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Ctl("submit", "--stdin", "--max-lines", "2", "-c", "echo needle; seq 100000; echo 'main.c:3:1: error: f(x'; seq 100001 100050; cat")
	term := openTop(t, h, 80, 24)
	term.sees("^100040$", "^100050$")

	term.press("PageUp")
	term.sees("^100030$", "!^100050$")
	h.Ctl("send", "1", "later")
	term.sees("G for newer", "^100030$", "!^later$")
	term.press("G")
	term.sees("^100050\nlater$", "!G for newer")

	term.press("/")
	term.enter("F(X") // not a regular expression
	term.sees("no match")
	term.press("Escape")
	term.sees("─ tail ─", "^later$")
	term.press("/")
	term.enter("^9[58]000$")
	term.sees("match 2 of 2", "^98000$")
	term.press("n")
	term.sees("match 1 of 2", "^95000$")
	term.press("/")
	term.enter("needle") // far above what the tail holds
	term.sees("─ matches", "^1:needle\n2-1$")
	term.press("Escape")
	term.sees("─ tail ─", "^later$")

	term.press("v")
	term.sees("─ brief", `^\[Brief`)
	term.press("V", "V")
	term.sees("─ head", "^needle\n1$")
	term.press("V", "/")
	term.sees("─ build", "lines truncated by taskd")
	term.enter("f(x")
	term.sees("match 1 of 1", "^main.c:3:1: error")
	term.press("Enter")
	term.sees("!LAST LINE", "^main.c:3:1: error")
}

func TestTopFiltersAndKeepsRunningTasksInSight(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	finished(h, "exit 7", "--name", "ancient")
	h.Ctl("group", "set", "one", "--parallel", "1")
	writeFile(h, "jobs", strings.Repeat("sleep 600\n", 400))
	h.Ctl("submit", "--batch", "jobs", "--group", "one")
	writeFile(h, "doomed", strings.Repeat("true\n", 400))
	h.Ctl("submit", "--batch", "doomed", "--after", h.Ctl("submit", "--after", "2", "--", "true"))
	h.Ctl("kill", "402")
	term := openTop(t, h, 120, 24)
	term.sees(`^> +2 +running`, "399 queued  1 running  1 failed  1 killed  400 skipped", " 201 not listed$")

	term.press("f")
	term.enter("failed")
	term.sees(`^> +1 +failed \(7\) .* ancient`, "filter: failed", "!sleep")
	term.press("f", "C-u")
	term.enter("SLEEP 399")
	term.sees(`^> +399 +queued.*\n\n`)
	term.press("f")
	term.enter("x")
	term.sees("no task passes")
	term.press("Escape")
	term.sees(`^. +2 +running`, "!filter:")
}

func TestTopFindsATaskOfAnyAge(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	h := testkit.NewHome(t)
	finished(h, "echo relic", "--name", "ancient")
	h.Ctl("submit", "--", "sleep", "600")
	writeFile(h, "doomed", strings.Repeat("true\n", 2100))
	h.Ctl("submit", "--batch", "doomed", "--after", "2")
	h.Ctl("kill", "2")
	term := openTop(t, h, 120, 24)
	term.sees(" 1802 not listed$")
	for _, text := range []string{"ANCIENT", "succeeded relic", "1 echo"} {
		term.press("f", "C-u")
		term.enter("true")
		term.sees("more not listed$", "!ancient")
		term.press("f", "C-u")
		term.enter(text)
		term.sees(`^> +1 +succeeded .* ancient +relic\n\n`, "^relic$", "!not listed")
	}
	term.press("d", "y")
	term.sees("no task passes")
}

func TestTopShowsTheQueueAsItWillStart(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Ctl("group", "set", "one", "--parallel", "1")
	h.Ctl("submit", "--group", "one", "--", "sleep", "600")
	h.Ctl("submit", "--group", "one", "--priority", "9", "--after", "1", "--", "true")
	for _, priority := range []string{"0", "5", "0"} {
		h.Ctl("submit", "--group", "one", "--priority", priority, "--", "sleep", "600")
	}
	term := openTop(t, h, 80, 24)
	term.sees(`^> +1 +running.*\n +4 +queued.*\n +3 +queued.*\n +5 +queued.*\n +2 +queued`)
	h.Ctl("move", "5", "--priority", "7")
	term.sees(`^> +1 +running.*\n +5 +queued.*\n +4 +queued.*\n +3 +queued.*\n +2 +queued`)

	writeFile(h, "jobs", strings.Repeat("sleep 600\n", 400))
	h.Ctl("submit", "--batch", "jobs", "--group", "one")
	term.sees(`^> +1 +running.*\n +5 +queued.*\n +4 +queued.*\n +3 +queued.*\n +6 +queued`)
}

func TestTopTellsTheRowsOfABatchApart(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Ctl("group", "set", "gpu", "--slots", "left")
	h.Ctl("submit", "--group", "gpu", "--each", "model=small", "--each", "rate=0.1,0.01", "--each", "seed=1..2",
		"-c", "sleep 600 # a command that is too long for its column")
	term := openTop(t, h, 80, 24)
	term.sees(`^> +1 +running .* rate=0.1 seed=1\b.*\n +2 +queued .* rate=0.1 seed=2\b.*\n +3 +queued .* rate=0.01 seed=1\b`,
		"!^[ >].*model", "^─ 1 model=small rate=0.1 seed=1 sleep")
	term.resize(160, 24)
	term.sees(`^> +1 +running .* gpu +left `)
	term.press("f")
	term.enter("rate=0.01 seed=2")
	term.sees(`^> +4 +queued.*\n\n`)
	term.press("x")
	term.sees(`^kill task 4 \(model=small rate=0.01 seed=2 `)

	term.press("n", "f", "C-u")
	term.enter("checks")
	writeFile(h, "jobs", "true first\ntrue second\n")
	h.Ctl("submit", "--batch", "jobs", "--name", "checks")
	term.sees("checks: true first", "checks: true second")
}

func TestTopSurvivesItsDaemon(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	echoing(h, "server")
	term := openTop(t, h, 80, 24)
	term.sees(`^> +1 +running`)

	h.KillDaemon()
	h.Ctl("send", "server", "after the crash")
	finished(h, "true")
	term.sees("^after the crash$", `^ +2 +succeeded`)

	h.Ctl("shutdown")
	term.sees("no daemon answers", "^after the crash$")
	if _, err := h.Client().Info(t.Context()); err == nil {
		t.Error("top undid the shutdown")
	}
	term.press("s")
	term.sees("!no daemon answers", "the daemon runs as process")
	h.Ctl("send", "server", "after the shutdown")
	term.sees("^after the shutdown$")
}

func TestTopSurvivesAnySize(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	finished(h, "printf '%0100d日本\\n' 7")
	term := openTop(t, h, 80, 24)
	term.sees("^0{80}\n0{19}7日本$")
	term.resize(101, 30)
	term.sees("^0{99}7\n日本$")
	term.resize(3, 2)
	term.sees(`\Ata…\n\? …`)
	term.press("PageUp", "j", "Enter", "G", "Enter")
	term.resize(160, 50)
	term.sees("^0{99}7日本$", `^> +1 +succeeded`)
}

func TestTopShowsEscapeCodesHarmlessly(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	const codes = "\x1b]2;changed\a\x1b]52;c;aGk=\a\x1b[2J\x1b[H\x1b[?1049l\x1b[6n\x1b(0\x1b[31m"
	writeFile(h, "output", "before\n"+codes+"plain\n10%\r100%\n\u009b2J\u202eflipped\xff\x00\tend\n")
	finished(h, "cat output # "+codes, "--name", codes)
	term := openTerminal(t, h, 120, 24, bash...)
	term.enter("NO_COLOR=yes taskctl top")
	term.sees("^taskd  1 succeeded", `^> +1 +succeeded .* \\x1b\]2;changed`, `^before\nplain\n100%\n2J\\u202eflipped� +end$`)
	term.press("d")
	term.sees(`^remove task 1 \(\\x1b`)
	if state := term.tmux("display-message", "-p", "#{alternate_on} #{pane_title}"); !strings.HasPrefix(state, "1 ") || strings.Contains(state, "changed") {
		t.Errorf("the terminal obeyed the task: %s", state)
	}
	if term.hasColour() || term.tmux("list-buffers") != "" {
		t.Error("there is colour despite NO_COLOR, or the clipboard was written")
	}
}

func TestTopRefusesAPipeAndAnUnknownGroup(t *testing.T) {
	t.Parallel()
	term := openTerminal(t, testkit.NewHome(t), 200, 24, bash...)
	term.run("taskctl top >file", task.ExitOwnFailure)
	term.sees("needs a terminal.*taskctl list")
	term.run("taskctl top --group nowhere", task.ExitOwnFailure)
	term.sees("taskctl: .*nowhere")
}
