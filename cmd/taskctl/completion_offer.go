package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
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

func (o *offer) remove(unwanted func(word string) bool) {
	o.choices = slices.DeleteFunc(o.choices, func(c choice) bool { return unwanted(c.word) })
}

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
		command, before = command.Command(before[0]), before[1:]
		if command == nil {
			return wordsOffer[string]()
		}
	}
	at := positionAfter(command, before)
	name, value, hasValue := strings.Cut(current, "=")
	switch {
	case at.valueOf != "":
		return valuesOfOption(ctx, command, at.valueOf, current)
	case !at.pastOptions && strings.HasPrefix(current, "-") && hasValue:
		return valuesOfOption(ctx, command, strings.TrimLeft(name, "-"), value).prefixed(name + "=")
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
	found.remove(func(word string) bool {
		return slices.Contains(at.arguments, word) || strings.HasPrefix(word, "-") && !at.pastOptions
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
	if name, repeats := strings.CutSuffix(strings.Trim(command.ArgsUsage, "[]"), "..."); repeats {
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
