package storage

import (
	"fmt"

	"github.com/jmoiron/sqlx"
)

// tellsOnlyItsEnd holds for a finished task, named by the verb, of which nothing is to be said beside how it ended.
const tellsOnlyItsEnd = `iif(%[1]s.attempt = 0 AND %[1]s.facts = '', TRUE, NOT instr(%[1]s.output, '"open_at"') AND NOT instr(%[1]s.remote, '"checkout"')
	AND json_remove(coalesce(nullif(%[1]s.facts, ''), '{}'), '$.cpu_seconds', '$.peak_memory_bytes', '$.peak_memory_at_most') = '{}')`

var standsAsBefore = `(tasks.state, tasks.phase, tasks.reason) = (p.state, p.phase, p.reason) AND CASE tasks.phase
	WHEN 'ended' THEN (tasks.exit_code, tasks.signal) IS (p.exit_code, p.signal) AND ` + fmt.Sprintf(tellsOnlyItsEnd, "tasks") + ` AND ` + fmt.Sprintf(tellsOnlyItsEnd, "p") + `
	ELSE (tasks.phase = 'waiting' OR tasks.phase = 'offered' AND ?3) AND tasks.template != 0 AND tasks.attempt = 0 AND (tasks.blockers = 0 OR tasks.shares_needs != 0) AND
		(tasks.template, tasks.attempt, tasks.group_name, tasks.blockers, tasks.shares_needs, tasks.not_before, tasks.remote) =
		(p.template, p.attempt, p.group_name, p.blockers, p.shares_needs, p.not_before, p.remote) END`

// Runs returns, of the tasks from first to last, each that does not stand exactly as the one before it: they
// have ended alike, or are of one batch and wait for the same reason. It stops early after a chunk of them,
// and says how far it got. Offered tasks differ by their place in the pool's queue, unless withOffered is set.
func (q queries) Runs(first, last int64, withOffered bool) (heads []Record, through int64, err error) {
	through = min(last, first+pageSize-1)
	heads, err = q.records(`NOT INDEXED WHERE id BETWEEN ?1 AND ?2 AND (id = ?1 OR NOT EXISTS (
		SELECT 1 FROM tasks p NOT INDEXED WHERE p.id = tasks.id - 1 AND `+standsAsBefore+`)) ORDER BY id LIMIT CAST(?4 AS INTEGER)`, first, through, withOffered, ChunkSize+1)
	if len(heads) > ChunkSize {
		heads, through = heads[:ChunkSize], heads[ChunkSize].ID-1
	}
	return heads, through, err
}

// EachFileSize visits the output files that this machine should have of the tasks from first to last.
func (q queries) EachFileSize(first, last int64, visit func(id, size int64)) error {
	return q.each(`SELECT id, stored_bytes FROM tasks NOT INDEXED WHERE id BETWEEN ? AND ? AND stored_bytes != 0 AND pool = ''`,
		[]any{first, last}, func(rows *sqlx.Rows) error {
			var id, size int64
			err := rows.Scan(&id, &size)
			visit(id, size)
			return err
		})
}
