package terminal

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestListFitsTheTerminalAndCutsNothingForAPipe(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	long := "exit 3 # " + strings.Repeat("日本語 wide ", 30) + "END"
	finished(h, long, "--name", strings.Repeat("name", 20))
	h.Ctl("submit", "--after", "1", "-c", "echo one\necho two")
	term := openTerminal(t, h, 80, 24, bash...)
	for _, width := range []int{40, 80, 200} {
		term.resize(width, 24)
		term.run("taskctl list", 0)
		term.sees(`^ID +STATE .*\n 2  skipped .*echo one\\necho two.*\n 1  failed \(3\) .* exit 3 # 日本語.*…\nstatus=0`)
	}
	term.sees(`^ 1 .* \d+[sm] ago +\d+m?s `, `^ 2 .*task 1`)
	for command, want := range map[string]bool{"taskctl list": true, "NO_COLOR= taskctl list": true, "NO_COLOR=1 taskctl list": false, "TERM=dumb taskctl list": false, "taskctl list | cat": false} {
		term.run(command, 0)
		if term.hasColour() != want {
			t.Errorf("%s: colour is %v", command, !want)
		}
	}
	if piped := h.Ctl("list"); !strings.HasSuffix(piped, long) || strings.Contains(piped, "\x1b") {
		t.Errorf("a pipe got %q", piped)
	}
}

func TestWaitDrawsABarOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	for range 4 {
		h.Ctl("submit", "--stdin", "-c", "read code; exit $code")
	}
	if result := h.Try("wait", "--all", "--timeout", "200ms"); result.Code != task.ExitStillRunning || result.Stderr != "" {
		t.Errorf("without a terminal: %+v", result)
	}
	term := openTerminal(t, h, 80, 24, bash...)
	term.run("taskctl wait --all --timeout 200ms", task.ExitStillRunning)
	term.enter("clear; taskctl wait --all; echo status=$?")
	term.sees("^░+ 0/4, ")
	h.Ctl("send", "1", "0")
	term.sees("^█+░+ 1/4, ")
	h.KillDaemon()
	h.Ctl("send", "2", "5")
	h.Ctl("send", "3", "0")
	term.sees(`^█+░+ 3/4, 1 unsuccessful, \w+, about \w+ left$`)
	h.Ctl("send", "4", "0")
	term.sees(`\A1 succeeded.*\n2 failed.*\n3 .*\n4 .*\nstatus=5`, "![█░]")
}

func TestAMistypedWordGetsASuggestion(t *testing.T) {
	h := testkit.NewHome(t)
	for typed, want := range map[string]string{
		"lsit": "`taskctl list`", "stauts 1": "`taskctl status`", "KILL 1": "`taskctl kill`", "sub": "`taskctl submit`",
		"tpo": "`taskctl top`", "add make": "`taskctl submit`", "follow 1": "`taskctl output --follow`",
		"group lst": "`taskctl group list`", "group add x": "`taskctl group set`", "output 1 --folow": "--follow",
		"frobnicate": "", "xy": "", "list --colour": "",
	} {
		result := h.Try(strings.Fields(typed)...)
		_, got, _ := strings.Cut(result.Stderr, "did you mean ")
		got, _, _ = strings.Cut(got, "?")
		if got != want || result.Code != task.ExitOwnFailure {
			t.Errorf("%s: want the suggestion %q, got %+v", typed, want, result)
		}
	}
}

// The verbs and their options are read from the program, so a new one is covered.
func TestEachVerbsHelpHasAnExampleWithItsOwnOptions(t *testing.T) {
	h := testkit.NewHome(t)
	var checked []string
	var check func(verb ...string)
	check = func(verb ...string) {
		help, name := h.Ctl(append(verb, "--help")...), strings.Join(append([]string{"taskctl"}, verb...), " ")
		_, verbs, _ := strings.Cut(help, "COMMANDS:\n")
		verbs, _, _ = strings.Cut(verbs, "\n\n")
		if len(verb) == 0 { // the program's own help has a list for each job
			_, jobs, _ := strings.Cut(help, "\nStart:\n")
			verbs = strings.Join(regexp.MustCompile(`(?m)^  .*\n`).FindAllString(jobs, -1), "")
		}
		for line := range strings.Lines(verbs) {
			if sub := strings.Fields(line)[0]; sub != "help," {
				check(append(verb, sub)...)
			}
		}
		checked = append(checked, name)
		_, examples, _ := strings.Cut(help, "Example:\n")
		examples, options, _ := strings.Cut(examples, "OPTIONS:")
		if !strings.Contains(examples, name) {
			t.Errorf("the help of %s has no example", name)
		}
		for _, option := range regexp.MustCompile(` --[a-z-]+`).FindAllString(examples, -1) {
			if verbs == "" && !strings.Contains(options, option) {
				t.Errorf("an example of %s has the unknown option%s", name, option)
			}
		}
	}
	check()
	if all := fmt.Sprintln(checked); !strings.Contains(all, "taskctl group resume") || !strings.Contains(all, "taskctl top") {
		t.Errorf("only these were found: %s", all)
	}
}
