package mcpserver

import (
	"slices"
	"strings"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

// inProject says what the selector Project does.
func (c *call) inProject(t *task.Task) bool {
	inside := strings.HasPrefix(t.Cwd+"/", strings.TrimSuffix(string(c.project), "/")+"/")
	return c.project == "" || t.Project == c.project || t.Project == "" && inside
}

// admit refuses a task that is out of the server's reach.
func (c *call) admit(t *task.Task) error {
	if c.allProjects || c.inProject(t) {
		return nil
	}
	return task.Errorf(task.NotFound, "task %d belongs to another project than %s; only the user can open those, by starting this server with --all-projects", t.ID, c.project)
}

// hasProcess are the states of a task that has started and not ended.
func hasProcess() []string { return []string{string(task.Running), string(task.Paused)} }

// needsLookUp is false for what the daemon can be given as it is.
func (c *call) needsLookUp(ref task.Ref) bool {
	_, isID := ref.ID()
	return c.project != "" && (!isID || !c.allProjects)
}

func (c *call) named(name task.Ref, states []string) task.Selector {
	return task.Selector{Project: c.project, Name: task.LiteralGlob(string(name)), States: states}
}

// lookUp finds the task that a reference means in the project.
func (c *call) lookUp(ref task.Ref) (*task.Task, error) {
	if _, isID := ref.ID(); isID {
		t, err := c.client.Status(c.ctx, ref)
		if err != nil {
			return nil, err
		}
		return &t, c.admit(&t)
	}
	preferred := []task.Selector{c.named(ref, hasProcess()), c.named(ref, []string{string(task.Queued)}), c.named(ref, nil)}
	if ref == task.Last {
		preferred = []task.Selector{{Project: c.project}}
	}
	for _, selector := range preferred {
		page, err := c.client.List(c.ctx, api.ListQuery{Selector: selector, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(page.Tasks) > 0 {
			return &page.Tasks[0], nil
		}
	}
	remedy := "task_list shows its tasks"
	if c.allProjects {
		remedy = "task_list with all shows every task, and an id reaches any"
	}
	if ref == task.Last {
		return nil, task.Errorf(task.NotFound, "the project %s has no task yet; %s", c.project, remedy)
	}
	return nil, task.Errorf(task.NotFound, "the project %s has no task named %.80q; %s", c.project, ref, remedy)
}

// one resolves a reference to a single task. The answer says so if it named a batch.
func (c *call) one(ref task.Ref) (task.Ref, error) {
	t, err := new(task.Task), error(nil)
	switch {
	case c.needsLookUp(ref):
		t, err = c.lookUp(ref)
	case ref.IsName():
		*t, err = c.client.Status(c.ctx, ref)
	default:
		return ref, nil
	}
	if err != nil {
		return "", err
	}
	if note := display.OnlyOneOfBatch(ref, t); note != "" {
		note = "\n[" + note + "; task_summary and a search read all of it]"
		if c.share("", 2).holds(note) {
			c.batchNote, c.budget = note, c.share(note, 1)
		}
	}
	return task.RefTo(t.ID), nil
}

// A batchReader says what the name of a task in a batch stands for.
type batchReader func(name task.Ref, t *task.Task) ([]task.Ref, error)

// many resolves references. Without a batchReader each means one task.
func (c *call) many(refs []task.Ref, inBatch batchReader) (resolved []task.Ref, err error) {
	for _, ref := range refs {
		if !c.needsLookUp(ref) {
			resolved = append(resolved, ref)
			continue
		}
		t, err := c.lookUp(ref)
		if err != nil {
			return nil, err
		}
		var members []task.Ref
		if _, isID := ref.ID(); inBatch != nil && t.Batch != 0 && ref != task.Last && !isID {
			if members, err = inBatch(ref, t); err != nil {
				return nil, err
			}
		}
		if len(members) == 0 {
			members = []task.Ref{task.RefTo(t.ID)}
		}
		resolved = append(resolved, members...)
	}
	return resolved, nil
}

// members takes the tasks of a batch that are in these states, or else all, with
// each retry in place of what it replaced.
func (c *call) members(states ...string) batchReader {
	return func(name task.Ref, t *task.Task) ([]task.Ref, error) {
		page, err := c.client.List(c.ctx, api.ListQuery{Selector: c.named(name, states), Limit: api.MaxListLimit})
		listed := make(map[int64]bool, len(page.Tasks))
		for i := range page.Tasks {
			listed[page.Tasks[i].ID] = true
		}
		return api.RefsOf(slices.DeleteFunc(page.Tasks, func(other task.Task) bool { return other.Batch != t.Batch || listed[other.RetriedAs] })), err
	}
}

// selection is what the ids of a call stand for.
func (c *call) selection(refs []task.Ref, inBatch batchReader) (api.Selection, error) {
	if len(refs) == 0 {
		return api.Selection{}, task.Errorf(task.Invalid, "ids is empty; name at least one task")
	}
	resolved, err := c.many(refs, inBatch)
	return api.Selection{Tasks: resolved}, err
}
