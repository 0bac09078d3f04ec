package mcpserver

import (
	"fmt"
	"time"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/lifecycle/keeper"
	"taskd/internal/task"
)

const sendTimeout = 10 * time.Second

type killArguments struct {
	ids    []task.Ref
	grace  *time.Duration
	signal string
}

func (a *killArguments) parameters(Profile) []parameter {
	return []parameter{
		idsParameter(&a.ids),
		seconds("grace", "Seconds before SIGKILL. Default: 5", &a.grace),
		text("signal", "Send only this signal, such as INT or HUP", &a.signal),
	}
}

func (a *killArguments) run(c *call) (string, error) {
	if a.grace != nil && *a.grace > c.limits.wait {
		return "", task.Errorf(task.Invalid, "grace can be at most %g seconds; for more, send the signal TERM and call task_wait", c.limits.wait.Seconds())
	}
	inBatch := c.members()
	if a.signal != "" {
		inBatch = c.members(hasProcess()...)
	}
	selection, err := c.selection(a.ids, inBatch)
	if err != nil {
		return "", err
	}
	request := api.KillRequest{Selection: selection, Signal: a.signal}
	if a.grace != nil || a.signal == "" {
		request.Grace = new(task.Duration(c.timeout(a.grace, keeper.DefaultGrace)))
	}
	killed, err := c.client.Kill(c.ctx, request)
	c.shows(killed.Tasks...)
	return c.showOutcomes("", killed.Tasks, nil), err
}

type sendArguments struct {
	id           task.Ref
	text         *string
	newline, eof bool
}

func (a *sendArguments) parameters(Profile) []parameter {
	return []parameter{
		idParameter("id", &a.id),
		optionalText("text", "", &a.text),
		flag("newline", "Press Enter after it. Default: true", &a.newline),
		flag("eof", "Then close the input", &a.eof),
	}
}

func (a *sendArguments) run(c *call) (string, error) {
	if a.text == nil && !a.eof {
		return "", task.Errorf(task.Invalid, "there is nothing to send; give text, or eof")
	}
	ref, err := c.one(a.id)
	if err != nil {
		return "", err
	}
	before, err := c.client.Status(c.ctx, ref)
	if err != nil {
		return "", err
	}
	var data string
	if a.text != nil {
		data = *a.text
		if a.newline {
			data += "\n"
		}
	}
	request := api.SendRequest{Data: task.Text(data), EOF: a.eof, Timeout: new(task.Duration(c.timeout(nil, sendTimeout)))}
	t, err := c.client.Send(c.ctx, task.RefTo(before.ID), request)
	return statusLine(&t, "sent "+display.Count(len(data), "byte"), fmt.Sprint("a reply starts at cursor ", before.OutputBytes)), err
}
