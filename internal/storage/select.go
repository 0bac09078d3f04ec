package storage

import (
	"slices"

	"taskd/internal/task"
)

// Reading says how a verb takes a selection.
type Reading struct {
	// Batches makes a name whose newest task is in a batch mean all of that batch.
	Batches bool
	// Current has selectors leave out the tasks that a retry has replaced.
	Current bool
	// States are all that selectors can match; nil for any.
	States []task.State
}

// Selected is what a selection stands for.
type Selected struct {
	IDs   []int64        // ascending
	Named map[int64]bool // those that were asked for one by one, and not as part of many
}

// Select resolves a selection. An empty one is all tasks.
func (q queries) Select(selection task.Selection, reading Reading) (selected Selected, err error) {
	filter := Filter{Current: reading.Current && len(selection.Tasks) == 0}
	if filter.Filter, err = selection.Compile(); err != nil {
		return selected, err
	}
	if len(selection.Tasks) > 0 {
		selected, err = q.resolve(selection.Tasks, reading.Batches)
		if err != nil || !selection.Narrows() {
			return selected, err
		}
		filter.Among = selected.IDs
	}
	if reading.States != nil {
		filter.InStates = filter.Within(reading.States)
	}
	ids, err := q.Matching(filter)
	if err == nil && len(ids) == 0 {
		err = q.checkSpelling(selection.Selector)
	}
	return Selected{IDs: ids}, err
}

// checkSpelling refuses a selector that matches nothing because one of its names is unknown.
func (q queries) checkSpelling(selector task.Selector) error {
	err := q.CheckKnown(selector)
	if err == nil && selector.Name != "" {
		err = q.checkNameKnown(selector.Name)
	}
	if err == nil && selector.On != "" {
		err = q.checkAny(sentTo(selector.On), "no task was sent to pool %.80q; `taskctl machines` shows the pools", selector.On)
	}
	if err == nil && selector.Machine != "" {
		err = q.checkAny(takenBy(selector.Machine), "no task has gone to machine %.80q; `taskctl machines` shows the names", selector.Machine)
	}
	return err
}

// CheckKnown refuses a selector of a group that there is not, as a mistyped one is.
func (q queries) CheckKnown(selector task.Selector) error {
	if selector.Group == "" || selector.Group == task.BatchGroup {
		return nil
	}
	_, err := q.Group(selector.Group)
	return err
}

func (q queries) checkNameKnown(glob string) error {
	_, found, err := one[int64](q, `SELECT id FROM tasks INDEXED BY tasks_by_name WHERE name != '' AND name GLOB ? LIMIT 1`, sqliteGlob(glob))
	return missing(found, err, "no task has a name like %.80q; `taskctl list` shows the tasks", glob)
}

func (q queries) checkAny(where condition, message, name string) error {
	_, found, err := one[int64](q, `SELECT id FROM tasks WHERE `+where.sql+` ORDER BY id DESC LIMIT 1`, where.args...)
	return missing(found, err, message, name)
}

func (q queries) resolve(refs []task.Ref, batches bool) (Selected, error) {
	selected := Selected{Named: make(map[int64]bool, len(refs))}
	var ids []int64
	for _, ref := range refs {
		if id, isID := ref.ID(); isID {
			ids, selected.Named[id] = append(ids, id), true
			continue
		}
		r, err := q.Find(ref)
		if err != nil {
			return selected, err
		}
		members := []int64{r.ID}
		if batches && r.Batch != 0 && ref != task.Last {
			members, err = q.BatchMembers(r.Batch)
		} else {
			selected.Named[r.ID] = true
		}
		if err != nil {
			return selected, err
		}
		selected.IDs = Union(selected.IDs, members)
	}
	if ids != nil {
		unknown, found, err := one[int64](q, `SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE tasks.id = value) LIMIT 1`, asJSON(ids))
		if found {
			err = NoTask(unknown)
		}
		if err != nil {
			return selected, err
		}
	}
	selected.IDs = Union(selected.IDs, ids)
	return selected, nil
}

// Union returns the ids of both lists, ascending. It may use the memory of either.
func Union(a, b []int64) []int64 {
	if len(a) < len(b) {
		a, b = b, a
	}
	a = append(a, b...)
	slices.Sort(a)
	return slices.Compact(a)
}

// BatchMembers returns the tasks of a batch, with each retry in place of what it replaced.
func (q queries) BatchMembers(batch int64) ([]int64, error) {
	q.awaitWhole()
	members, err := q.manyIDs(`SELECT id FROM tasks INDEXED BY tasks_by_batch WHERE batch = ? AND batch != 0`, batch)
	if err != nil {
		return nil, err
	}
	replaced, err := q.ids(`SELECT id FROM tasks t INDEXED BY tasks_retried WHERE retried_as != 0 AND batch = ?
		AND EXISTS (SELECT 1 FROM tasks WHERE id = t.retried_as)`, batch)
	return slices.DeleteFunc(members, func(id int64) bool {
		_, found := slices.BinarySearch(replaced, id)
		return found
	}), err
}

// Tally sums up the tasks of one state among some.
type Tally struct {
	State   task.State
	IDs     JSON[[]int64]
	Took    int64 // the mean time of those that have started and ended
	Longest int64
	LastDue int64 `db:"last_due"` // when the last delay ends, or 0
}

// Tally sorts tasks by their state.
func (q queries) Tally(ids []int64) ([]Tally, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return all[Tally](q, `SELECT state, json_group_array(id) AS ids, CAST(coalesce(avg(took), 0) AS INTEGER) AS took,
		coalesce(max(took), 0) AS longest, max(not_before) AS last_due FROM (
		SELECT id, state, not_before, nullif(ended_at, 0) - nullif(started_at, 0) AS took FROM tasks WHERE id IN (SELECT value FROM json_each(?))
	) GROUP BY state`, asJSON(ids))
}
