package storage

import (
	"slices"

	"taskd/internal/task"
)

// mayHaveOutput leaves out the tasks that are known not to have started.
const mayHaveOutput = `(attempt > 0 OR phase != 'waiting' AND state NOT IN ('killed', 'skipped'))`

// EachStarted visits the selected tasks that may have output, which spares a long queue the reading.
func (q queries) EachStarted(selection task.Selection, visit func(*Record) error) error {
	return q.eachChunk(selection, func(ids []int64) error {
		started, err := all[int64](q, `SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND `+mayHaveOutput+` ORDER BY id`, asJSON(ids))
		if err != nil {
			return err
		}
		return q.Each(started, visit)
	})
}

// EachStartedOfBatch is EachStarted for what BatchMembers returns.
func (q queries) EachStartedOfBatch(batch int64, visit func(*Record) error) error {
	return q.eachChunkOfBatch(batch, mayHaveOutput, func(ids []int64) error { return q.Each(ids, visit) })
}

// TallyOf sorts the selected tasks by their state, and counts them. It keeps the ids only of those in listed.
func (q queries) TallyOf(selection task.Selection, listed ...task.State) (map[task.State]Tally, map[task.State]int64, error) {
	sums, counts, timed := map[task.State]Tally{}, map[task.State]int64{}, map[task.State]int64{}
	err := q.eachChunk(selection, func(ids []int64) error {
		tallies, err := q.Tally(ids)
		for _, part := range tallies {
			sum, n := sums[part.State], int64(len(part.IDs.V))
			counts[part.State] += n
			if slices.Contains(listed, part.State) {
				sum.IDs.V = append(sum.IDs.V, part.IDs.V...)
			}
			if part.Took != 0 {
				timed[part.State] += n
				sum.Took += (part.Took - sum.Took) * n / timed[part.State]
			}
			sum.State, sum.Longest, sum.LastDue = part.State, max(sum.Longest, part.Longest), max(sum.LastDue, part.LastDue)
			sums[part.State] = sum
		}
		return err
	})
	return sums, counts, err
}

// MachinesOf returns the workers on which selected tasks have run to their end, and "" for this machine.
func (q queries) MachinesOf(selection task.Selection) (machines []string, err error) {
	err = q.eachChunk(selection, func(ids []int64) error {
		more, err := all[string](q, `SELECT DISTINCT iif(pool = '', '', coalesce(nullif(remote, '') ->> 'machine', '')) FROM tasks
			WHERE id IN (SELECT value FROM json_each(?)) AND attempt > 0 AND state IN ('succeeded', 'failed', 'timed_out')`, asJSON(ids))
		machines = slices.Compact(slices.Sorted(slices.Values(append(machines, more...))))
		return err
	})
	return machines, err
}

// eachChunk visits the selected ids in ascending order, with a name for its whole batch and
// each retry in place of what it replaced. Of a single batch it holds one chunk at a time.
func (q queries) eachChunk(selection task.Selection, visit func(ids []int64) error) error {
	// The ids that Since lets pass would have to be found anew for each chunk.
	if len(selection.Tasks) == 1 && selection.Tasks[0].IsName() && selection.Since == 0 {
		r, err := q.Find(selection.Tasks[0])
		if err != nil {
			return err
		}
		if r.Batch != 0 {
			return q.eachChunkMatching(r.Batch, selection.Selector, visit)
		}
	}
	selected, err := q.Select(selection, Reading{Batches: true, Current: true})
	for ids := range slices.Chunk(selected.IDs, ChunkSize) {
		if err == nil {
			err = visit(ids)
		}
	}
	return err
}

func (q queries) eachChunkMatching(batch int64, selector task.Selector, visit func(ids []int64) error) error {
	filter, err := selector.Compile()
	if err != nil {
		return err
	}
	matched := false
	err = q.eachChunkOfBatch(batch, `TRUE`, func(ids []int64) (err error) {
		if selector.Narrows() {
			ids, err = q.Matching(Filter{Filter: filter, Among: ids})
		}
		if err != nil || len(ids) == 0 {
			return err
		}
		matched = true
		return visit(ids)
	})
	if err == nil && !matched {
		err = q.checkSpelling(selector)
	}
	return err
}

// eachChunkOfBatch visits those of BatchMembers for which an SQL condition holds.
func (q queries) eachChunkOfBatch(batch int64, holds string, visit func(ids []int64) error) error {
	q.awaitWhole()
	for after := int64(0); ; {
		ids, err := all[int64](q, `SELECT id FROM tasks t WHERE batch = ? AND batch != 0 AND id > ? AND `+holds+`
			AND (retried_as = 0 OR NOT EXISTS (SELECT 1 FROM tasks WHERE id = t.retried_as)) ORDER BY id LIMIT CAST(? AS INTEGER)`, batch, after, ChunkSize)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := visit(ids); err != nil || len(ids) < ChunkSize {
			return err
		}
		after = ids[len(ids)-1]
	}
}
