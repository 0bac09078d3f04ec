// Command taskctl is the command line of taskd. Each verb has a file, and a place in verbs.go.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/program"
	"taskd/internal/task"
)

const overview = `Wherever an ID goes, a task's name or "last" goes too.

Example:
  taskctl submit --name tests -- make test
  taskctl wait tests
  taskctl output tests --view auto`

func newApp(args ...string) *cli.App {
	app := program.New("taskctl", "run commands in the background and read their output within a budget", overview, verbsFor(args)...)
	app.UsageText, app.Action, app.OnUsageError = "taskctl VERB [options] [arguments]", unknownVerb, usageError
	app.DisableSliceFlagSeparator = true
	if len(app.Commands) > 1 {
		app.CustomAppHelpTemplate = helpTemplate()
	}
	return app
}

func main() {
	app := newApp(os.Args[1:]...)
	if len(os.Args) > 2 && os.Args[1] == completeVerb {
		os.Exit(report(complete(app, os.Args[2], os.Args[3:]...), false))
	}
	args, wantsJSON := arrange(app.Commands, os.Args[1:])
	os.Exit(report(app.Run(append([]string{app.Name}, args...)), wantsJSON))
}

// exitStatus ends taskctl with this code and no further message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func report(err error, asJSON bool) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if asJSON {
		_ = json.NewEncoder(os.Stdout).Encode(api.Failure{Error: task.AsError(err)})
	}
	notef("%v", err)
	return task.ExitOwnFailure
}

// notef tells the user something that is not a result.
func notef(layout string, args ...any) {
	fmt.Fprintln(os.Stderr, "taskctl:", format.Printable(fmt.Sprintf(layout, args...)))
}
