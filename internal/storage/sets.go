package storage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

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
	return appendJoined(ids, joined), err
}

func appendJoined(ids []int64, joined string) []int64 {
	start := len(ids)
	if joined != "" {
		ids = slices.Grow(ids, strings.Count(joined, ",")+1)
	}
	for text := range strings.FieldsFuncSeq(joined, func(r rune) bool { return r == ',' }) {
		id, _ := strconv.ParseInt(text, 10, 64)
		ids = append(ids, id)
	}
	slices.Sort(ids[start:])
	return ids
}

// manyIDs is ids for a query that may find a million, and has an index that ends in the id. It is one
// statement too, and needs little more memory than its result.
func (q queries) manyIDs(query string, args ...any) ([]int64, error) {
	var page []int64
	var runs [][2]int64
	total := 0
	err := q.each(fmt.Sprintf(`WITH RECURSIVE pages (first) AS (
		SELECT min(id) FROM tasks UNION ALL SELECT (SELECT min(id) FROM tasks WHERE id >= first + %[1]d) FROM pages WHERE first IS NOT NULL
	) SELECT (SELECT coalesce(group_concat(id), '') FROM (%[2]s) WHERE id >= first AND id < first + %[1]d) FROM pages`, pageSize, query), args, func(rows *sqlx.Rows) error {
		var joined string
		err := rows.Scan(&joined)
		page = appendJoined(page[:0], joined)
		for _, id := range page {
			if n := len(runs); n > 0 && runs[n-1][1] == id-1 {
				runs[n-1][1] = id
			} else {
				runs = append(runs, [2]int64{id, id})
			}
		}
		total += len(page)
		return err
	})
	ids := slices.Grow([]int64(nil), total)
	for _, run := range runs {
		for id := run[0]; id <= run[1]; id++ {
			ids = append(ids, id)
		}
	}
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

// WithDependencies returns those of the tasks that were to start after others.
func (q queries) WithDependencies(ids []int64) ([]int64, error) { return q.among(ids, `needs != 0`) }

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

// EndWaiting ends those of the tasks that only wait: nobody has them, and no task needs them.
// It returns the environments that any of the tasks had.
func (tx *Tx) EndWaiting(ids []int64, state task.State, reason task.Reason, at int64) (environments []int64, err error) {
	where := isAmong(ids)
	environments, err = tx.ids(`SELECT DISTINCT environment AS id FROM tasks NOT INDEXED WHERE environment != 0 AND tasks.`+where.sql, where.args...)
	if err != nil {
		return nil, err
	}
	where.and(true, sqlOf(`phase = 'waiting' AND uid = '' AND attempt = 0 AND id NOT IN (SELECT needed FROM dependencies WHERE needed BETWEEN ? AND ?)`, ids[0], ids[len(ids)-1]))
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
