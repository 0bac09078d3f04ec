package storage

import "taskd/internal/task"

// Ready returns the tasks of a group that could start now, first come first.
func (q queries) Ready(group string, limit int) ([]Record, error) {
	return all[Record](q, `SELECT * FROM tasks INDEXED BY tasks_ready
		WHERE group_name = ? AND state = 'queued' AND blockers = 0 AND not_before = 0
		ORDER BY priority DESC, id LIMIT CAST(? AS INTEGER)`, group, limit)
}

// ReleaseDelays makes retries that are due ready. It returns the time of the next
// one, or 0.
func (tx *Tx) ReleaseDelays(now int64) (next int64, err error) {
	const earliest = `SELECT not_before FROM tasks WHERE not_before != 0 ORDER BY not_before LIMIT 1`
	if next, _, err = one[int64](tx.queries, earliest); err != nil || next == 0 || next > now {
		return next, err
	}
	if err := tx.write(`UPDATE tasks SET not_before = 0 WHERE not_before != 0 AND not_before <= ?`, now); err != nil {
		return 0, err
	}
	next, _, err = one[int64](tx.queries, earliest)
	return next, err
}

// Claims returns the tasks that a keeper has.
func (q queries) Claims(keeper string) ([]Record, error) {
	return all[Record](q, `SELECT * FROM tasks WHERE keeper = ? AND keeper != ''`, keeper)
}

// Keepers returns the keepers that have tasks.
func (q queries) Keepers() ([]string, error) {
	return all[string](q, `SELECT DISTINCT keeper FROM tasks WHERE keeper != ''`)
}

// AddDependency makes one task wait for an unfinished other.
func (tx *Tx) AddDependency(needed, dependant int64) error {
	return tx.write(`INSERT INTO dependencies VALUES (?, ?)`, needed, dependant)
}

// TakeDependants returns the tasks that waited for this one, and forgets that they did.
func (tx *Tx) TakeDependants(needed int64) ([]int64, error) {
	ids, err := all[int64](tx.queries, `SELECT dependant FROM dependencies WHERE needed = ?`, needed)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return ids, tx.write(`DELETE FROM dependencies WHERE needed = ?`, needed)
}

// Unfinished returns the ids of all tasks that have not ended.
func (q queries) Unfinished() ([]int64, error) {
	return all[int64](q, `SELECT id FROM groups CROSS JOIN tasks ON group_name = groups.name AND state IN ('queued', 'running', 'paused')`)
}

// LastUnfinished returns the highest of these ids whose task has not ended, or 0.
func (q queries) LastUnfinished(ids []int64) (int64, error) {
	id, _, err := one[int64](q, `SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND ended_at = 0 ORDER BY id DESC LIMIT 1`, asJSON(ids))
	return id, err
}

const selectGroups = `SELECT name, parallel, paused,
	coalesce((SELECT sum(claimed) FROM counts WHERE group_name = name AND state IN ('running', 'paused')), 0) AS running,
	coalesce((SELECT tasks FROM counts WHERE group_name = name AND state = 'queued'), 0) AS queued
	FROM groups `

// Groups returns all groups by name. The first, without a name, holds the tasks
// that are in none.
func (q queries) Groups() ([]task.Group, error) {
	return all[task.Group](q, selectGroups+`ORDER BY name`)
}

// Group returns the group with this name.
func (q queries) Group(name string) (task.Group, error) {
	group, found, err := one[task.Group](q, selectGroups+`WHERE name = ? AND name != ''`, name)
	return group, missing(found, err, "there is no group %.80q; make it with `taskctl group set %.80[1]q --parallel N`", name)
}

// SaveGroup adds or changes a group.
func (tx *Tx) SaveGroup(group task.Group) error {
	return tx.write(`REPLACE INTO groups VALUES (?, ?, ?)`, group.Name, group.Parallel, group.Paused)
}

// DeleteGroup removes a group. Its finished tasks keep the name.
func (tx *Tx) DeleteGroup(name string) error {
	return tx.write(`DELETE FROM groups WHERE name = ?`, name)
}
