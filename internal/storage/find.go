package storage

import (
	"cmp"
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
		record, found, err := q.record(`WHERE hook_of = 0 ORDER BY id DESC LIMIT 1`)
		return record, missing(found, err, "there is no last task; submit one first")
	}
	record, found, err := q.record(`WHERE name = ? AND name != '' ORDER BY id DESC LIMIT 1`, ref)
	return record, missing(found, err, "there is no task named %.80q; `taskctl list` shows the tasks", ref)
}

// Get returns the task with this id.
func (q queries) Get(id int64) (Record, error) {
	if known := q.known(id); known != nil {
		return known.record.clone(), nil
	}
	record, found, err := q.record(`WHERE id = ?`, id)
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
	return q.record(`WHERE key = ? AND key != ''`, key)
}

// FromRequest returns the first task that a request made.
func (q queries) FromRequest(id string) (Record, bool, error) {
	// There is almost never one, and a query costs by its columns even without a row.
	first, found, err := one[int64](q, `SELECT id FROM tasks WHERE request_id = ? AND request_id != ''`, id)
	if !found {
		return Record{}, false, err
	}
	return q.record(`WHERE id = ?`, first)
}

// MadeWith returns the ids that were stored by the same request as first, which begins them.
func (q queries) MadeWith(first *Record) ([]int64, error) {
	return all[int64](q, `SELECT id FROM tasks WHERE id >= ?1 AND id < coalesce(
		(SELECT id FROM tasks WHERE id > ?1 AND (request_id != '' OR created_at != ?2) ORDER BY id LIMIT 1), 1 << 62)
		AND hook_of IN (0, ?3)`, first.ID, first.CreatedAt, first.HookOf)
}

// LineIndex returns the marks of a task's stored layout.
func (q queries) LineIndex(id int64) ([]format.Mark, error) {
	marks, _, err := one[JSON[[]format.Mark]](q, `SELECT marks FROM line_indexes WHERE task = ?`, id)
	return marks.V, err
}

// Records returns those of the tasks that exist, newest first.
func (q queries) Records(ids []int64) (records []Record, err error) {
	var unknown []int64
	for _, id := range ids {
		if known := q.known(id); known != nil {
			records = append(records, known.record.clone())
		} else {
			unknown = append(unknown, id)
		}
	}
	if unknown != nil {
		var read []Record
		if read, err = q.records(`WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC`, asJSON(unknown)); len(records) == 0 {
			return read, err
		}
		records = append(records, read...)
	}
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(records, func(a, b Record) bool { return a.ID == b.ID }), err
}

// first returns the tasks whose ids a query selects, in the order of their start.
func (q queries) first(query string, args ...any) ([]Record, error) {
	ids, err := q.ids(query, args...)
	if err != nil {
		return nil, err
	}
	records, err := q.Records(ids)
	slices.SortFunc(records, ByStart)
	return records, err
}

// OldestOutputs returns the finished tasks that still have their file, in the
// order in which they ended.
func (q queries) OldestOutputs(limit int) ([]Record, error) {
	return q.records(`WHERE ended_at != 0 AND output_removed = 0 AND NOT `+hasOpenOutput+` ORDER BY ended_at LIMIT CAST(? AS INTEGER)`, limit)
}

// ChunkSize bounds how many tasks one query or one step of a large job holds.
const ChunkSize = 500

// Each calls visit for those of the tasks that exist, in the order of ids, which ascend.
// It reads them a chunk at a time.
func (q queries) Each(ids []int64, visit func(*Record) error) error {
	for chunk := range slices.Chunk(ids, ChunkSize) {
		records, err := q.Records(chunk)
		for i := len(records) - 1; i >= 0 && err == nil; i-- {
			err = visit(&records[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
