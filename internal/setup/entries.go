package setup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/setup/settings"
	"taskd/internal/task"
)

// hookSeconds is how long a client lets the hook take.
const hookSeconds = 60

// serverArguments keeps the options that the user has added to the entry's arguments.
func serverArguments(present any) []any {
	wanted := []any{"mcp", "--profile", "agent"}
	arguments, _ := present.([]any)
	start := slices.Index(arguments, wanted[0])
	switch {
	case start < 0:
		return wanted
	case slices.Contains(arguments, "--profile") || slices.Contains(arguments, "--profile=agent"):
		return arguments[start:]
	}
	return append(wanted, arguments[start+1:]...)
}

// registerServer writes the entry that most clients take. Keys that the user has added to it stay.
func registerServer(p *Plan, file *settings.File, entry settings.Key) {
	file.Set(entry.With("command"), p.serverProgram())
	file.Set(entry.With("args"), serverArguments(file.Get(entry.With("args"))))
	p.setVariables(file, entry.With("env"))
}

func (p *Plan) serverProgram() string {
	if p.taskd == "" {
		p.err = cmp.Or(p.err, task.Errorf(task.Unavailable, "taskd is neither beside this program nor on PATH; install both programs in one folder"))
	}
	return p.taskd
}

func (p *Plan) setVariables(file *settings.File, key settings.Key) {
	for _, name := range passedOn {
		if value, set := p.variables[name]; set {
			file.Set(key.With(name), value)
		} else {
			file.Delete(key.With(name))
		}
	}
}

// hookGroup is an element of the list of an event's hooks, in Codex and Gemini CLI.
type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// neverFails ends a hook's command, since its exit code 2 would hide the output from the model.
const neverFails = " || true"

func (p *Plan) hookHandler(client string, timeout int) hookHandler {
	return hookHandler{"command", p.hookCommand(client) + neverFails, timeout}
}

// findHook gives the indexes of taskd's hook among an event's groups, or those of a new last group.
func findHook(file *settings.File, event settings.Key, client string) (group, handler string, found bool) {
	for g := range file.Len(event) {
		handlers := event.With(strconv.Itoa(g), "hooks")
		for h := range file.Len(handlers) {
			if strings.HasSuffix(file.String(handlers.With(strconv.Itoa(h), "command")), " hook "+client+neverFails) {
				return strconv.Itoa(g), strconv.Itoa(h), true
			}
		}
	}
	return strconv.Itoa(file.Len(event)), "0", false
}

// setHook adds a group for the hook, or renews the hook where it stands.
func setHook(file *settings.File, event settings.Key, client, matcher string, hook hookHandler) {
	if group, handler, found := findHook(file, event, client); found {
		file.Set(event.With(group, "hooks", handler, "command"), hook.Command)
	} else {
		file.Set(event.With(group), hookGroup{matcher, []hookHandler{hook}})
	}
}

// deleteHook leaves the group if the user has added a hook to it.
func deleteHook(file *settings.File, event settings.Key, group, handler string) {
	if handlers := event.With(group, "hooks"); file.Len(handlers) > 1 {
		file.Delete(handlers.With(handler))
	} else {
		file.Delete(event.With(group))
	}
}

// writtenMark stands in each file that is taskd's own.
const writtenMark = "Written by `taskctl setup"

// ownFile writes or removes a whole file, but never one of the user's that has its name.
func (p *Plan) ownFile(path, text string, wanted bool) (was bool) {
	file := p.open(path)
	was = strings.Contains(file.Text(), writtenMark)
	switch {
	case wanted && !was && file.Text() != "":
		p.err = cmp.Or(p.err, task.Errorf(task.Conflict, "%s is not taskd's own; move it away and try again", path))
	case wanted:
		file.Replace(text)
	case was:
		file.Replace("")
	}
	return was
}
