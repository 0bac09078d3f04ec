package setup

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/setup/settings"
	"taskd/internal/task"
)

// hookSeconds is how long a client lets the hook take.
const hookSeconds = 60

// actingTools are those of the server that run, feed or kill something.
var actingTools = []string{"execute_command", "task_start", "task_send", "task_kill"}

// serverArguments keeps the options that the user has added to the entry's arguments.
func (p *Plan) serverArguments(present any) []any {
	const background = "--background"
	arguments, _ := present.([]any)
	var options []any
	if start := slices.Index(arguments, "mcp"); start >= 0 {
		options = slices.Clone(arguments[start+1:])
	}
	if !slices.Contains(options, "--profile") && !slices.Contains(options, "--profile=agent") {
		options = append([]any{"--profile", "agent"}, options...)
	}
	if i := slices.Index(options, background); i < 0 && p.goal.WrapShell {
		options = append(options, background)
	} else if i >= 0 && !p.goal.WrapShell {
		options = slices.Delete(options, i, i+1)
	}
	return append([]any{"mcp"}, options...)
}

// matches reports whether a client's rule, in which * stands for any text, covers a tool.
func matches(rule, tool string) bool {
	matched, _ := path.Match(rule, tool) // a rule that is no pattern covers nothing
	return matched
}

// registerServer writes the entry that most clients take. Keys that the user has added to it stay.
func registerServer(p *Plan, file *settings.File, entry settings.Key) {
	file.Set(entry.With("command"), p.serverProgram())
	file.Set(entry.With("args"), p.serverArguments(file.Get(entry.With("args"))))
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

// hookGroup is an element of the list of an event's hooks, in all clients but OpenCode.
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

func isOwnHook(command, client string) bool {
	return strings.HasSuffix(command, " hook "+client+neverFails)
}

// findHook gives the indexes of taskd's hook among an event's groups, or those of a new last group.
func findHook(file *settings.File, event settings.Key, client string) (group, handler string, found bool) {
	for g := range file.Len(event) {
		handlers := event.With(strconv.Itoa(g), "hooks")
		for h := range file.Len(handlers) {
			if isOwnHook(file.String(handlers.With(strconv.Itoa(h), "command")), client) {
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

// keepHook puts the hook in or takes it out, and reports whether it was there.
func keepHook(file *settings.File, event settings.Key, client, matcher string, hook hookHandler, wanted bool) (was bool) {
	group, handler, was := findHook(file, event, client)
	if wanted {
		setHook(file, event, client, matcher, hook)
	} else if was {
		deleteHook(file, event, group, handler)
	}
	return was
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
