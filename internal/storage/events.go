package storage

import (
	"time"

	"taskd/internal/task"
)

// KeptEvents is how far back a client can resume at least.
const KeptEvents = 100_000

// LastEvent returns the number of the newest event, or 0.
func (q queries) LastEvent() (int64, error) {
	seq, _, err := one[int64](q, `SELECT seq FROM events ORDER BY seq DESC LIMIT 1`)
	return seq, err
}

// Events returns the next events after the one numbered after.
func (q queries) Events(after int64, limit int) ([]task.Event, error) {
	rows, err := all[struct {
		Seq    int64
		TaskID int64 `db:"task_id"`
		State  task.State
		At     int64
	}](q, `SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT CAST(? AS INTEGER)`, after, limit)
	if len(rows) > 0 && rows[0].Seq != after+1 {
		return nil, task.Errorf(task.Expired, "the events after %d are no longer kept; list the tasks again and go on from that answer's seq", after)
	}
	events := make([]task.Event, len(rows))
	for i, row := range rows {
		events[i] = task.Event{Seq: row.Seq, TaskID: row.TaskID, State: row.State, At: time.Unix(0, row.At).UTC()}
	}
	return events, err
}

// RanAfter returns the tasks that have run to an end in the next ChunkSize events, and the last of those events.
func (q queries) RanAfter(after int64) (ids []int64, last int64, err error) {
	newest, err := q.LastEvent()
	if err != nil || newest <= after {
		return nil, after, err
	}
	last = min(newest, after+ChunkSize)
	ids, err = q.ids(`SELECT id FROM events CROSS JOIN tasks ON id = task_id WHERE seq > ? AND seq <= ?
		AND events.state IN ('succeeded', 'failed', 'killed', 'timed_out', 'lost') AND attempt > 0`, after, last)
	return ids, last, err
}

// AddEvent notes a state that a task was in too briefly to be stored in it.
func (tx *Tx) AddEvent(id int64, state task.State) error {
	return tx.writeBeside(`INSERT INTO events (task_id, state) VALUES (?, ?)`, id, string(state))
}

// PruneEvents forgets all but the newest events.
func (tx *Tx) PruneEvents() error {
	return tx.writeBeside(`DELETE FROM events WHERE seq <= (SELECT max(seq) FROM events) - ?`, KeptEvents)
}
