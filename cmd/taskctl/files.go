package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

func filesVerb() *cli.Command {
	return verb{
		name: "files", arguments: "ID [GLOB...]", least: 1, most: anyNumber,
		summary:  "list the files that a task wrote in its snapshot, or copy them",
		details:  "No file is overwritten: where another has the name, the copy is put beside it.",
		examples: []string{"taskctl files last", "taskctl files 12 'runs/**/*.pt' --to ."},
		flags:    []cli.Flag{textFlag("to", "copy them into `DIR`")},
		action:   files,
	}.command()
}

func files(in *invocation) error {
	request := api.FilesRequest{Globs: task.Convert[task.Text](in.Args().Tail())}
	if in.IsSet("to") {
		to, err := filepath.Abs(in.String("to"))
		if err != nil {
			return err
		}
		request.To = task.Text(to)
	}
	if err := in.noteIfBatch(in.ctx, in.ref(), "give an id for another"); err != nil {
		return err
	}
	found, err := in.client.Files(in.ctx, in.ref(), request)
	switch {
	case err != nil:
		return err
	case len(found.Files) == 0 && request.To != "":
		return task.Errorf(task.NotFound, "task %s has no such file, so none was copied; `taskctl files %[1]s` lists those that are kept", in.ref())
	case len(found.Files)+len(request.Globs) == 0 && !in.Bool("json"):
		notef("task %s has no file of its own: it wrote none, or none is kept", in.ref())
	case len(found.Files) == 0 && !in.Bool("json"):
		notef("task %s has no such file", in.ref())
	case found.Copied != nil:
		noteAll(display.Placed(*found.Copied))
	}
	return in.print(found, func() string {
		var lines strings.Builder
		for _, f := range found.Files {
			fmt.Fprintf(&lines, "%8s  %s\n", humanize.IBytes(uint64(f.Bytes)), format.Printable(string(f.Path)))
		}
		return lines.String()
	})
}

func noteAll(notes []string) {
	for _, note := range notes {
		notef("%s", note)
	}
}
