package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func submitVerb() *cli.Command {
	return verb{
		name: "submit", arguments: commandUsage, most: anyNumber,
		summary:  "start a command in the background and print its id",
		details:  "The view and limits that are given here are stored with the task.",
		examples: []string{"taskctl submit --name web -- npm run dev", "taskctl submit --batch jobs.txt"},
		flags:    append(specFlags(), textFlag("batch", "queue a shell command for each line of `FILE` (- for standard input), all or none")),
		action:   submit,
	}.command()
}

func submit(in *invocation) error {
	budget := in.budgetOptions()
	spec, err := in.spec()
	if err != nil {
		return err
	}
	spec.Budget = budget
	if in.IsSet("batch") {
		return submitBatch(in, spec)
	}
	return in.printSubmitted(in.client.Submit(in.ctx, spec))
}

func (in *invocation) printSubmitted(t task.Task, err error) error {
	if err != nil {
		return err
	}
	return in.print(t, func() string { return fmt.Sprintln(t.ID) })
}

func submitBatch(in *invocation, spec task.Spec) (err error) {
	if spec.Commands, err = readBatch(in.String("batch")); err != nil {
		return err
	}
	var result struct {
		api.Batch
		api.Tasks
	}
	if result.Batch, err = in.client.SubmitBatch(in.ctx, spec); err != nil {
		return err
	}
	if in.Bool("json") {
		refs := make([]task.Ref, len(result.IDs))
		for i, id := range result.IDs {
			refs[i] = task.RefTo(id)
		}
		now, err := in.client.Peek(in.ctx, api.WaitRequest{Selection: api.Selection{Tasks: refs}})
		if err != nil {
			return fmt.Errorf("the batch was accepted as tasks %s to %s, which cannot be read: %w", refs[0], refs[len(refs)-1], err)
		}
		result.Tasks.Tasks = now.Tasks
	}
	return in.print(result, func() string { return idLines(result.IDs) })
}

func idLines(ids []int64) string {
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(strconv.FormatInt(id, 10) + "\n")
	}
	return lines.String()
}
