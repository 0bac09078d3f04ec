package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// retryChecks refuse a retry before any of its tasks is stored, and find the snapshots and origins
// that those need. They run outside the loop, since they look at files and may ask the hub.
type retryChecks struct {
	*retry
	engine        *Engine
	groups        map[string]task.Group
	folders       map[task.Text]bool
	replaced      map[int64]int64 // by the latest run of a batch's task, the earlier run that is selected
	checkedMemory bool
	checkedInputs int64 // the shared needs of the last task
	releases      []func()
}

func newRetryChecks(e *Engine, t *retry) *retryChecks {
	t.Origins, t.Snapshots = map[string]task.Remote{}, map[string]*task.Snapshot{}
	return &retryChecks{retry: t, engine: e, groups: map[string]task.Group{"": {}}, folders: map[task.Text]bool{}, replaced: map[int64]int64{}}
}

func (c *retryChecks) release() {
	for _, release := range c.releases {
		release()
	}
}

func (c *retryChecks) check(old *storage.Record) error {
	d := c.definitionOf(old)
	// The caller's own value may be quite another, such as that of production.
	missing := slices.DeleteFunc(slices.Clone(old.EnvNames), func(name string) bool {
		isSwept := slices.ContainsFunc(d.Params, func(p task.Param) bool { return p.Name == name }) // a stored task may have both, and the sweep's holds
		return isSwept || slices.Contains(c.EnvNames, name) && c.Has(name)
	})
	swept := slices.IndexFunc(d.Params, func(p task.Param) bool { return slices.Contains(c.EnvNames, p.Name) })
	switch {
	case !old.State.Final():
		return task.Errorf(task.Conflict, "task %d is still %s; wait for it or kill it first", old.ID, old.State)
	case old.State == task.Imported:
		return task.Errorf(task.Conflict, "task %d is imported output, so there is nothing to run again", old.ID)
	case len(missing) > 0:
		return task.Errorf(task.Conflict, "task %d was given %s with --env, and values are not kept; add --env %s=VALUE, or --env %s for the value in your shell",
			old.ID, strings.Join(missing, ", "), strings.Join(missing, "=VALUE --env "), missing[0])
	case swept >= 0:
		return task.Errorf(task.Invalid, "%s is a value of task %d's sweep, which a retry keeps; leave it out of --env, or submit the command anew", d.Params[swept].Name, old.ID)
	case d.Machine != "" && d.On == "":
		return task.Errorf(task.Invalid, "task %d ran here, and --machine picks a worker within a pool; name the pool with --on", old.ID)
	case old.HookOf == 0:
		if err := c.checkPlace(&d); err != nil {
			return err
		}
	}
	if err := c.checkTakenPlace(old); err != nil {
		return err
	}
	if err := c.findSnapshot(old, &d); err != nil || d.On == "" {
		return err
	}
	return c.findOrigin(&d)
}

// checkTakenPlace keeps two runs of one task out of a batch, which would count both. It meets the earlier run first.
func (c *retryChecks) checkTakenPlace(old *storage.Record) (err error) {
	id, wasRetried := old.ID, old.Batch != 0 && old.RetriedAs != 0
	if wasRetried {
		if id, err = c.engine.store.LatestRun(old.ID); err != nil {
			return err
		}
	}
	if earlier := c.replaced[id]; earlier != 0 {
		return task.Errorf(task.Conflict, "tasks %d and %d are runs of the same task of a batch; name only one of them", earlier, old.ID)
	} else if !wasRetried {
		return nil
	}
	c.replaced[id] = old.ID
	latest, err := c.engine.store.Records([]int64{id})
	if err == nil && len(latest) > 0 && !latest[0].State.Final() {
		return task.Errorf(task.Conflict, "task %d was retried as task %d, which is still %s; wait for it or kill it first", old.ID, id, latest[0].State)
	}
	return err
}

func (c *retryChecks) checkPlace(d *task.Definition) (err error) {
	if !c.folders[d.Cwd] {
		if err := d.CheckFolder(); err != nil {
			return err
		}
		c.folders[d.Cwd] = d.On == "" && d.Snapshot == nil
	}
	if d.Memory != 0 && d.On == "" && !c.checkedMemory {
		if c.checkedMemory, err = true, c.engine.Sharing.CheckMemory(d); err != nil {
			return err
		}
	}
	group, known := c.groups[d.Group]
	if !known {
		if group, err = c.engine.store.Group(d.Group); err != nil && (d.Group != task.BatchGroup || !task.NotFound.Is(err)) {
			return err
		}
		c.groups[d.Group] = group
	}
	if len(c.EnvNames) == 0 && d.Slots == nil {
		return nil
	}
	return group.CheckSlots(d)
}

func snapshotKey(d *task.Definition) string { return fmt.Sprintf("%q %q", d.Cwd, d.Send) }

// findSnapshot sets that of d.
func (c *retryChecks) findSnapshot(old *storage.Record, d *task.Definition) error {
	before, err := c.engine.store.SnapshotOf(old)
	if err != nil {
		return err
	}
	if !c.Snapshot && (old.SharesNeeds == 0 || old.SharesNeeds != c.checkedInputs) {
		if lost, err := c.engine.store.HasLostInputs(old); lost {
			return task.Errorf(task.Conflict, "task %d gets files that an earlier task returned, and they were removed with that task; "+
				"add --snapshot to run it with the work tree as it is now", old.ID)
		} else if err != nil {
			return err
		}
		c.checkedInputs = old.SharesNeeds
	}
	if c.takesSnapshot(old, d, before) {
		if before != nil && before.Owner != "" {
			return task.Errorf(task.Conflict, "the work tree of that task is on another machine; retry it there")
		}
		if _, tried := c.Snapshots[snapshotKey(d)]; !tried {
			spec := task.Spec{TakeSnapshot: c.Snapshot}
			spec.On, spec.Cwd, spec.Send = d.On, d.Cwd, d.Send
			release, err := c.engine.Trees.Pin(&spec)
			if err != nil {
				return err
			}
			c.Snapshots[snapshotKey(d)], c.releases = spec.Snapshot, append(c.releases, release)
		}
	}
	d.Snapshot = c.snapshotOf(old, d, before)
	return nil
}

func originKey(d *task.Definition) string {
	return fmt.Sprintf("%q %q %q %q %t", d.On, d.Machine, d.Input, d.Cwd, d.Snapshot == nil)
}

func (c *retryChecks) findOrigin(d *task.Definition) (err error) {
	if _, found := c.Origins[originKey(d)]; !found {
		place := task.Definition{On: d.On, Machine: d.Machine, Settings: task.Settings{Input: d.Input}, Cwd: d.Cwd, Snapshot: d.Snapshot}
		if c.Origins[originKey(d)], err = c.engine.Sharing.Origin(&place, c.Env); err != nil {
			return err
		}
	}
	environment, err := c.environmentOf(d, c.Environment)
	if err != nil {
		return err
	}
	return sharing.CheckOfferSize(d, environment)
}
