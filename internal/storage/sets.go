package storage

import (
	"slices"
	"strconv"
	"strings"

	"taskd/internal/task"
)

// These queries act on many tasks without reading their records.

// SliceSize is how many tasks one such statement takes. A write of so many holds up
// other callers for about a tenth of a second.
const SliceSize = 2500

// pageSize bounds the text in which ids come back.
const pageSize = 50_000

// ids returns the column id of a query, ascending. They come as one text, since
// a row costs the driver more than SQLite spends on finding it.
func (q queries) ids(query string, args ...any) ([]int64, error) {
	return q.appendIDs(nil, query, args...)
}

func (q queries) appendIDs(ids []int64, query string, args ...any) ([]int64, error) {
	joined, _, err := one[string](q, `SELECT coalesce(group_concat(id), '') FROM (`+query+`)`, args...)
	start := len(ids)
	if joined != "" {
		ids = slices.Grow(ids, strings.Count(joined, ",")+1)
	}
	for text := range strings.FieldsFuncSeq(joined, func(r rune) bool { return r == ',' }) {
		id, _ := strconv.ParseInt(text, 10, 64)
		ids = append(ids, id)
	}
	slices.Sort(ids[start:])
	return ids, err
}

// isAmong is a condition on ids, which ascend and are not empty. Most sets are a run without a gap.
func isAmong(ids []int64) condition {
	if first, last := ids[0], ids[len(ids)-1]; last-first == int64(len(ids)-1) {
		return sqlOf(`id BETWEEN ? AND ?`, first, last)
	}
	return sqlOf(`id IN (SELECT value FROM json_each(?))`, asJSON(ids))
}

func (q queries) among(ids []int64, where string) (found []int64, err error) {
	for slice := range slices.Chunk(ids, pageSize) {
		set := isAmong(slice)
		if found, err = q.appendIDs(found, `SELECT id FROM tasks NOT INDEXED WHERE `+set.sql+` AND `+where, set.args...); err != nil {
			break
		}
	}
	return found, err
}

// Unfinished returns those of the tasks that have not ended.
func (q queries) Unfinished(ids []int64) ([]int64, error) { return q.among(ids, `phase != 'ended'`) }

// Unclaimed returns those of the unfinished tasks that no keeper has started.
func (q queries) Unclaimed(ids []int64) ([]int64, error) {
	return q.among(ids, `phase NOT IN ('ended', 'claimed')`)
}

// WithLeftBehind returns those of the tasks that processes have outlived.
func (q queries) WithLeftBehind(ids []int64) ([]int64, error) {
	return q.among(ids, `instr(facts, '"left_behind"')`)
}

// CountExisting counts those of the tasks that have not been removed.
func (q queries) CountExisting(ids []int64) (total int, err error) {
	for slice := range slices.Chunk(ids, pageSize) {
		set := isAmong(slice)
		n, _, err := one[int](q, `SELECT count(*) FROM tasks NOT INDEXED WHERE `+set.sql, set.args...)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// LastUnfinished returns the highest of these ids whose task has not ended, or 0.
func (q queries) LastUnfinished(ids []int64) (int64, error) {
	if len(ids) == 0 {
		return 0, nil
	}
	set := isAmong(ids)
	id, _, err := one[int64](q, `SELECT id FROM tasks NOT INDEXED WHERE `+set.sql+` AND ended_at = 0 ORDER BY id DESC LIMIT 1`, set.args...)
	return id, err
}

// AlikeAfter counts the tasks that follow ids[0] without a gap, and stand exactly as it does:
// they are of its batch, have never started, and wait or have ended for the same reason.
func (q queries) AlikeAfter(ids []int64) (n int, err error) {
	for n < min(len(ids)-1, pageSize) && ids[n+1] == ids[n]+1 {
		n++
	}
	if n == 0 {
		return 0, nil
	}
	last := ids[n]
	other, found, err := one[int64](q, `SELECT t.id FROM tasks f CROSS JOIN tasks t NOT INDEXED WHERE f.id = ?1 AND t.id BETWEEN ?1 AND ?2 AND NOT (
		t.attempt = 0 AND t.template != 0 AND (t.phase = 'ended' OR t.phase = 'waiting' AND t.pool = '') AND
		(t.template, t.state, t.reason, t.group_name, t.blockers, t.not_before) = (f.template, f.state, f.reason, f.group_name, f.blockers, f.not_before))
		ORDER BY t.id LIMIT 1`, ids[0], last)
	if found {
		last = max(other-1, ids[0])
	}
	return int(last - ids[0]), err
}

// EndWaiting ends those of the tasks that only wait: nobody has them, and no task needs them.
// It returns the environments that they had.
func (tx *Tx) EndWaiting(ids []int64, state task.State, reason task.Reason, at int64) (environments []int64, err error) {
	where := isAmong(ids)
	where.and(true, sqlOf(`phase = 'waiting' AND uid = '' AND attempt = 0 AND NOT EXISTS (SELECT 1 FROM dependencies WHERE needed = id)`))
	environments, err = all[int64](tx.queries, `SELECT DISTINCT environment FROM tasks NOT INDEXED WHERE environment != 0 AND `+where.sql, where.args...)
	if err != nil {
		return nil, err
	}
	return environments, tx.write(`UPDATE tasks NOT INDEXED SET phase = 'ended', state = ?, reason = ?, ended_at = ?,
		environment = 0, not_before = 0, due_boot = '', due_uptime = 0 WHERE `+where.sql, append([]any{string(state), asJSON(reason), at}, where.args...)...)
}

// GroupsOf returns the groups of these tasks.
func (q queries) GroupsOf(ids []int64) (groups []string, err error) {
	for slice := range slices.Chunk(ids, pageSize) {
		set := isAmong(slice)
		more, err := all[string](q, `SELECT DISTINCT group_name FROM tasks NOT INDEXED WHERE `+set.sql, set.args...)
		if err != nil {
			return nil, err
		}
		groups = append(groups, more...)
	}
	return groups, nil
}
