package storage

import "slices"

// mayHaveOutput leaves out the tasks that are known not to have started.
const mayHaveOutput = `(attempt > 0 OR phase != 'waiting' AND state NOT IN ('killed', 'skipped'))`

// EachStarted is Each for the tasks that may have output. It spares a long queue the reading.
func (q queries) EachStarted(ids []int64, visit func(*Record) error) error {
	for chunk := range slices.Chunk(ids, ChunkSize) {
		started, err := all[int64](q, `SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND `+mayHaveOutput+` ORDER BY id`, asJSON(chunk))
		if err == nil {
			err = q.Each(started, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// EachStartedOfBatch is EachStarted for what BatchMembers returns, of which it holds a chunk at a time.
func (q queries) EachStartedOfBatch(batch int64, visit func(*Record) error) error {
	for after := int64(0); ; {
		ids, err := all[int64](q, `SELECT id FROM tasks t WHERE batch = ? AND batch != 0 AND id > ? AND `+mayHaveOutput+`
			AND (retried_as = 0 OR NOT EXISTS (SELECT 1 FROM tasks WHERE id = t.retried_as)) ORDER BY id LIMIT CAST(? AS INTEGER)`, batch, after, ChunkSize)
		if err == nil {
			err = q.Each(ids, visit)
		}
		if err != nil || len(ids) < ChunkSize {
			return err
		}
		after = ids[len(ids)-1]
	}
}
