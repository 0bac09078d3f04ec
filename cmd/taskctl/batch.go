package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

// readBatch returns the commands of a file that has one on each line.
func readBatch(path string) ([]task.Text, error) {
	return readLines(path, "command", func(line string) (bool, error) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' {
			return false, nil
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			return false, task.Errorf(task.Invalid, "it ends in a backslash, but each line is a task of its own; join it with the next")
		}
		return true, nil
	})
}

// readAxis reads NAME=a,b,c, NAME=1..20 or NAME=@FILE.
func readAxis(text string) (axis task.Axis, err error) {
	name, values, found := strings.Cut(text, "=")
	if !found {
		return axis, task.Errorf(task.Invalid, "--each takes NAME=a,b,c, NAME=1..20 or NAME=@FILE, got %.60q", text)
	}
	axis.Name = strings.TrimSpace(name)
	path, isFile := strings.CutPrefix(values, "@")
	if !isFile {
		axis.Values, err = task.ParseValues("--each "+axis.Name, values)
		return axis, err
	}
	if rest, atHome := strings.CutPrefix(path, "~/"); atHome { // no shell expands it after the @
		path = os.Getenv("HOME") + "/" + rest
	}
	axis.Values, err = readLines(path, "value", func(line string) (bool, error) { return strings.TrimSpace(line) != "", nil })
	if err != nil {
		return axis, fmt.Errorf("--each %s: %w", axis.Name, err)
	}
	padded := slices.IndexFunc(axis.Values, func(value task.Text) bool { return strings.TrimSpace(string(value)) != string(value) })
	if padded >= 0 {
		notef("--each %s: %.60q has white space at its start or end, which stays part of the value", axis.Name, axis.Values[padded])
	}
	return axis, nil
}

// printBatch prints the ids, and in JSON the tasks too.
func (in *invocation) printBatch(batch api.Batch, err error) error {
	if err != nil {
		return err
	}
	noteAll(display.Travels(batch.Snapshot))
	result := struct {
		api.Batch
		api.Tasks
	}{batch, api.Tasks{Tasks: []task.Task{}}}
	if in.Bool("json") && len(batch.IDs) > 0 {
		refs := make([]task.Ref, len(batch.IDs))
		for i, id := range batch.IDs {
			refs[i] = task.RefTo(id)
		}
		now, err := in.client.Peek(in.ctx, api.WaitRequest{Selection: api.Selection{Tasks: refs}})
		if err != nil {
			return fmt.Errorf("the batch was accepted as tasks %s to %s, which cannot be read: %w", refs[0], refs[len(refs)-1], err)
		}
		result.Tasks.Tasks = now.Tasks
	}
	in.noteNone(len(batch.IDs))
	return in.print(result, func() string { return idLines(batch.IDs) })
}

// printDryRun shows each command as a shell would run it.
func (in *invocation) printDryRun(spec task.Spec) error {
	if err := spec.Validate(); err != nil {
		return err
	}
	if in.Bool("json") {
		return in.print(map[string][]task.Definition{"tasks": slices.Collect(spec.Definitions())}, nil)
	}
	out := bufio.NewWriter(os.Stdout)
	for d := range spec.Definitions() {
		line := d.CommandLine()
		if len(d.Params) > 0 {
			line = d.Params.String() + " " + task.Quote(task.Convert[string](d.Argv)...)
		}
		_, _ = fmt.Fprintln(out, format.Printable(line)) // Flush reports it
	}
	return out.Flush()
}
