package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

const (
	// completionTimeout keeps a daemon that does not answer from freezing the prompt.
	completionTimeout = 3 * time.Second
	tasksSearched     = 1000
	idsOffered        = 30
	aboutWidth        = 60
)

// offer is what may stand at the cursor. The shell finds files, folders and programs itself.
type offer struct {
	kind    string // words, files, folders or programs
	choices []choice
}

type choice struct{ word, about string }

func wordsOffer[S ~string](words ...S) offer {
	found := offer{kind: "words"}
	for _, word := range words {
		found.add(string(word), "")
	}
	return found
}

func (o *offer) add(word, about string) { o.choices = append(o.choices, choice{word, about}) }

func (o offer) prefixed(prefix string) offer {
	for i := range o.choices {
		o.choices[i].word = prefix + o.choices[i].word
	}
	return o
}

// offerFor works from the verbs' own definitions, so a new verb or option needs nothing here.
func offerFor(ctx context.Context, app *cli.App, before []string, current string) offer {
	command := &cli.Command{Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	if len(before) == 1 && (before[0] == "help" || before[0] == "--json") {
		before = nil
	}
	for len(command.Subcommands) > 0 && len(before) > 0 {
		if command, before = command.Command(before[0]), before[1:]; command == nil {
			return wordsOffer[string]()
		}
	}
	at := positionAfter(command, before)
	name, value, hasValue := strings.Cut(current, "=")
	switch {
	case at.valueOf != "":
		return valuesOf(ctx, placeholder(command, at.valueOf), nil, current)
	case !at.pastOptions && strings.HasPrefix(current, "-") && hasValue:
		return valuesOf(ctx, placeholder(command, strings.TrimLeft(name, "-")), nil, value).prefixed(name + "=")
	case !at.pastOptions && strings.HasPrefix(current, "-"):
		return optionsOf(command)
	case len(command.Subcommands) > 0:
		return verbsOf(command)
	case command.ArgsUsage == commandUsage && !at.pastOptions && current == "":
		return optionsOf(command)
	case command.ArgsUsage == commandUsage && len(at.arguments) == 0:
		return offer{kind: "programs"}
	case command.ArgsUsage == commandUsage:
		return offer{kind: "files"}
	}
	found := valuesOf(ctx, argumentName(command, len(at.arguments)), statesFor[command.Name], current)
	found.choices = slices.DeleteFunc(found.choices, func(c choice) bool {
		return slices.Contains(at.arguments, c.word) || strings.HasPrefix(c.word, "-") && !at.pastOptions
	})
	return found
}

// position is where the cursor stands among a verb's options and arguments.
type position struct {
	arguments   []string
	valueOf     string // the option that still lacks its value
	pastOptions bool
}

func positionAfter(command *cli.Command, words []string) (at position) {
	for _, word := range words {
		switch name := strings.TrimLeft(word, "-"); {
		case at.valueOf != "":
			at.valueOf = ""
		case at.pastOptions || !strings.HasPrefix(word, "-") || word == "-":
			at.arguments = append(at.arguments, word)
			at.pastOptions = at.pastOptions || command.ArgsUsage == commandUsage
		case word == "--":
			at.pastOptions = true
		case takesValue(command, name):
			at.valueOf = name
		}
	}
	return at
}

func usageOf(flag cli.Flag) string { return flag.(cli.DocGenerationFlag).GetUsage() }

// placeholder is the word by which the help calls an option's value.
func placeholder(command *cli.Command, option string) string {
	for _, flag := range command.Flags {
		if parts := strings.Split(usageOf(flag), "`"); len(parts) > 1 && slices.Contains(flag.Names(), option) {
			return parts[1]
		}
	}
	return ""
}

func argumentName(command *cli.Command, index int) string {
	if name, repeats := strings.CutSuffix(command.ArgsUsage, "..."); repeats {
		return name
	}
	names := strings.Fields(command.ArgsUsage)
	switch {
	case index >= len(names):
		return ""
	case names[index] == "NAME": // only the verbs of group take one
		return "GROUP"
	}
	return strings.Trim(names[index], "[]")
}

func verbsOf(command *cli.Command) offer {
	found := wordsOffer[string]()
	for _, sub := range command.VisibleCommands() {
		found.add(sub.Name, sub.Usage)
	}
	return found
}

func optionsOf(command *cli.Command) offer {
	found := wordsOffer[string]()
	for _, flag := range append(command.VisibleFlags(), cli.HelpFlag) {
		found.add(dashed(flag.Names()[0]), strings.ReplaceAll(usageOf(flag), "`", ""))
	}
	return found
}

// statesFor narrows the tasks that are offered to those that a verb can act on.
var statesFor = map[string][]task.State{
	"kill":   task.Unfinished,
	"send":   task.Unfinished,
	"pause":  {task.Queued, task.Running},
	"resume": {task.Paused},
	"retry":  {task.Succeeded, task.Failed, task.Killed, task.TimedOut, task.Skipped, task.Lost},
}

func valuesOf(ctx context.Context, placeholder string, states []task.State, current string) offer {
	switch placeholder {
	case "FILE":
		return offer{kind: "files"}
	case "FOLDER":
		return offer{kind: "folders"}
	case "VIEW":
		return wordsOffer(format.Names()...)
	case "STATE":
		return wordsOffer(task.States...).prefixed(current[:strings.LastIndex(current, ",")+1])
	case "SIGNAL":
		return wordsOffer("TERM", "INT", "HUP", "QUIT", "KILL", "USR1", "USR2")
	case "ID", "GROUP":
		return askDaemon(ctx, placeholder, states, current)
	}
	if strings.Contains(placeholder, "|") {
		return wordsOffer(strings.Split(placeholder, "|")...)
	}
	return wordsOffer[string]()
}

// askDaemon offers nothing where the daemon cannot be asked: a Tab neither starts one nor complains.
func askDaemon(ctx context.Context, placeholder string, states []task.State, current string) offer {
	found := wordsOffer[string]()
	client, err := api.NewClient()
	if err != nil {
		return found
	}
	client.Autostart = false
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	if placeholder == "GROUP" {
		groups, _ := client.Groups(ctx)
		for _, group := range groups.Groups {
			found.add(group.Name, strconv.Itoa(group.Parallel)+" at once")
		}
		return found
	}
	var tasks []task.Task
	for _, stage := range stages() {
		if states != nil {
			stage = slices.DeleteFunc(stage, func(s task.State) bool { return !slices.Contains(states, s) })
		}
		if len(stage) == 0 {
			continue
		}
		var query api.ListQuery
		query.States, query.Limit = task.Convert[string](stage), tasksSearched
		page, _ := client.List(ctx, query)
		tasks = append(tasks, page.Tasks...)
	}
	return tasksOffer(tasks, current)
}

// stages are offered apart, so that a long queue cannot crowd out what runs.
func stages() [][]task.State {
	ended := slices.DeleteFunc(slices.Clone(task.States), func(s task.State) bool { return !s.Final() })
	return [][]task.State{{task.Running}, {task.Paused}, {task.Queued}, ended}
}

func tasksOffer(tasks []task.Task, current string) offer {
	found := wordsOffer[string]()
	named, ids := map[string]bool{"": true}, map[task.State]int{}
	for _, t := range tasks {
		about := display.Cut(string(t.State)+": "+format.Printable(t.CommandLine()), aboutWidth)
		if name := valueOf(t.Name); !named[name] {
			named[name] = true
			found.add(name, about)
		}
		id, stage := strconv.FormatInt(t.ID, 10), t.State
		if stage.Final() {
			stage = task.Succeeded
		}
		if ids[stage] < idsOffered && strings.HasPrefix(id, current) {
			ids[stage]++
			found.add(id, about)
		}
	}
	if len(tasks) > 0 {
		found.add(string(task.Last), "the newest task")
	}
	return found
}
