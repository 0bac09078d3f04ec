package main

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path/filepath"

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
		summary:  "print a view of any file or pipe; the default view is auto",
		details:  "It needs no daemon without --keep.",
		examples: []string{"git diff | taskctl condense", "taskctl condense ci.log --exit-code 1 --max-chars 8000 --keep"},
		flags: append(budgetFlags(),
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
	origin := api.Origin{Name: in.String("name"), Command: in.String("command")}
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
		text, _ := asUTF8(file)
		output, err = keepAndView(in, text, origin, query)
	} else {
		options := settings.Options(query.Budget, 0)
		options.Cursor = query.Cursor
		options.Argv, options.Failed = []string{task.Shell, "-c", origin.Command}, valueOf(origin.ExitCode) != 0
		output.View, err = viewInput(file, info, options)
	}
	if err != nil {
		return err
	}
	err = in.print(output, func() string { return output.Content })
	if output.Task != nil && !in.Bool("json") {
		endLineOnTerminal(output.Content)
		notef("kept as task %[1]d; `taskctl output %[1]d --lines A:B` opens a gap", output.Task.ID)
	}
	return err
}

func keepAndView(in *invocation, text io.Reader, origin api.Origin, query api.OutputQuery) (api.Output, error) {
	origin.Cwd, _ = os.Getwd() // only a note on the task
	kept, err := in.client.Import(in.ctx, origin, io.NopCloser(text))
	if err != nil {
		return api.Output{}, err
	}
	return in.client.Output(in.ctx, task.RefTo(kept.ID), query)
}

// asUTF8 decodes UTF-16, in which Windows PowerShell saves a command's output.
// Any other input passes byte for byte.
func asUTF8(file *os.File) (text io.Reader, decoded bool) {
	buffered := bufio.NewReader(file)
	mark, _ := buffered.Peek(2) // the next read meets the error again
	if string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), true
	}
	return buffered, false
}

// viewInput reads a named file in place. Anything else goes through a temporary
// file, so that memory does not grow with the input.
func viewInput(file *os.File, info os.FileInfo, options format.Options) (format.View, error) {
	text, decoded := asUTF8(file)
	var path string
	// Files such as those in /proc claim to be empty.
	if file != os.Stdin && info.Mode().IsRegular() && info.Size() > 0 {
		var err error
		if path, err = filepath.Abs(file.Name()); err != nil {
			return format.View{}, err
		}
		if !decoded {
			return format.Render(format.Source{Data: file, Size: info.Size(), Path: path}, options)
		}
	}
	spool, err := os.CreateTemp("", "taskctl-")
	if err != nil {
		return format.View{}, task.Errorf(task.Unavailable, "cannot hold the input: %v; set TMPDIR to a folder that you can write", err)
	}
	defer spool.Close()
	os.Remove(spool.Name())
	size, err := io.Copy(spool, text)
	if err != nil {
		return format.View{}, err
	}
	return format.Render(format.Source{Data: spool, Size: size, Path: path}, options)
}
