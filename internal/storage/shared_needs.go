package storage

import "taskd/internal/task"

// SharedNeeds says how far the tasks are that many others start after, which then share their edges.
type SharedNeeds struct {
	ID       int64
	Needs    int
	Blockers int
	Skipped  JSON[task.Reason]
}

// Shared returns the id of the SharedNeeds that the edge is of, or 0 if it is one task's own.
func (e Edge) Shared() int64 { return max(-e.Dependant, 0) }

// dependantOf is a task's name in the table dependencies.
const dependantOf = `iif(shares_needs, -shares_needs, id)`

// SharedNeeds returns those with this id, if there are any.
func (q queries) SharedNeeds(id int64) (SharedNeeds, bool, error) {
	return one[SharedNeeds](q, `SELECT * FROM shared_needs WHERE id = ?`, id)
}

// AddSharedNeeds stores them with their edges.
func (tx *Tx) AddSharedNeeds(n SharedNeeds, edges []Edge) error {
	if err := tx.AddEdges(-n.ID, edges); err != nil {
		return err
	}
	return tx.SaveSharedNeeds(n)
}

// SaveSharedNeeds leaves the tasks as they are.
func (tx *Tx) SaveSharedNeeds(n SharedNeeds) error {
	return tx.writeBeside(`REPLACE INTO shared_needs VALUES (?, ?, ?, ?)`, n.ID, n.Needs, n.Blockers, n.Skipped)
}

const sharing = `INDEXED BY tasks_by_shared_needs WHERE shares_needs = ? AND shares_needs != 0`

// Unblock lets the tasks that share these needs start.
func (tx *Tx) Unblock(shared int64) error {
	return tx.write(`UPDATE tasks SET blockers = 0 WHERE id IN (SELECT id FROM tasks `+sharing+`) AND phase != 'ended'`, shared)
}

// Blocked returns the unfinished tasks that share these needs.
func (q queries) Blocked(shared int64) ([]int64, error) {
	return q.ids(`SELECT id FROM tasks `+sharing+` AND phase != 'ended'`, shared)
}

// deleteSharedNeeds removes those of them that no task has any more.
func (tx *Tx) deleteSharedNeeds(ids []int64) error {
	for _, id := range ids {
		_, used, err := one[int64](tx.queries, `SELECT id FROM tasks `+sharing+` LIMIT 1`, id)
		if err == nil && !used {
			err = tx.writeBeside(`DELETE FROM dependencies WHERE dependant = ?`, -id)
		}
		if err == nil && !used {
			err = tx.writeBeside(`DELETE FROM shared_needs WHERE id = ?`, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
