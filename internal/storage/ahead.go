package storage

import "time"

const isAhead = `INDEXED BY tasks_claimed WHERE keeper != '' AND phase = 'ahead'`

// ClaimsAhead returns the tasks that are claimed ahead.
func (q queries) ClaimsAhead() ([]Record, error) { return q.records(isAhead) }

// KeepersAhead returns the keepers that hold such claims.
func (q queries) KeepersAhead() ([]string, error) {
	return all[string](q, `SELECT DISTINCT keeper FROM tasks `+isAhead)
}

// AheadUntil returns the uptime at which the first claim ahead lapses.
func (q queries) AheadUntil() (time.Duration, error) {
	until, _, err := one[int64](q, `SELECT coalesce(min(due_uptime), 0) FROM tasks `+isAhead)
	return time.Duration(until), err
}

// HoldsBack reports whether a queued task of the group waits for a time or for other tasks.
func (q queries) HoldsBack(group string) (bool, error) {
	_, found, err := one[int64](q, `SELECT id FROM tasks INDEXED BY tasks_held_back
		WHERE group_name = ? AND state = 'queued' AND (blockers != 0 OR not_before != 0) LIMIT 1`, group)
	return found, err
}
