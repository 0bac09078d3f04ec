package main

import (
	"bufio"
	"cmp"
	"io"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/format"
	"taskd/internal/task"
)

func condenseVerb() *cli.Command {
	return verb{
		name: "condense", arguments: "[FILE]", most: 1,
		summary: "print a view of any file or pipe; the default view is auto",
		details: "It needs no daemon without --keep or a task as --baseline.",
		examples: []string{"git diff | taskctl condense", "taskctl condense ci.log --exit-code 1 --max-chars 8000 --keep",
			"taskctl condense failed.log --view brief --exit-code 1 --baseline passed.log"},
		flags: append(budgetFlags(), encodingFlag(),
			textFlag("baseline", "for brief: compare with the output of a run that passed: task `ID`, a file, or none"),
			switchFlag("explain", "print each line's number, the probability that it is a part of the cause, and why"),
			textFlag("cursor", "show only what comes after `CURSOR` in the same input"),
			textFlag("exit-code", "a hint: the command exited with `N`"),
			textFlag("command", "a hint: the command was `TEXT`"),
			listFlag("set", "override the config for this call with `condense.KEY=VALUE`; repeatable"),
			switchFlag("keep", "store the input as a task, so that its gaps can be opened"),
			textFlag("name", "with --keep: give the task a `NAME`")),
		action: condense,
	}.command()
}

func condense(in *invocation) error {
	query := api.OutputQuery{Budget: in.budget().Or(task.Budget{View: "auto"}), Set: in.StringSlice("set"), Cursor: in.integer("cursor", 0, task.Unbounded)}
	origin := api.Origin{Name: in.String("name"), Command: in.String("command"), Encoding: option(in, "encoding", task.ParseEncoding)}
	in.exclude("explain", "json", "keep")
	if in.IsSet("exit-code") {
		origin.ExitCode = new(int(in.integer("exit-code", 0, task.MaxExitCode)))
	}
	settings, err := config.Load(in.client.Home.Config)
	if err == nil {
		settings, err = settings.Override(query.Set)
	}
	if err = cmp.Or(in.err, err); err != nil {
		return err
	}
	if query.Baseline, err = in.baseline(); err != nil {
		return err
	}
	file, name, err := openInput(cmp.Or(in.Args().First(), "-"))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return task.Errorf(task.Invalid, "%s is a folder; name a file, or pipe a listing in", name)
	case !in.Args().Present() && isTerminal(file):
		return task.Errorf(task.Invalid, "there is nothing to condense; name a file, or pipe output in")
	}

	var output api.Output
	if in.Bool("keep") {
		output, err = keepAndView(in, file, origin, query)
	} else {
		options := settings.Options(query.Budget, 0)
		options.Cursor, options.Encoding = query.Cursor, origin.Encoding
		options.Argv, options.Failed = []string{task.Shell, "-c", origin.Command}, valueOf(origin.ExitCode) != 0
		options.Stopped = format.IsStopStatus(valueOf(origin.ExitCode))
		output, err = viewInput(in, file, query.Baseline, options)
	}
	if err != nil || in.Bool("explain") {
		return err
	}
	err = in.print(output, func() string { return output.Content })
	if output.Task != nil && !in.Bool("json") {
		endLineOnTerminal(output.Content)
		notef("kept as task %[1]d; `taskctl output %[1]d --lines A:B` opens a gap", output.Task.ID)
	}
	return err
}

func keepAndView(in *invocation, file *os.File, origin api.Origin, query api.OutputQuery) (api.Output, error) {
	origin.Cwd, _ = os.Getwd() // only a note on the task
	text, _ := asUTF8(file, origin.Encoding)
	kept, err := in.client.Import(in.ctx, origin, io.NopCloser(text))
	if err != nil {
		return api.Output{}, err
	}
	return in.client.Output(in.ctx, task.RefTo(kept.ID), query)
}

// asUTF8 decodes UTF-16, in which Windows PowerShell saves a command's output.
// Any other input passes byte for byte, as does one whose encoding is named.
func asUTF8(file *os.File, encoding string) (text io.Reader, decoded bool) {
	buffered := bufio.NewReader(file)
	mark, _ := buffered.Peek(2) // the next read meets the error again
	if encoding == "" && (string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff") {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), true
	}
	return buffered, false
}

// viewInput renders a view without the daemon, or explains its scores.
func viewInput(in *invocation, file *os.File, baseline api.Baseline, options format.Options) (output api.Output, err error) {
	var open openFiles
	defer open.close()
	source, err := open.source(file, options.Encoding)
	if err != nil {
		return output, err
	}
	id, isTask := baseline.Ref.ID()
	switch {
	case baseline.File != "":
		options.Baseline, err = open.baselineFile(baseline.File, options.Encoding)
	case isTask:
		options.Baseline = open.baselineTask(in, baseline.Ref)
	}
	if err != nil {
		return output, err
	}
	if in.Bool("explain") {
		return output, format.Explain(os.Stdout, source, options)
	}
	output.View, err = format.Render(source, options)
	if isTask && options.Baseline != nil && options.View == "brief" {
		output.Baseline = &id
	}
	return output, err
}
