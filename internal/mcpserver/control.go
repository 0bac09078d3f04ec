package mcpserver

import (
	"fmt"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

const sendTimeout = 10 * time.Second

func killTasks(c *call) (string, error) {
	selection, err := c.selection()
	if err != nil {
		return "", err
	}
	request := api.KillRequest{Selection: selection, Signal: c.text("signal")}
	if c.has("grace") {
		if c.duration("grace") > c.maxWait {
			return "", task.Errorf(task.Invalid, "grace can be at most %g seconds; for more, send the signal TERM and call task_wait", c.maxWait.Seconds())
		}
		request.Grace = new(task.Duration(c.duration("grace")))
	}
	killed, err := c.client.Kill(c.ctx, request)
	return c.showOutcomes("", killed.Tasks), err
}

func sendToTask(c *call) (string, error) {
	if !c.has("text") && !c.flag("eof") {
		return "", task.Errorf(task.Invalid, "there is nothing to send; give text, or eof")
	}
	data := c.text("text")
	if c.has("text") && (c.flag("newline") || !c.has("newline")) {
		data += "\n"
	}
	before, err := c.client.Status(c.ctx, c.ref("id"))
	if err != nil {
		return "", err
	}
	request := api.SendRequest{Data: task.Text(data), EOF: c.flag("eof"), Timeout: new(task.Duration(min(sendTimeout, c.maxWait)))}
	t, err := c.client.Send(c.ctx, task.RefTo(before.ID), request)
	return statusLine(&t, "sent "+count(len(data), "byte"), fmt.Sprint("a reply starts at cursor ", before.OutputBytes)), err
}
