package storage

import "taskd/internal/task"

// isUnreported is the condition of the index tasks_unreported.
const isUnreported = `reported = 0 AND state IN ('failed', 'timed_out', 'lost', 'skipped')`

// Unreported returns the selected failures that no run or wait has told of, oldest first.
// A retry shows that its caller knew, and another machine's task is that machine's to tell of.
func (q queries) Unreported(selector task.Selector) ([]int64, error) {
	ids, err := all[int64](q, `SELECT id FROM tasks INDEXED BY tasks_unreported WHERE `+isUnreported+`
		AND retried_as = 0 AND (hook_of = 0 OR ?) AND (uid = '' OR pool != '')`, selector.Hooks)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	filter := Filter{Among: ids}
	if filter.Filter, err = selector.Compile(); err != nil {
		return nil, err
	}
	return q.Matching(filter)
}

// MarkReported notes that a caller has been told how these tasks ended.
func (tx *Tx) MarkReported(ids []int64) error {
	return tx.writeBeside(`UPDATE tasks SET reported = 1 WHERE id IN (SELECT value FROM json_each(?)) AND `+isUnreported, asJSON(ids))
}
