package mcpserver

import (
	"path/filepath"
	"slices"
	"strings"

	"taskd/internal/display"
	"taskd/internal/format/command"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// commandArguments are those of both tools that run a command.
type commandArguments struct {
	spec            task.Spec
	command, folder string
	env             []variable
}

func (a *commandArguments) parameters(p Profile) []parameter {
	return []parameter{
		required(text("command", either(p, "Run by /bin/sh -c", "Run by a new bash: cd and variables do not carry over"), &a.command)),
		text("workingDirectory", "Default: the server's folder", &a.folder),
		variables("env", "Variables to add", &a.env),
	}
}

// describe gives the task as this process would have run it.
func (a *commandArguments) describe(c *call) (task.Spec, error) {
	spec := a.spec
	if strings.TrimSpace(a.command) == "" {
		return spec, task.Errorf(task.Invalid, "command is empty; give the text of a shell command")
	}
	folder, err := filepath.Abs(a.folder)
	if err != nil {
		return spec, task.Errorf(task.Invalid, "the server's folder cannot be used (%v); give an absolute workingDirectory", err)
	}
	spec.Command, spec.Cwd, spec.Environment = task.Text(a.command), task.Text(folder), proc.CallerEnvironment()
	spec.Env = task.SetVariable(spec.Env, "PWD", folder)
	if c.profile == Agent {
		spec.Env = unattended(spec.Env, a.env)
	}
	spec.Project, spec.Shell = c.project, c.profile.shell(c.settings)
	if spec.On != "" && spec.Shell != "" {
		spec.Shell = "bash" // it may have another path there
	}
	for _, v := range a.env {
		spec.AddEnvNames(v.name)
		spec.Env = task.SetVariable(spec.Env, v.name, v.value)
	}
	return spec, nil
}

type executeArguments struct {
	commandArguments
	budget task.Budget
}

func (a *executeArguments) parameters(p Profile) []parameter {
	const views = "tail: the end. head: pages forward. "
	return slices.Concat(a.commandArguments.parameters(p), optionParameters(&a.spec, "timeout", "on"), []parameter{
		linesParameter(&a.budget.MaxLines),
		charsParameter(&a.budget.MaxChars),
		viewParameter(either(p, views+"brief: what matters, such as why it failed", views+"Default: brief"), &a.budget.View),
	})
}

func (a *executeArguments) run(c *call) (string, error) {
	query := c.viewQuery(a.budget, 0)
	spec, err := a.describe(c)
	if err != nil {
		return "", err
	}
	spec.Budget, query.DefaultMaxLines = query.Budget, c.profile.defaultLines()
	output, err := c.client.Run(c.ctx, spec, query.DefaultMaxLines, c.limits.wait)
	if err != nil {
		return "", err
	}
	if hasFailed(output.Task) && !c.limits.escapesErrors && !a.answersNo(c, output.Task, output.Content) {
		c.fail()
	}
	c.started(output.Task)
	return c.showView(query, output, framing{explains: true, note: join(display.Travels(output.Task.Snapshot)...)})
}

// answersNo reports an exit code 1 that is the result of grep, diff or test, and no error.
// A cd before them that fails exits 1 too, but says so.
func (a *executeArguments) answersNo(c *call, t *task.Task, output string) bool {
	return c.profile == Agent && t.State == task.Failed && t.ExitStatus() == 1 && !strings.Contains(output, ": cd: ") &&
		command.ParseText(a.command).ExitOneIsAnswer()
}

type startArguments struct {
	commandArguments
	until string
}

func (a *startArguments) parameters(p Profile) []parameter {
	until := text("until", "RE2 regex, such as a server's ready line: wait for it", &a.until)
	return slices.Concat(a.commandArguments.parameters(p), optionParameters(&a.spec), []parameter{until})
}

func (a *startArguments) run(c *call) (string, error) {
	spec, err := a.describe(c)
	if err != nil {
		return "", err
	}
	if spec.After, err = c.many(spec.After, c.members()); err != nil {
		return "", err
	}
	// A bad pattern must not leave a server running that the agent will start again.
	if _, err := task.ParsePattern(a.until, false); err != nil {
		return "", err
	}
	t, err := c.client.Submit(c.ctx, spec)
	if err == nil {
		err = c.admit(&t) // its key may be that of a task from before
	}
	if err != nil {
		return "", err
	}
	c.started(&t)
	if a.until == "" {
		return statusLine(&t, notes(&t), join(display.Travels(t.Snapshot)...)), nil
	}
	wait := waitArguments{ids: []task.Ref{task.RefTo(t.ID)}, until: a.until}
	return wait.run(c)
}
