package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// jobs holds every verb, as the help groups them.
var jobs = []struct {
	title string
	verbs []func() *cli.Command
}{
	{"Start", []func() *cli.Command{runVerb, submitVerb, retryVerb}},
	{"Read", []func() *cli.Command{outputVerb, searchVerb, summaryVerb, filesVerb, condenseVerb}},
	{"Watch", []func() *cli.Command{statusVerb, listVerb, waitVerb, topVerb}},
	{"Steer", []func() *cli.Command{killVerb, sendVerb, pauseVerb, resumeVerb, moveVerb, groupVerb}},
	{"Tidy", []func() *cli.Command{rmVerb, cleanVerb}},
	{"Other machines", []func() *cli.Command{joinVerb, leaveVerb, machinesVerb, drainVerb}},
	{"Set up", []func() *cli.Command{setupVerb, hookVerb, completionVerb, configVerb, doctorVerb, infoVerb, shutdownVerb}},
}

// verbsFor stops at the verb that is called, since building the flags of them all
// takes about 5% of the CPU time of a `run`.
func verbsFor(args []string) (commands []*cli.Command) {
	for _, job := range jobs {
		for _, build := range job.verbs {
			command := build()
			if len(args) > 0 && command.HasName(args[0]) {
				return []*cli.Command{command}
			}
			commands = append(commands, command)
		}
	}
	return commands
}

// helpTemplate keeps the order of the jobs, which urfave/cli would sort by their titles.
func helpTemplate() string {
	var text strings.Builder
	text.WriteString("{{.Name}} - {{.Usage}}\n\nUsage: {{.UsageText}}\n\n{{.Description}}\n")
	for _, job := range jobs {
		fmt.Fprintf(&text, "\n%s:\n", job.title)
		for _, build := range job.verbs {
			if command := build(); !command.Hidden {
				fmt.Fprintf(&text, "  %-12s%s\n", command.Name, command.Usage)
			}
		}
	}
	return text.String() + "\n`taskctl VERB --help` shows a verb's options, and `taskctl --version` the version.\n"
}
