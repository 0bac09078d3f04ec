package storage

import (
	"cmp"
	"slices"
	"time"

	"taskd/internal/task"
)

// Ready returns the tasks of a group that could start here now, first come first.
// One that takes more slots than the group has by now is left out, or it would hold up the rest.
func (q queries) Ready(group string, limit int) ([]Record, error) {
	return q.first(`SELECT id FROM tasks INDEXED BY tasks_ready WHERE group_name = ?1 AND `+isReady+`
		AND (slot_count <= 1 OR slot_count <= (SELECT iif(slots = '', slot_count, parallel) FROM groups WHERE name = ?1)) ORDER BY priority DESC, id LIMIT CAST(? AS INTEGER)`, group, limit)
}

const isReady = `state = 'queued' AND blockers = 0 AND not_before = 0 AND pool = '' AND keeper = ''`

// ByStart compares ready tasks by the order in which they start.
func ByStart(a, b Record) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
}

// Queue returns the first of the unfinished tasks that pass the filter, and their
// number: those that run, those that start as there is room, those that wait for
// a time, and those that wait for other tasks or a resume.
func (q queries) Queue(filter Filter, limit int) (queue []Record, total int64, err error) {
	filter.InStates = filter.Within(task.Unfinished)
	if len(filter.InStates) == 0 {
		return nil, 0, nil
	}
	if filter.counted() {
		queue, total, err = q.headOfQueue(filter, limit)
		if err != nil || len(queue) >= limit {
			return queue[:min(limit, len(queue))], total, err
		}
	}
	ids, err := q.Matching(filter)
	if err != nil || len(ids) == 0 {
		return nil, 0, err
	}
	first, err := all[int64](q, `SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) ORDER BY
		CASE WHEN keeper != '' AND state = 'paused' OR state = 'running' THEN -id END DESC NULLS LAST,
		state = 'paused' OR group_name IN (SELECT name FROM groups WHERE paused), blockers > 0, not_before, priority DESC, id
		LIMIT CAST(? AS INTEGER)`, asJSON(ids), limit)
	if err != nil {
		return nil, 0, err
	}
	place := make(map[int64]int, len(first))
	for i, id := range first {
		place[id] = i
	}
	queue, err = q.Records(first)
	slices.SortFunc(queue, func(a, b Record) int { return place[a.ID] - place[b.ID] })
	return queue, int64(len(ids)), err
}

// headOfQueue finds the running and the ready tasks without a look at the rest, however long the queue.
func (q queries) headOfQueue(filter Filter, limit int) (head []Record, total int64, err error) {
	if _, total, err = q.IDs(filter, 1); err != nil {
		return nil, 0, err
	}
	head, err = q.records(`WHERE id IN (SELECT id FROM tasks WHERE keeper != '' UNION ALL
		SELECT id FROM groups CROSS JOIN tasks ON group_name = groups.name AND state = 'running') ORDER BY id`)
	if err != nil {
		return nil, 0, err
	}
	head = slices.DeleteFunc(head, func(r Record) bool { return !filter.covers(r.Group, r.State) })
	ready := slices.DeleteFunc(slices.Clone(head), func(r Record) bool { return r.Phase != task.ClaimedAhead })
	head = slices.DeleteFunc(head, func(r Record) bool { return r.Phase == task.ClaimedAhead })
	groups, err := q.Groups()
	for i := 0; i < len(groups) && err == nil; i++ {
		if group := groups[i]; !group.Paused && group.Queued > 0 && filter.covers(group.Name, task.Queued) {
			var more []Record
			more, err = q.Ready(group.Name, limit)
			ready = append(ready, more...)
		}
	}
	slices.SortFunc(ready, ByStart)
	return append(head, ready...), total, err
}

// ReleaseDelays makes the tasks that are due ready. It returns the time of the next
// one, or 0.
func (tx *Tx) ReleaseDelays(now int64) (next int64, err error) {
	const earliest = `SELECT not_before FROM tasks WHERE not_before != 0 ORDER BY not_before LIMIT 1`
	next, _, err = one[int64](tx.queries, earliest)
	if err != nil || next == 0 || next > now {
		return next, err
	}
	if err := tx.write(`UPDATE tasks SET was_due = not_before, not_before = 0 WHERE not_before != 0 AND not_before <= ?`, now); err != nil {
		return 0, err
	}
	next, _, err = one[int64](tx.queries, earliest)
	return next, err
}

// FollowClock moves the ends of this boot's delays to where the clock now puts them.
// Nothing is known of the clock across a reboot, so a retry is held to its longest delay.
func (tx *Tx) FollowClock(now Due, longestRetry time.Duration) error {
	err := tx.write(`UPDATE tasks SET not_before = due_uptime + ?1 WHERE not_before != 0 AND due_boot = ?2 AND abs(not_before - due_uptime - ?1) > ?3`,
		now.At-now.Uptime, now.Boot, int64(ClockTolerance))
	if err != nil {
		return err
	}
	return tx.write(`UPDATE tasks SET not_before = ?1 WHERE not_before != 0 AND not_before > ?1 AND attempt > 0`, now.At+int64(longestRetry))
}

// ClockTolerance is the least change of the clock that delays follow.
const ClockTolerance = 500 * time.Millisecond

// Claims returns the tasks that a keeper has.
func (q queries) Claims(keeper string) ([]Record, error) {
	return q.records(`WHERE keeper = ? AND keeper != ''`, keeper)
}

// Keepers returns the keepers that have tasks.
func (q queries) Keepers() ([]string, error) {
	return all[string](q, `SELECT DISTINCT keeper FROM tasks WHERE keeper != ''`)
}
