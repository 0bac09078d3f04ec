package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// otherToolsVerbs maps what people type from habit to the verb that does it here.
var otherToolsVerbs = map[string]string{
	"add": "submit", "enqueue": "resume", "exec": "run",
	"log": "output", "logs": "output", "cat": "output", "tail": "output", "follow": "output --follow",
	"grep": "search", "show": "status", "ls": "list", "ps": "list", "watch": "top",
	"stop": "kill", "cancel": "kill", "start": "resume", "restart": "retry",
	"remove": "rm", "delete": "rm", "prune": "clean", "parallel": "group set", "version": "--version",
}

var otherToolsGroupVerbs = map[string]string{"add": "set", "create": "set", "ls": "list", "remove": "rm", "delete": "rm"}

func suggestVerb(command *cli.Command, typed string) string {
	habits := otherToolsVerbs
	if command.Name == "group" {
		habits = otherToolsGroupVerbs
	}
	var names []string
	for _, sub := range command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	meant := habits[strings.ToLower(typed)]
	if meant == "" {
		meant = closest(typed, names)
	}
	if meant == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean `%s %s`?)", command.HelpName, meant)
}

func suggestOption(command *cli.Command, typed string) string {
	var names []string
	for _, flag := range command.VisibleFlags() {
		names = append(names, flag.Names()[0])
	}
	if meant := closest(typed, names); meant != "" {
		return fmt.Sprintf(" (did you mean %s?)", dashed(meant))
	}
	return ""
}

// closest returns the name that typed is a slip or the start of, or "".
func closest(typed string, names []string) (best string) {
	// A wrong letter costs 2, as much as two that are swapped; a missing or extra one costs 1.
	const longestCompared, worstSlip = 32, 2
	typed = strings.ToLower(typed)
	if len(typed) < 2 || len(typed) > longestCompared {
		return ""
	}
	lowest := worstSlip + 1
	for _, name := range names {
		cost := smetrics.WagnerFischer(typed, name, 1, 1, 2)
		if strings.HasPrefix(name, typed) {
			cost = min(cost, 1)
		}
		if cost < lowest && name != "" && (cost < len(name)-1 || len(typed) == len(name)) {
			best, lowest = name, cost
		}
	}
	return best
}

func dashed(option string) string {
	if len(option) == 1 {
		return "-" + option
	}
	return "--" + option
}
