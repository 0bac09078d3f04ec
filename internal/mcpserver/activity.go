package mcpserver

import (
	"sync"

	"taskd/internal/display"
	"taskd/internal/task"
)

// mostInspected bounds the work of an answer about many tasks.
const mostInspected = 10

// activity says why a task is still running. It is empty where that cannot be
// read, since the rest of the answer still holds.
func (c *call) activity(t *task.Task) string {
	if t.State != task.Running {
		return ""
	}
	inspected, err := c.client.Inspect(c.ctx, task.RefTo(t.ID))
	if err != nil {
		return ""
	}
	return display.Activity(inspected)
}

// activities does so for the first tasks that run, all at once, since each takes a tenth of a second.
func (c *call) activities(tasks []task.Task) []string {
	found := make([]string, len(tasks))
	var readers sync.WaitGroup
	for i, started := 0, 0; i < len(tasks) && started < mostInspected; i++ {
		if tasks[i].State == task.Running {
			started++
			readers.Go(func() { found[i] = c.activity(&tasks[i]) })
		}
	}
	readers.Wait()
	return found
}
