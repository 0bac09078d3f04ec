package storage

import "cmp"

// Edge says that one task starts after another.
type Edge struct {
	Needed    int64
	Dependant int64 // see Shared
	AnyEnd    bool  `db:"any_end"` // the needed task need not succeed
}

// AddEdges has a task wait for what the edges need. They last as long as it does.
func (tx *Tx) AddEdges(dependant int64, edges []Edge) (err error) {
	for i := 0; i < len(edges) && err == nil; i++ {
		err = tx.writeBeside(`INSERT INTO dependencies (needed, dependant, any_end) VALUES (?, ?, ?)`, edges[i].Needed, dependant, edges[i].AnyEnd)
	}
	return err
}

// Dependants returns the edges from the tasks that start after this one, oldest first.
func (q queries) Dependants(needed int64) ([]Edge, error) {
	return all[Edge](q, `SELECT needed, dependant, any_end FROM dependencies WHERE needed = ? ORDER BY dependant`, needed)
}

// Dependencies returns the edges to the tasks that r starts after, oldest first.
func (q queries) Dependencies(r *Record) ([]Edge, error) {
	if r.Needs == 0 {
		return nil, nil
	}
	return all[Edge](q, `SELECT needed, dependant, any_end FROM dependencies WHERE dependant = ? ORDER BY needed`, cmp.Or(-r.SharesNeeds, r.ID))
}

// SkippedAfter returns the skipped tasks, not retried since, that needed this one or an earlier
// run of it to succeed. It leaves out those that also needed a task which was removed
// without a success, and the dependants of edges that are in seen, to which it adds.
func (q queries) SkippedAfter(id int64, seen map[int64]bool) (skipped []int64, err error) {
	edges, err := all[Edge](q, `WITH RECURSIVE runs (id) AS (
		VALUES (?) UNION SELECT tasks.id FROM runs JOIN tasks ON retried_as = runs.id AND retried_as != 0
	) SELECT dependant FROM runs CROSS JOIN dependencies ON needed = runs.id WHERE NOT any_end`, id)
	const canRun = ` AND state = 'skipped' AND retried_as = 0 AND NOT EXISTS (SELECT 1 FROM dependencies WHERE dependant = ? AND unmet)`
	for i := 0; i < len(edges) && err == nil; i++ {
		switch dependant, shared := edges[i].Dependant, edges[i].Shared(); {
		case seen[dependant]:
		case shared == 0:
			skipped, err = q.appendIDs(skipped, `SELECT id FROM tasks WHERE id = ?`+canRun, dependant, dependant)
		default:
			skipped, err = q.appendIDs(skipped, `SELECT id FROM tasks `+sharing+canRun, shared, dependant)
		}
		seen[edges[i].Dependant] = true
	}
	return skipped, err
}

// LatestRun returns the task that has last taken this one's place, or the task
// itself, or 0 if it was removed.
func (q queries) LatestRun(id int64) (int64, error) {
	latest, _, err := one[int64](q, `WITH RECURSIVE runs (id, next) AS (
		SELECT id, retried_as FROM tasks WHERE id = ? UNION ALL SELECT tasks.id, retried_as FROM runs JOIN tasks ON tasks.id = next
	) SELECT id FROM runs ORDER BY id DESC LIMIT 1`, id)
	return latest, err
}

// NeededBy returns the tasks that the edges wait for.
func NeededBy(edges []Edge) []int64 {
	ids := make([]int64, len(edges))
	for i := range edges {
		ids[i] = edges[i].Needed
	}
	return ids
}
