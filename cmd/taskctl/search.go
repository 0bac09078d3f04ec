package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

const exitNoMatch exitStatus = 1

func searchVerb() *cli.Command {
	return verb{
		name: "search", arguments: "ID REGEX", least: 2, most: 2,
		summary:  "print the lines of a task's output, or of a whole batch's, that match",
		details:  "REGEX is in RE2 syntax; put -- before one that starts with a hyphen. Exits 1 if nothing matches,\nor 125 if some of the output is missing too. For the name of a batch, each line starts with its task's id and values.",
		examples: []string{"taskctl search last -i -C 2 'error|panic'", "taskctl search sweep 'out of memory'"},
		flags: append(limitFlags(), encodingFlag(),
			textFlag("context", "show `N` lines before and after each match", "C"),
			switchFlag("ignore-case", "match either letter case", "i")),
		action: search,
	}.command()
}

func search(in *invocation) error {
	budget := in.budget()
	query := api.SearchQuery{
		Pattern:    in.Args().Get(1),
		IgnoreCase: in.Bool("ignore-case"),
		Context:    int(in.integer("context", 0, api.MaxSearchContext)),
		Encoding:   option(in, "encoding", task.ParseEncoding),
		MaxChars:   budget.MaxChars,
		MaxLines:   budget.MaxLines,
	}
	if in.err != nil {
		return in.err
	}
	found, err := in.client.Search(in.ctx, in.ref(), query)
	if err == nil {
		err = in.print(found, func() string { return found.Content })
	}
	switch {
	case err != nil:
		return err
	case found.Batch == nil:
		noteBatch(in.ref(), &found.Task, "a daemon that is as new as this program searches all of it, so run `taskctl shutdown` first")
	case found.Matches == 0 && found.Unsearched > 0:
		notef("cannot tell whether the batch printed a match: some of its output is missing or out of reach")
		return exitStatus(task.ExitOwnFailure)
	}
	if found.Matches == 0 {
		return noMatch(found.Task.ID, found.Unsearched)
	}
	return nil
}

// noMatch is a sure answer only where all of the output could be searched.
func noMatch(id, missing int64) exitStatus {
	if missing == 0 {
		return exitNoMatch
	}
	notef("cannot tell whether task %d printed a match: %d bytes of its output were removed, dropped or lost", id, missing)
	return task.ExitOwnFailure
}
