package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

// needle is in the name, group, command and folder of the tasks that are looked for.
const (
	needle         = "needle"
	selectorRounds = 50
)

// selectors has a row for each way to find the needles. --since gets its value at each call.
var selectors = []selector{
	selectorRow("name", "list", "--name", "need*"),
	selectorRow("group", "list", "--group", needle),
	selectorRow("state", "list", "--state", "failed"),
	selectorRow("match", "list", "--match", "ne+dle"),
	selectorRow("cwd", "list", "--cwd", needle),
	selectorRow("since", "list", "--since"),
	selectorRow("summary", "summary", needle),
}

type selector struct {
	row  *row
	args []string
}

func selectorRow(name string, args ...string) selector {
	work := fmt.Sprintf("`taskctl %s`, for 100 of 100,000 tasks", strings.Join(args, " "))
	return selector{&row{"stored/" + name, work, "with only those stored", inSeconds, ratioAtMost(2)}, args}
}

func selectorRows() (rows []*row) {
	for _, s := range selectors {
		rows = append(rows, s.row)
	}
	return rows
}

func (s selector) command(since time.Time) []string {
	if s.args[len(s.args)-1] == "--since" {
		return append(s.args[:len(s.args):len(s.args)], fmt.Sprint(time.Since(since).Milliseconds(), "ms"))
	}
	return s.args
}

func (s selector) checkFinds(d *taskd, since time.Time) error {
	var found struct {
		api.Page
		Counts map[task.State]int64
	}
	err := d.ctl.decode(&found, append(s.command(since), "--json")...)
	return errors.Join(err, expect("tasks found by "+s.row.name, max(found.Total, found.Counts[task.Failed]), fewTasks))
}

func addNeedles(d *taskd) error {
	spec := d.spec()
	spec.Name, spec.Group, spec.Cwd = needle, needle, task.Text(filepath.Join(d.ctl.lab.dir, needle))
	for range fewTasks {
		spec.Commands = append(spec.Commands, "echo error: "+needle+"; exit 1")
	}
	if _, err := d.api.SetGroup(d.ctx, needle, task.GroupChange{Parallel: batchParallel}); err != nil {
		return err
	}
	batch, err := d.api.SubmitBatch(d.ctx, spec)
	if err != nil {
		return err
	}
	var refs []task.Ref
	for _, id := range batch.IDs {
		refs = append(refs, task.RefTo(id))
	}
	_, err = d.api.Wait(d.ctx, api.WaitRequest{Selection: api.Selection{Tasks: refs}})
	return errors.Join(err, d.expectTasks(task.Failed, fewTasks))
}

// measureSelectors adds the same tasks to a full home and to an empty one.
func measureSelectors(l *lab, full, small *taskd) error {
	since := time.Now()
	// The pause keeps the needles within --since for the time that a call takes to arrive.
	if err := errors.Join(os.Mkdir(filepath.Join(l.dir, needle), 0o700), l.sleep(time.Second), addNeedles(full), addNeedles(small)); err != nil {
		return err
	}
	syscall.Sync()
	for _, s := range selectors {
		if !l.wants(s.row) {
			continue
		}
		on := func(d *taskd) trial { return timed(func() error { return d.ctl.run(s.command(since)...) }) }
		if err := errors.Join(s.checkFinds(full, since), s.checkFinds(small, since), l.compare(s.row, selectorRounds, on(full), on(small))); err != nil {
			return err
		}
	}
	return nil
}
