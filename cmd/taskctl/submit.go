package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/display"
	"taskd/internal/task"
)

func submitVerb() *cli.Command {
	return verb{
		name: "submit", arguments: commandUsage, most: anyNumber,
		summary: "start a command in the background and print its id",
		details: "The view and limits that are given here are stored with the task.",
		examples: []string{"taskctl submit --name web -- npm run dev", "taskctl submit --batch jobs.txt",
			"taskctl submit --name lr --each rate=0.1,0.01 --each seed=1..20 -- ./train {rate} {seed}"},
		flags: append(specFlags(),
			textFlag("batch", "queue a shell command for each line of `FILE` (- for standard input), all or none"),
			listFlag("each", "queue a task for each value of `NAME=VALUES`: a,b,c or 1..20 or @FILE. It replaces {NAME} in CMD, and is $NAME; repeatable"),
			switchFlag("dry-run", "print the commands, and queue nothing")),
		action: submit,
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
		if spec.Commands, err = readBatch(in.String("batch")); err != nil {
			return err
		}
	}
	for _, text := range in.StringSlice("each") {
		axis, err := readAxis(text)
		if err != nil {
			return err
		}
		spec.Each = append(spec.Each, axis)
	}
	switch {
	case in.Bool("dry-run"):
		return in.printDryRun(spec)
	case spec.IsBatch():
		return in.printBatch(in.client.SubmitBatch(in.ctx, spec))
	}
	return in.printSubmitted(in.client.Submit(in.ctx, spec))
}

func (in *invocation) printSubmitted(t task.Task, err error) error {
	if err != nil {
		return err
	}
	noteAll(display.Travels(t.Snapshot))
	noteHeldUp(t)
	return in.print(t, func() string { return fmt.Sprintln(t.ID) })
}

func idLines(ids []int64) string {
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(strconv.FormatInt(id, 10) + "\n")
	}
	return lines.String()
}
