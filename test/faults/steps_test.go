package faults

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// step is a call of crashpoint.Reach, and what a death there must lead to.
type step struct {
	name string
	// late steps come after the task's process has exited.
	late bool
	// alone is the task's state if only this process dies, and together if the
	// daemon and the keeper both do. Failed is its true end.
	alone, together task.State
	// unstarted says that a task which is lost here has not run.
	unstarted bool
}

// eitherWay stands where the other process may or may not have got further.
const eitherWay task.State = ""

var steps = []step{
	{name: "client-sent", alone: task.Failed, together: eitherWay},
	{name: "daemon-claiming", alone: task.Failed, together: task.Failed},
	{name: "daemon-claimed", alone: task.Failed, together: eitherWay, unstarted: true},
	{name: "daemon-accepted", alone: task.Failed, together: eitherWay},
	{name: "client-answered", alone: task.Failed, together: task.Lost},
	{name: "keeper-asked", alone: task.Lost, together: task.Lost, unstarted: true},
	{name: "keeper-spawned", alone: task.Lost, together: task.Lost},
	{name: "keeper-journaled-start", alone: task.Lost, together: task.Lost},
	{name: "daemon-heard-start", alone: task.Failed, together: task.Lost},
	{name: "keeper-reaped", late: true, alone: task.Lost, together: task.Lost},
	{name: "keeper-journaled-exit", late: true, alone: task.Failed, together: task.Failed},
	{name: "daemon-heard-exit", late: true, alone: task.Failed, together: task.Failed},
	{name: "daemon-recorded-exit", late: true, alone: task.Failed, together: task.Failed},
	{name: "keeper-acknowledged", late: true, alone: task.Failed, together: task.Failed},
}

func TestDeathAtEachStep(t *testing.T) {
	t.Parallel()
	needProcfs(t)
	for _, s := range steps {
		t.Run(s.name+"/alone", func(t *testing.T) { s.try(t, s.alone, 0) })
		t.Run(s.name+"/together", func(t *testing.T) { s.try(t, s.together, keepers|daemons) })
	}
}

func TestEveryCrashpointIsAStep(t *testing.T) {
	call := regexp.MustCompile(`crashpoint\.Reach\("([^"]+)"( \+)?`)
	found := 0
	// The steps of a task on another machine, and of a large batch, are tried elsewhere.
	var elsewhere string
	for _, path := range []string{"../cluster/faults_test.go", "../cluster/faults_trees_test.go", "../survival/batch_test.go"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		elsewhere += regexp.MustCompile(`(var \w*[cC]rashpoints|const crashpoint) = .*`).FindString(string(source))
	}
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range call.FindAllStringSubmatch(string(source), -1) {
			found++
			name, isPrefix := match[1], match[2] != ""
			if !strings.Contains(elsewhere, `"`+name+`"`) && !slices.ContainsFunc(steps, func(s step) bool { return s.name == name || isPrefix && strings.HasPrefix(s.name, name) }) {
				t.Errorf("%s has the crashpoint %s, at which no test kills", path, name)
			}
		}
		return err
	}
	if err := errors.Join(filepath.WalkDir("../../internal", check), filepath.WalkDir("../../cmd", check)); err != nil || found == 0 {
		t.Errorf("%d crashpoints found: %v", found, err)
	}
}

func (s step) try(t *testing.T, want task.State, others target) {
	t.Parallel()
	h := testkit.NewHome(t)
	installJobScript(h)
	h.Env = append(h.Env, "TASKD_CRASHPOINTS="+h.Work)
	h.Info()
	j := &job{name: "only", lines: 3, nap: untilGate, results: []string{"7"}}
	if s.late {
		j.openGate(h)
	}

	writeFile(h, s.name, "")
	submit := []string{"submit", "--key", j.name, "-c", j.command()}
	var printed bytes.Buffer
	first := h.Command("taskctl", submit...)
	first.Env, first.Stdout = append(first.Env, "TASKD_AUTOSTART=0"), &printed
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "the step is reached", func() bool {
		_, err := os.Stat(filepath.Join(h.Work, s.name))
		return err != nil
	})
	killAll(h, others)
	h.Info()

	// A client that lives sends its request again by itself; for a dead one, its script does.
	if err := first.Wait(); (err != nil) != strings.HasPrefix(s.name, "client-") {
		t.Errorf("the first submit ended with %v", err)
	}
	if id := h.Ctl(submit...); id != "1" || !slices.Contains([]string{"", "1\n"}, printed.String()) {
		t.Fatalf("the submit printed %q, and its repeat %q; want task 1", printed.String(), id)
	}
	j.id = 1
	if want != task.Lost { // otherwise recovery has to end the process
		j.openGate(h)
	}
	audit(h, []*job{j}, want != task.Failed)
	record := h.Status("1")
	if want != eitherWay && record.State != want {
		t.Errorf("the task is %s, want %s", record.Outcome(), want)
	}
	if starts := readLedger(h).starts(j); s.unstarted && record.State == task.Lost && starts != nil {
		t.Errorf("the task ran, though its keeper never got that far")
	}
	if next := h.Try("run", "--", "echo", "again"); next.Stdout != "again\n" || next.Code != 0 {
		t.Errorf("the next task: %+v", next)
	}
}

// killAll ends the daemon first, so that it starts no new keeper.
func killAll(h *testkit.Home, kinds target) {
	for _, kind := range []target{daemons, keepers} {
		for _, victim := range servers(h, kind) {
			if kinds&kind != 0 {
				_ = victim.Kill()
				testkit.Eventually(h.T, "a killed process is gone", func() bool { return !testkit.Alive(victim.Pid) })
			}
		}
	}
}
