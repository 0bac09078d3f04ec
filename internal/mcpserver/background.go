package mcpserver

import (
	"slices"
	"strings"

	"taskd/internal/agent"
	"taskd/internal/task"
)

func (c *call) background() agent.Background {
	return agent.Background{Client: c.client, Project: string(c.project)}
}

// started has a later answer tell of the task's end, unless this one does.
func (c *call) started(t *task.Task) {
	if c.project != "" && !t.State.Final() {
		c.background().Add(c.ctx, t.ID)
		c.subjects = append(c.subjects, t.ID)
	}
}

// shows notes the tasks whose state the answer gives, so that no other line repeats it.
func (c *call) shows(tasks ...task.Task) {
	for i := range tasks {
		c.subjects = append(c.subjects, tasks[i].ID)
		if c.project != "" && tasks[i].State.Final() {
			c.background().Drop(tasks[i].ID)
		}
	}
}

// findEndings takes the lines on other tasks that have ended, as far as they fit in room.
// It looks once in a call, and leaves the rest of the budget to the answer.
func (c *call) findEndings(room budget) {
	if c.project == "" || c.endings != nil {
		return
	}
	ids := slices.DeleteFunc(c.background().IDs(), func(id int64) bool { return slices.Contains(c.subjects, id) })
	c.endings = new(c.background().Tell(c.ctx, ids, room.holds))
	if *c.endings != "" {
		c.budget = c.share("\n"+*c.endings, 1)
	}
}

// withEndings completes an answer.
func (c *call) withEndings(answer string) string {
	c.findEndings(c.share(answer+"\n", 1))
	answer = c.clip(answer)
	if c.batchNote != "" {
		answer = strings.TrimSuffix(answer, "\n") + c.batchNote
	}
	if c.endings == nil || *c.endings == "" {
		return answer
	}
	return strings.TrimSuffix(answer, "\n") + "\n" + *c.endings
}
