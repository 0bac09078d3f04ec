package mcpserver

import (
	"path/filepath"
	"strings"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

func executeCommand(c *call) (string, error) {
	spec, err := c.spec()
	if err != nil {
		return "", err
	}
	query := c.viewQuery()
	spec.Budget, query.DefaultMaxLines = query.Budget, c.defaultLines()
	output, err := c.client.Run(c.ctx, spec, c.defaultLines(), c.maxWait)
	if err != nil {
		return "", err
	}
	c.failed = output.Task.State.Final() && output.Task.State != task.Succeeded
	return c.showView(query, output, "", false)
}

func startTask(c *call) (string, error) {
	spec, err := c.spec()
	if err != nil {
		return "", err
	}
	t, err := c.client.Submit(c.ctx, spec)
	return statusLine(&t), err
}

// spec describes the task as this process would have run it.
func (c *call) spec() (task.Spec, error) {
	spec := task.Spec{
		Command:     task.Text(c.text("command")),
		Environment: proc.CallerEnvironment(),
		Timeout:     task.Duration(c.duration("timeout")),
		Name:        c.text("name"),
		Key:         c.text("key"),
		Group:       c.text("group"),
		Priority:    int(c.integer("priority")),
		After:       c.refs("after"),
		Retries:     int(c.integer("retries")),
	}
	if c.flag("pty") {
		spec.Input = task.Terminal
	} else if c.flag("stdin") {
		spec.Input = task.Pipe
	}
	switch {
	case strings.TrimSpace(c.text("command")) == "":
		return spec, task.Errorf(task.Invalid, "command is empty; give the text of a shell command")
	case c.has("timeout") && spec.Timeout == 0:
		return spec, task.Errorf(task.Invalid, "timeout must be more than 0 seconds; leave it out for no limit")
	}
	folder, err := filepath.Abs(c.text("workingDirectory"))
	if err != nil {
		return spec, task.Errorf(task.Invalid, "the server's folder cannot be used (%v); give an absolute workingDirectory", err)
	}
	spec.Cwd, spec.Env = task.Text(folder), task.SetVariable(spec.Env, "PWD", folder)
	return spec, nil
}
