package storage

import (
	"cmp"
	"slices"

	"taskd/internal/task"
)

const withSnapshot = `FROM tasks INDEXED BY tasks_with_snapshot WHERE has_snapshot`

// WithSnapshots returns the tasks that have one.
func (q queries) WithSnapshots() ([]int64, error) { return all[int64](q, `SELECT id `+withSnapshot) }

// OfferedWithSnapshots returns those of them that are on their way to a worker, or at one.
func (q queries) OfferedWithSnapshots() ([]int64, error) {
	return all[int64](q, `SELECT id FROM tasks INDEXED BY tasks_unsettled WHERE unsettled != 0 AND has_snapshot AND pool != ''`)
}

// before returns the tasks that those of a query start after, directly or not.
func (q queries) before(start string, args ...any) ([]int64, error) {
	return all[int64](q, `WITH RECURSIVE earlier (id) AS (
		SELECT needed FROM dependencies WHERE dependant IN (SELECT `+dependantOf+` FROM tasks WHERE id IN (`+start+`))
		UNION SELECT needed FROM earlier CROSS JOIN dependencies ON dependant = earlier.id
		UNION SELECT -shares_needs FROM earlier CROSS JOIN tasks USING (id) WHERE shares_needs != 0
	) SELECT id FROM earlier WHERE id > 0 ORDER BY id`, args...)
}

// Returned reports whether files of the task have come back to its work tree.
func (r *Record) Returned() bool {
	return r.Snapshot != nil && r.Facts.V.Files != nil && r.Facts.V.Files.Returned.At != 0
}

// Suppliers returns the tasks through which an unfinished one is yet to get returned files, sorted.
func (q queries) Suppliers() ([]int64, error) {
	ids, err := q.before(`SELECT id ` + withSnapshot + ` AND ended_at = 0 AND needs != 0`)
	var supplied bool
	if err == nil {
		err = q.Each(ids, func(r *Record) error {
			supplied = supplied || r.Returned()
			return nil
		})
	}
	if !supplied {
		return nil, err
	}
	return ids, err
}

// SnapshotOf returns a task's snapshot, with the files that the tasks before it have returned as its inputs.
func (q queries) SnapshotOf(r *Record) (*task.Snapshot, error) {
	if r.Snapshot == nil || r.Needs == 0 {
		return r.Snapshot, nil
	}
	ids, err := q.before(`?`, r.ID)
	if err != nil {
		return nil, err
	}
	var results []*task.Files
	err = q.Each(ids, func(needed *Record) error {
		if needed.Returned() && needed.Snapshot.Top == r.Snapshot.Top {
			results = append(results, needed.Facts.V.Files)
		}
		return nil
	})
	slices.SortStableFunc(results, func(a, b *task.Files) int { return cmp.Compare(a.Returned.At, b.Returned.At) })
	whole := *r.Snapshot
	whole.Inputs = slices.Clone(whole.Inputs)
	for _, files := range results {
		whole.Inputs = append(whole.Inputs, task.Results{ID: files.Results, Late: files.Returned.At >= whole.At})
	}
	return &whole, err
}

// inPlace are the tasks, an owner's and a worker's, that know of a work tree and have no snapshot of it.
const inPlace = `FROM tasks INDEXED BY tasks_in_place WHERE instr(remote, '"checkout"')`

// RunsInPlace returns when the latest guests in a work tree ran, in order and without overlap.
func (q queries) RunsInPlace() (spans [][2]int64, err error) {
	type run struct{ Began, Ended int64 }
	runs, err := all[run](q, `SELECT * FROM (SELECT iif(started_at, started_at, created_at) AS began, iif(ended_at, ended_at, 1 << 62) AS ended `+inPlace+`
		AND pool = '' AND attempt > 0 ORDER BY id DESC LIMIT 10000) ORDER BY began`)
	for _, r := range runs {
		if last := len(spans) - 1; last >= 0 && r.Began <= spans[last][1] {
			spans[last][1] = max(spans[last][1], r.Ended)
		} else {
			spans = append(spans, [2]int64{r.Began, r.Ended})
		}
	}
	return spans, err
}

// WithMissingResults returns the selected tasks that succeeded, though a glob matched nothing, or a file did not get its own path.
func (q queries) WithMissingResults(selection task.Selection) (found []int64, err error) {
	if _, exists, err := one[int64](q, `SELECT id `+withSnapshot+` LIMIT 1`); !exists {
		return nil, err
	}
	err = q.eachChunk(selection, func(ids []int64) error {
		some, err := all[int64](q, `SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND has_snapshot AND state = 'succeeded'
			AND coalesce(facts -> '$.files.unmatched', facts -> '$.files.returned.beside', facts -> '$.files.returned.refused') IS NOT NULL ORDER BY id`, asJSON(ids))
		found = append(found, some...)
		return err
	})
	return found, err
}

// WithOtherCode counts the selected tasks whose workers may not have their submitter's code.
func (q queries) WithOtherCode(selection task.Selection) (groups []task.OtherCodeGroup, err error) {
	if _, found, err := one[int64](q, `SELECT id `+inPlace+` AND pool != '' LIMIT 1`); !found {
		return nil, err
	}
	type alike struct {
		Count  int
		Remote JSON[task.Remote]
	}
	err = q.eachChunk(selection, func(ids []int64) error {
		found, err := all[alike](q, `SELECT count(*) AS count, remote FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND pool != '' AND instr(remote, '"checkout"')
			GROUP BY remote ->> 'machine', remote ->> 'checkout', remote ->> 'their_checkout' ORDER BY min(id)`, asJSON(ids))
		for _, g := range found {
			if other := g.Remote.V.OtherCode(); other != nil {
				groups = append(groups, task.OtherCodeGroup{Count: g.Count, Machine: g.Remote.V.Machine, OtherCode: *other})
			}
		}
		return err
	})
	return groups, err
}
