package storage

import (
	"cmp"
	"math"
	"slices"

	"taskd/internal/format"
	"taskd/internal/task"
)

// Find returns the task that ref names.
func (q queries) Find(ref task.Ref) (Record, error) {
	if id, ok := ref.ID(); ok {
		return q.Get(id)
	}
	if ref == task.Last {
		record, found, err := one[Record](q, `SELECT * FROM tasks ORDER BY id DESC LIMIT 1`)
		return record, missing(found, err, "there is no last task; submit one first")
	}
	record, found, err := one[Record](q, `SELECT * FROM tasks WHERE name = ? AND name != '' ORDER BY id DESC LIMIT 1`, ref)
	return record, missing(found, err, "there is no task named %.80q; `taskctl list` shows the tasks", ref)
}

// Get returns the task with this id.
func (q queries) Get(id int64) (Record, error) {
	record, found, err := one[Record](q, `SELECT * FROM tasks WHERE id = ?`, id)
	if !found && err == nil {
		err = NoTask(id)
	}
	return record, err
}

// NoTask is the error for an unknown id.
func NoTask(id int64) error {
	return task.Errorf(task.NotFound, "there is no task %d; `taskctl list` shows the tasks", id)
}

func missing(found bool, err error, message string, args ...any) error {
	if found || err != nil {
		return err
	}
	return task.Errorf(task.NotFound, message, args...)
}

// WithKey returns the task that holds a key.
func (q queries) WithKey(key string) (Record, bool, error) {
	return one[Record](q, `SELECT * FROM tasks WHERE key = ? AND key != ''`, key)
}

// FromRequest returns the first task that a request made.
func (q queries) FromRequest(id string) (Record, bool, error) {
	return one[Record](q, `SELECT * FROM tasks WHERE request_id = ? AND request_id != ''`, id)
}

// LineIndex returns the marks of a task's stored layout.
func (q queries) LineIndex(id int64) ([]format.Mark, error) {
	marks, _, err := one[JSON[[]format.Mark]](q, `SELECT marks FROM line_indexes WHERE task = ?`, id)
	return marks.V, err
}

// Filter selects tasks. Zero fields select all.
type Filter struct {
	States []task.State
	Group  string
	Before int64
}

// Count sums up the tasks of one group in one state.
type Count struct {
	Group       string     `db:"group_name"`
	State       task.State `db:"state"`
	Tasks       int64      `db:"tasks"`
	Claimed     int        `db:"claimed"`
	StoredBytes int64      `db:"stored_bytes"`
}

// Counts returns the sums that are not empty.
func (q queries) Counts() ([]Count, error) {
	return all[Count](q, `SELECT * FROM counts WHERE tasks > 0`)
}

// IDs returns the newest ids that pass the filter, and how many pass it whatever
// their id. It takes them from each group and state in turn, so its cost does
// not grow with the tasks that it leaves out.
func (q queries) IDs(filter Filter, limit int) (ids []int64, total int64, err error) {
	counts, err := q.Counts()
	if err != nil {
		return nil, 0, err
	}
	for _, count := range counts {
		if filter.Group != "" && count.Group != filter.Group || filter.States != nil && !slices.Contains(filter.States, count.State) {
			continue
		}
		total += count.Tasks
		var oldest int64
		if len(ids) == limit {
			oldest = ids[limit-1]
		}
		more, err := all[int64](q, `SELECT id FROM tasks INDEXED BY tasks_by_state
			WHERE group_name = ? AND state = ? AND id < ? AND id > ? ORDER BY id DESC LIMIT CAST(? AS INTEGER)`,
			count.Group, count.State, cmp.Or(filter.Before, math.MaxInt64), oldest, limit)
		if err != nil {
			return nil, 0, err
		}
		ids = append(ids, more...)
		slices.SortFunc(ids, func(a, b int64) int { return cmp.Compare(b, a) })
		ids = ids[:min(len(ids), limit)]
	}
	return ids, total, nil
}

// Records returns those of the tasks that exist, newest first.
func (q queries) Records(ids []int64) ([]Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return all[Record](q, `SELECT * FROM tasks WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC`, asJSON(ids))
}

// OldestOutputs returns the finished tasks that still have their file, in the
// order in which they ended.
func (q queries) OldestOutputs(limit int) ([]Record, error) {
	return all[Record](q, `SELECT * FROM tasks WHERE ended_at != 0 AND output_removed = 0 ORDER BY ended_at LIMIT CAST(? AS INTEGER)`, limit)
}
