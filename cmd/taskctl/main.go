// Command taskctl is the command line of taskd. Each verb has a file, and a line in verbs.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/task"
	"taskd/internal/version"
)

var verbs = []func() *cli.Command{
	runVerb,
	submitVerb,
	outputVerb,
	searchVerb,
	statusVerb,
	listVerb,
	summaryVerb,
	topVerb,
	waitVerb,
	killVerb,
	sendVerb,
	pauseVerb,
	resumeVerb,
	moveVerb,
	retryVerb,
	rmVerb,
	cleanVerb,
	groupVerb,
	joinVerb,
	leaveVerb,
	machinesVerb,
	condenseVerb,
	infoVerb,
	configVerb,
	setupVerb,
	hookVerb,
	doctorVerb,
	shutdownVerb,
	completionVerb,
}

// verbsFor stops at the verb that is called, since building the flags of them all
// takes about 5% of the CPU time of a `run`.
func verbsFor(args []string) (commands []*cli.Command) {
	for _, build := range verbs {
		command := build()
		if len(args) > 0 && command.HasName(args[0]) {
			return []*cli.Command{command}
		}
		commands = append(commands, command)
	}
	return commands
}

const overview = `Wherever an ID goes, a task's name or "last" goes too.

Example:
  taskctl submit --name tests -- make test
  taskctl wait tests
  taskctl output tests --view auto`

func newApp(args ...string) *cli.App {
	return &cli.App{
		Name:                      "taskctl",
		Usage:                     "run commands in the background and read their output within a budget",
		UsageText:                 "taskctl VERB [options] [arguments]",
		Description:               overview,
		Version:                   version.String(),
		Commands:                  verbsFor(args),
		Action:                    unknownVerb,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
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
