package history_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// script prints what go test -v does. The tests in FAILING fail, or else those in
// the file broken. With the file luck, it waits for input after the first.
const script = `#!/bin/sh
status=0
for name in alpha beta; do
	echo "=== RUN   Test_$name"
	case "${FAILING:-$(cat broken)}" in
	*$name*) status=1; echo "    shop_test.go:7: got $name"; echo "--- FAIL: Test_$name (0.00s)" ;;
	*) echo "--- PASS: Test_$name (0.00s)" ;;
	esac
	if [ -e luck ]; then read -r line; rm luck; fi
done
if [ $status = 0 ]; then printf 'PASS\nok  \tshop\t0.1s\n'; else printf 'FAIL\nFAIL\tshop\t0.1s\n'; fi
exit $status
`

func newScripted(t *testing.T) *project {
	p := newProject(t)
	p.write("run-tests", script)
	p.write("broken", "alpha")
	return p
}

func TestATaskThatNobodyReadCounts(t *testing.T) {
	p := newScripted(t)
	p.write("go", script) // no name says that it tests
	p.commit()
	p.Ctl("submit", "--", "./run-tests")
	p.Try("wait", "1")
	p.write("broken", "alpha beta")
	p.Try("run", "--", "./go")
	p.Ctl("shutdown")
	p.run("./run-tests").is("alpha:same:head1 beta:same since2")
}

func TestWhatOnlyShowsALogIsNoRun(t *testing.T) {
	p := newScripted(t)
	p.write("log", p.run("./run-tests").Content)
	p.write("broken", "")
	p.run("./run-tests").is("since1 gone:alpha")
	p.run("cat log").is("alpha")
	p.run("./run-tests").is("since2")
}

func TestOutcomesGoWithTheirTasks(t *testing.T) {
	p := newScripted(t)
	p.run("./run-tests")
	p.run("./run-tests")
	p.Ctl("rm", "2")
	p.run("./run-tests").is("alpha:same since1")
	p.Ctl("clean")
	p.run("./run-tests").is("alpha")
	p.WriteConfig("[storage]\nretention = \"1ms\"\n")
	p.Ctl("shutdown")
	testkit.Eventually(t, "the output expires", func() bool { return p.Status("4").OutputRemoved })
	p.WriteConfig("")
	p.Ctl("shutdown")
	p.run("./run-tests").is("alpha")
}

func TestProjectsAndParamsKeepRunsApart(t *testing.T) {
	p := newScripted(t)
	p.write("other/broken", "alpha")
	for range 2 {
		p.Ctl("submit", "--each", "FAILING=alpha,none", "--", "./run-tests")
		p.Try("wait", "--all")
	}
	p.brief("output", "2").is("")
	p.brief("output", "3").is("alpha:same since1")
	p.brief("output", "4").is("since2")
	p.run("./run-tests").is("alpha")
	p.run("cd other && ../run-tests").is("alpha")
}

func TestBaselineNoneSwitchesItOff(t *testing.T) {
	p := newScripted(t)
	first := p.run("./run-tests")
	if off := p.run("./run-tests", "--baseline=none").is("alpha"); off.Content != first.Content {
		t.Errorf("got %q", off.Content)
	}
	if plain := p.Ctl("output", "2"); plain+"\n" != first.Content {
		t.Errorf("the tail is %q", plain)
	}
	p.run("./run-tests").is("alpha:same since2")
}

func TestFailuresThroughAPipeAreNoBaseline(t *testing.T) {
	p := newScripted(t)
	const piped = "./run-tests | cat"
	p.run(piped)
	if got := p.run(piped).Baseline; got != nil {
		t.Errorf("the baseline is task %d", *got)
	}
	p.write("broken", "")
	p.run(piped)
	p.write("broken", "alpha")
	p.run(piped)
	if got := p.run(piped).Baseline; got == nil || *got != 3 {
		t.Errorf("the baseline is %v", got)
	}
}

func TestCondenseKeepComparesButKnowsNoFiles(t *testing.T) {
	p := newScripted(t)
	p.write("log", p.Try("run", "--", "./run-tests").Stdout)
	p.commit()
	p.run("./run-tests")
	p.brief("condense", "--keep", "log").is("alpha:same since2")
	p.brief("condense", "log").is("alpha")
}

func TestAnOutcomeWithoutItsOutput(t *testing.T) {
	p := newScripted(t)
	p.commit()
	p.Info()
	const secret = "0utput-that-is-not-stored"
	text := "--- FAIL: Test_alpha (0.00s)\n    shop_test.go:7: " + secret + "\nFAIL\nFAIL\tshop\t0.1s\n"
	compare := func(started time.Time) string {
		origin := api.Origin{Command: "go test", Cwd: p.Work, ExitCode: new(1), Started: started}
		compared, err := p.Client().Compare(t.Context(), origin, strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(compared)
	}
	before := time.Now()
	got := []string{compare(before)}
	p.write("notes", "an edit")
	got = append(got, compare(time.Now()), compare(before), compare(time.Time{}))
	want := "{1 []} {2 [[Since task 1: 1 as before] [Failed on this commit without edits in task 1: Test_alpha]]} " +
		"{3 [[Since task 2: 1 as before]]} {4 [[Since task 3: 1 as before]]}"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
	_ = filepath.WalkDir(p.Dir, func(path string, entry os.DirEntry, _ error) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
			t.Errorf("%s holds the output", path)
		}
		return nil
	})
}

func TestARunningTaskTellsItsUsualLengthAndItsFailuresSoFar(t *testing.T) {
	p := newScripted(t)
	p.run("./run-tests")
	p.write("luck", "")
	p.Ctl("submit", "--stdin", "--", "./run-tests")
	p.Ctl("wait", "2", "--until", "FAIL")
	if got := p.brief("output", "2"); !regexp.MustCompile(`^\[Usually takes [\d.m]+s; 1 failure so far: Test_alpha\]\n`).MatchString(got.Content) {
		t.Errorf("got %s", got.Content)
	}
	if got := p.Ctl("status", "2"); !regexp.MustCompile(`so far, usually \S+, with 1 failure;`).MatchString(got) {
		t.Errorf("got %s", got)
	}
	p.Ctl("kill", "2")
	p.brief("output", "2").is("alpha:same since1")

	for _, id := range []string{"3", "4"} {
		p.Ctl("submit", "--stdin", "-c", "echo ready; read -r line")
		p.Ctl("wait", id, "--until", "ready")
		if got := p.brief("output", id); strings.HasPrefix(got.Content, "[Usually takes") != (id == "4") || got.Task.State != task.Running {
			t.Errorf("task %s: %s", id, got.Content)
		}
		p.Ctl("send", id, "go")
		p.Ctl("wait", id)
	}
}

func TestAHistoryThatCannotBeReadLeavesTheAnswer(t *testing.T) {
	p := newScripted(t)
	first := p.run("./run-tests")
	p.Ctl("shutdown")
	db, err := sql.Open("sqlite", p.Database())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.ExecContext(t.Context(), `UPDATE outcomes SET content = '{'`); err != nil {
		t.Fatal(err)
	}
	db.Close()
	if got := p.run("./run-tests").is("alpha"); got.Content != first.Content {
		t.Errorf("got %q", got.Content)
	}
}
