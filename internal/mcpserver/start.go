package mcpserver

import (
	"path/filepath"
	"strings"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// commandArguments are those of both tools that run a command.
type commandArguments struct {
	spec            task.Spec
	command, folder string
	timeout         *time.Duration
	env             []variable
}

func (a *commandArguments) parameters(p Profile) []parameter {
	return []parameter{
		required(text("command", either(p, "Run by /bin/sh -c", "Run by a new bash: cd and variables do not carry over"), &a.command)),
		text("workingDirectory", "Default: the server's folder", &a.folder),
		seconds("timeout", "Seconds until the command is killed. Default: never", &a.timeout),
	}
}

func (a *commandArguments) envParameter() parameter {
	return variables("env", "Variables to add", &a.env)
}

// describe gives the task as this process would have run it.
func (a *commandArguments) describe(c *call) (task.Spec, error) {
	spec := a.spec
	switch {
	case strings.TrimSpace(a.command) == "":
		return spec, task.Errorf(task.Invalid, "command is empty; give the text of a shell command")
	case a.timeout != nil && *a.timeout == 0:
		return spec, task.Errorf(task.Invalid, "timeout must be more than 0 seconds; leave it out for no limit")
	case a.timeout != nil:
		spec.Timeout = task.Duration(*a.timeout)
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
	for _, v := range a.env {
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
	return append(a.commandArguments.parameters(p),
		linesParameter(&a.budget.MaxLines),
		charsParameter(&a.budget.MaxChars),
		viewParameter(either(p, views+"brief: what matters, such as why it failed", views+"Default: brief"), &a.budget.View),
		a.envParameter(),
	)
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
	if hasFailed(output.Task) && !c.limits.escapesErrors {
		c.fail()
	}
	return c.showView(query, output, framing{explains: true})
}

type startArguments struct {
	commandArguments
	stdin, pty bool
	until      string
}

func (a *startArguments) parameters(p Profile) []parameter {
	return append(a.commandArguments.parameters(p),
		text("name", "Usable in place of the id", &a.spec.Name),
		text("key", "A second start with this key returns the first task", &a.spec.Key),
		text("group", "Queue in this group of `taskctl group`", &a.spec.Group),
		integer("priority", "Higher starts first", &a.spec.Priority, -task.MaxPriority, task.MaxPriority),
		references("after", "Start only once these tasks have succeeded", &a.spec.After),
		integer("retries", "Times to rerun after a failure", &a.spec.Retries, 0, task.MaxRetries),
		flag("stdin", "Give it an input for task_send", &a.stdin),
		flag("pty", "Give it a terminal, for REPLs and prompts", &a.pty),
		a.envParameter(),
		text("until", "RE2 regex, such as a server's ready line: wait for it", &a.until),
	)
}

func (a *startArguments) run(c *call) (string, error) {
	spec, err := a.describe(c)
	if err != nil {
		return "", err
	}
	if a.pty {
		spec.Input = task.Terminal
	} else if a.stdin {
		spec.Input = task.Pipe
	}
	// A bad pattern must not leave a server running that the agent will start again.
	if _, err := task.ParsePattern(a.until, false); err != nil {
		return "", err
	}
	t, err := c.client.Submit(c.ctx, spec)
	if err != nil || a.until == "" {
		return statusLine(&t), err
	}
	wait := waitArguments{ids: []task.Ref{task.RefTo(t.ID)}, until: a.until}
	return wait.run(c)
}
