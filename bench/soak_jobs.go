package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

// soakJobs are what the clients do. Each checks every answer that it gets.
var soakJobs = []struct {
	name string
	do   func(*taskd) error
}{
	{"run", func(d *taskd) error { return d.run(d.shell("echo done")) }},
	{"cli", runFromCLI},
	{"poll", pollByCursor},
	{"large", readLargeOutput},
	{"serve", serveAndKill},
	{"hang up", hangUp},
	{"stdin", func(d *taskd) error { return answerPrompt(d, task.Pipe) }},
	{"pty", func(d *taskd) error { return answerPrompt(d, task.Terminal) }},
	{"timeout", timeOut},
	{"retries", failWithDependant},
	{"batch", runBatch},
	{"tidy", listAndClean},
}

func (d *taskd) submit(spec task.Spec) (task.Ref, error) {
	t, err := d.api.Submit(d.ctx, spec)
	return task.RefTo(t.ID), err
}

func (d *taskd) expectEnd(want task.State, refs ...task.Ref) error {
	waited, err := d.api.Wait(d.ctx, api.WaitRequest{Selection: api.Selection{Tasks: refs}})
	for _, t := range waited.Tasks {
		err = errors.Join(err, expect("task "+string(task.RefTo(t.ID)), t.State, want))
	}
	return err
}

func (d *taskd) expectMatch(ref task.Ref, pattern string) error {
	waited, err := d.api.Wait(d.ctx, api.WaitRequest{Selection: api.Selection{Tasks: []task.Ref{ref}}, Until: pattern})
	return errors.Join(err, expect("the wait for "+pattern, waited.Reason, api.Matched))
}

func runFromCLI(d *taskd) error {
	output, err := read(d.ctl.commandIn(d.ctx, "run", "--", "echo", "a b"))
	return errors.Join(err, expect("the output", output, "a b"))
}

func pollByCursor(d *taskd) error {
	ref, err := d.submit(d.shell("for n in 1 2 3; do echo $n; sleep 0.1; done"))
	if err != nil {
		return err
	}
	query, seen := api.OutputQuery{Budget: task.Budget{View: "head"}, Wait: time.Second}, ""
	for {
		output, err := d.api.Output(d.ctx, ref, query)
		if err != nil {
			return err
		}
		query.Cursor, seen = output.Cursor, seen+output.Content
		if output.Task.EndedAt != nil && output.Cursor == output.Task.OutputBytes {
			return expect("the pages", seen, "1\n2\n3\n")
		}
	}
}

func readLargeOutput(d *taskd) error {
	const size = 1_288_895
	ref, err := d.submit(d.shell("seq 200000"))
	if err != nil {
		return err
	}
	var followed strings.Builder
	followErr := d.api.Stream(d.ctx, ref, &api.Stream{To: &followed, Follow: true})
	line, lineErr := d.api.Output(d.ctx, ref, api.OutputQuery{Lines: "100000:100000"})
	auto, autoErr := d.api.Output(d.ctx, ref, api.OutputQuery{Budget: task.Budget{View: "auto"}})
	found, searchErr := d.api.Search(d.ctx, ref, api.SearchQuery{Pattern: "^123456$"})
	_, err = d.api.Remove(d.ctx, api.RemoveRequest{Selection: api.Selection{Tasks: []task.Ref{ref}}})
	return errors.Join(followErr, lineErr, autoErr, searchErr, err,
		expect("bytes followed", followed.Len(), size),
		expect("the line is shown", strings.Contains(line.Content, "100000\n"), true),
		expect("the view is cut", auto.Truncated, true),
		expect("the match is shown", strings.Contains(found.Content, "123456"), true))
}

func serveAndKill(d *taskd) error {
	ref, err := d.submit(d.shell("echo listening; " + sleeper))
	if err != nil {
		return err
	}
	err = d.expectMatch(ref, "listening")
	for _, paused := range []bool{true, false} {
		_, pauseErr := d.api.SetPaused(d.ctx, api.Selection{Tasks: []task.Ref{ref}}, paused)
		err = errors.Join(err, pauseErr)
	}
	return errors.Join(err, d.kill(d.ctx, ref), d.expectEnd(task.Killed, ref))
}

// hangUp leaves in mid-request, as an agent does that is cancelled.
func hangUp(d *taskd) error {
	ref, err := d.submit(d.shell(sleeper))
	if err != nil {
		return err
	}
	impatient, cancel := context.WithTimeout(d.ctx, 100*time.Millisecond)
	defer cancel()
	_, err = d.api.Output(impatient, ref, api.OutputQuery{UntilEnd: true})
	return errors.Join(expect("the end of the wait", err, context.DeadlineExceeded), d.kill(d.ctx, ref))
}

func answerPrompt(d *taskd, input task.Input) error {
	spec := d.shell(`printf 'Continue? '; read answer; test "$answer" = yes`)
	spec.Input = input
	ref, err := d.submit(spec)
	if err != nil {
		return err
	}
	matchErr := d.expectMatch(ref, "Continue")
	_, err = d.api.Send(d.ctx, ref, api.SendRequest{Data: "yes\n"})
	return errors.Join(matchErr, err, d.expectEnd(task.Succeeded, ref))
}

func timeOut(d *taskd) error {
	spec := d.shell(sleeper)
	spec.Timeout = task.Duration(100 * time.Millisecond)
	ref, err := d.submit(spec)
	if err != nil {
		return err
	}
	return d.expectEnd(task.TimedOut, ref)
}

func failWithDependant(d *taskd) error {
	failing, dependant := d.shell("exit 3"), d.shell("true")
	failing.Retries = 1
	first, err := d.submit(failing)
	if err != nil {
		return err
	}
	dependant.After = []task.Ref{first}
	second, err := d.submit(dependant)
	return errors.Join(err, d.expectEnd(task.Failed, first), d.expectEnd(task.Skipped, second))
}

func runBatch(d *taskd) error {
	ids, err := d.submitMany("soak", 8, 10, "true")
	if err != nil {
		return err
	}
	refs := make([]task.Ref, len(ids))
	for i, id := range ids {
		refs[i] = task.RefTo(id)
	}
	return d.expectEnd(task.Succeeded, refs...)
}

// listAndClean leaves what another client may still be reading.
func listAndClean(d *taskd) error {
	page, listErr := d.api.List(d.ctx, api.ListQuery{})
	_, err := d.api.Clean(d.ctx, api.CleanRequest{OlderThan: task.Duration(30 * time.Second)})
	return errors.Join(listErr, err, expect("the list has tasks", len(page.Tasks) > 0, true))
}
