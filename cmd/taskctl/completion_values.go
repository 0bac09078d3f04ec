package main

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display/cells"
	"taskd/internal/format"
	"taskd/internal/setup"
	"taskd/internal/task"
)

const (
	// completionSilence keeps a daemon that does not answer from freezing the prompt. One
	// that is only slow gets longer: with part of the offer, a Tab could pick the wrong task.
	completionSilence = 3 * time.Second
	completionTimeout = 20 * time.Second
	tasksSearched     = 1000
	idsOffered        = 30
	aboutWidth        = 60
)

// statesFor narrows the tasks that are offered to those that a verb can act on.
var statesFor = map[string][]task.State{
	"kill":   task.Unfinished,
	"send":   task.Unfinished,
	"pause":  {task.Queued, task.Running},
	"resume": {task.Paused},
	"move":   {task.Queued, task.Paused},
	"retry":  {task.Succeeded, task.Failed, task.Killed, task.TimedOut, task.Skipped, task.Lost},
}

// encodingsOffered are the common ones. Any name that format.CheckEncoding knows is taken.
var encodingsOffered = []string{
	"utf-8", "utf-16le", "utf-16be", "gbk", "gb18030", "big5", "shift_jis", "euc-jp", "iso-2022-jp", "euc-kr",
	"koi8-r", "ibm866", "windows-1250", "windows-1251", "windows-1252", "iso-8859-2", "iso-8859-15",
}

// valuesOfOption knows the options whose placeholder does not tell what they take.
func valuesOfOption(ctx context.Context, command *cli.Command, option, current string) offer {
	if !takesValue(command, option) {
		return wordsOffer[string]()
	}
	switch option {
	case "encoding":
		return wordsOffer(encodingsOffered...)
	case "baseline":
		found := askDaemon(ctx, "ID", []task.State{task.Succeeded, task.Imported}, current)
		found.remove(func(word string) bool { return word == string(task.Last) })
		found.add(string(task.NoBaseline), "compare with nothing")
		if !slices.ContainsFunc(found.choices, func(c choice) bool { return strings.HasPrefix(c.word, current) }) {
			return offer{kind: "files"}
		}
		return found
	}
	return valuesOf(ctx, placeholder(command, option), statesFor[command.Name], current)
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
	case "PROGRAM":
		return offer{kind: "programs"}
	case "ORDER":
		return wordsOffer(api.OrderNewest, api.OrderQueue)
	case "CLIENT":
		return wordsOffer(setup.Names()...)
	case "GLOB":
		found := askDaemon(ctx, "ID", states, current)
		found.remove(func(word string) bool { return task.CheckName(word) != nil || task.LiteralGlob(word) != word })
		return found
	case "ID", "GROUP", "POOL", "MACHINE":
		return askDaemon(ctx, placeholder, states, current)
	}
	if strings.Contains(placeholder, "|") {
		found := wordsOffer(strings.Split(placeholder, "|")...)
		found.remove(func(word string) bool { return word != strings.ToLower(word) }) // such as TOKEN
		return found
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
	ctx, cancel := context.WithTimeout(api.Within(ctx, completionSilence), completionTimeout)
	defer cancel()
	switch placeholder {
	case "GROUP":
		groups, _ := client.Groups(ctx)
		for _, group := range groups.Groups {
			found.add(group.Name, strconv.Itoa(group.Parallel)+" at once")
		}
		return found
	case "POOL":
		members, _ := client.Machines(ctx)
		return poolsOffer(members.Machines)
	case "MACHINE":
		members, _ := client.Machines(ctx)
		for _, machine := range members.Machines {
			if machine.Role == task.Worker {
				found.add(machine.Name, cells.Cut(strings.Join(machine.Pools, ", "), aboutWidth))
			}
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
		page, err := client.List(ctx, query)
		if err != nil {
			return found
		}
		tasks = append(tasks, page.Tasks...)
	}
	return tasksOffer(tasks, current)
}

// stages are offered apart, so that a long queue cannot crowd out what runs.
func stages() [][]task.State {
	ended := slices.DeleteFunc(slices.Clone(task.States), func(s task.State) bool { return !s.Final() })
	return [][]task.State{{task.Running}, {task.Paused}, {task.Queued}, ended}
}

// poolsOffer has the name of each worker too, which is a pool of its own.
func poolsOffer(machines []task.Machine) offer {
	workers := map[string][]string{}
	for _, machine := range machines {
		if machine.Role != task.Worker {
			continue
		}
		for _, pool := range append(machine.Pools, machine.Name) {
			workers[pool] = append(workers[pool], machine.Name)
		}
	}
	found := wordsOffer[string]()
	for _, pool := range slices.Sorted(maps.Keys(workers)) {
		found.add(pool, cells.Cut("on "+strings.Join(workers[pool], ", "), aboutWidth))
	}
	return found
}

func tasksOffer(tasks []task.Task, current string) offer {
	found := wordsOffer[string]()
	named, ids := map[string]bool{"": true}, map[task.State]int{}
	for _, t := range tasks {
		about := cells.Cut(string(t.State)+": "+format.Printable(t.CommandLine()), aboutWidth)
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
