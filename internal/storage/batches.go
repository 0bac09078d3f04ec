package storage

import (
	"encoding/hex"
	"iter"
	"sync"

	"taskd/internal/task"
)

// definitionOf is the JSON that holds a task's options, whether or not it shares them.
const definitionOf = `nullif(coalesce((SELECT batches.definition FROM batches WHERE batches.id = template), tasks.definition), '')`

// withoutColumns leaves out what a task's row has columns for.
func withoutColumns(d task.Definition) task.Definition {
	d.Argv, d.Cwd, d.Name, d.Group, d.Priority = nil, "", "", "", 0
	return d
}

// AddBatch stores what the tasks of a batch share, which is all but their commands and params.
func (tx *Tx) AddBatch(id int64, d task.Definition) error {
	d.Params = nil
	return tx.writeBeside(`INSERT INTO batches (id, definition) VALUES (?, ?)`, id, asJSON(withoutColumns(d)))
}

// sharedColumns are those that Insert fills, and that are the same for all new tasks of a batch.
const sharedColumns = `cwd, name, group_name, priority, pool, project, key, batch, hook_of, needs, shares_needs, created_at, wrapped, template, slot_count, reported,
	phase, state, reason, environment, blockers, not_before, due_boot, due_uptime, ended_at, remote, has_snapshot`

// InsertAfter adds more tasks of a batch under the ids that follow one which Insert has just added. They differ
// from it only in their commands and params.
func (tx *Tx) InsertAfter(id int64, more iter.Seq2[int, task.Definition]) error {
	var rows [][3]any
	for _, d := range more {
		params, err := asJSON(task.Definition{Params: d.Params}).Value()
		if err != nil {
			return err
		}
		rows = append(rows, [3]any{hex.EncodeToString(argv(d.Argv).joined()), params, hashCommand(&d)})
	}
	return tx.writeBeside(`INSERT INTO tasks (id, argv, definition, command_hash, request_id, `+sharedColumns+`)
		SELECT id + 1 + n, unhex(own ->> 0), own ->> 1, own ->> 2, '', `+sharedColumns+`
		FROM tasks CROSS JOIN (SELECT key AS n, value AS own FROM jsonb_each(?)) WHERE id = ?`, asJSON(rows), id)
}

// applyTemplates completes the definitions of tasks that share one.
func (q queries) applyTemplates(records []Record) error {
	var shared JSON[task.Definition]
	var sharedID int64
	for i := range records {
		r := &records[i]
		if r.Template == 0 {
			continue
		}
		if r.Template != sharedID {
			var err error
			if shared, _, err = one[JSON[task.Definition]](q, `SELECT definition FROM batches WHERE id = ?`, r.Template); err != nil {
				return err
			}
			sharedID = r.Template
		}
		own := r.Definition
		r.Definition = shared.V
		r.Argv, r.Cwd, r.Name, r.Group, r.Priority, r.Params = own.Argv, own.Cwd, own.Name, own.Group, own.Priority, own.Params
	}
	return nil
}

// Growing is a batch that was accepted, and of whose tasks only the first are stored yet.
type Growing struct {
	ID          int64
	Environment int64
	Content     []byte
	Stored      int
}

// StartGrowing accepts a batch.
func (tx *Tx) StartGrowing(g Growing) error {
	if err := tx.writeBeside(`INSERT INTO growing_batches VALUES (?, ?, ?)`, g.ID, g.Environment, g.Content); err != nil {
		return err
	}
	return tx.SetStored(g.ID, g.Stored)
}

// SetStored notes how many of its tasks are stored.
func (tx *Tx) SetStored(id int64, stored int) error {
	return tx.writeBeside(`REPLACE INTO stored_of_batches VALUES (?, ?)`, id, stored)
}

// EndGrowing follows its last task.
func (tx *Tx) EndGrowing(id int64) error {
	return tx.writeBeside(`DELETE FROM growing_batches WHERE id = ?`, id)
}

// CountAsQueued adds to a group's count, for tasks that are accepted and not stored. n may be negative.
func (tx *Tx) CountAsQueued(group string, n int) error {
	return tx.writeBeside(`INSERT INTO counts VALUES (?, 'queued', ?, 0, 0) ON CONFLICT DO UPDATE SET tasks = tasks + excluded.tasks`, group, n)
}

// GrowingBatches returns their ids.
func (q queries) GrowingBatches() ([]int64, error) {
	return all[int64](q, `SELECT id FROM growing_batches ORDER BY id`)
}

// GrowingBatch returns one, unless it is whole by now.
func (q queries) GrowingBatch(id int64) (Growing, bool, error) {
	return one[Growing](q, `SELECT id, environment, content, stored FROM growing_batches JOIN stored_of_batches USING (id) WHERE id = ?`, id)
}

// A Gate keeps readers from taking a part of a batch for the whole. Its zero value is open.
type Gate struct {
	mu      sync.Mutex // guards the fields below
	holders int
	opened  chan struct{} // nil while it is open
}

// Shut holds the gate until open is called, which may be more than once.
func (g *Gate) Shut() (open func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders++; g.holders == 1 {
		g.opened = make(chan struct{})
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.holders--; g.holders == 0 {
			close(g.opened)
			g.opened = nil
		}
	})
}

// Pass waits until nobody holds the gate.
func (g *Gate) Pass() {
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	if opened != nil {
		<-opened
	}
}

// CountFailures counts a batch's failures that no retry has replaced, up to a limit.
func (q queries) CountFailures(batch int64, limit int) (int, error) {
	n, _, err := one[int](q, `SELECT count(*) FROM (SELECT 1 FROM tasks INDEXED BY tasks_failed_in_batch
		WHERE batch = ? AND batch != 0 AND retried_as = 0 AND state IN ('failed', 'timed_out', 'lost') LIMIT CAST(? AS INTEGER))`, batch, limit)
	return n, err
}

// SetStopping says whether a batch's waiting tasks are being skipped.
func (tx *Tx) SetStopping(batch int64, stopping bool) error {
	return tx.writeBeside(`UPDATE batches SET stopping = ? WHERE id = ?`, stopping, batch)
}

// Stopping returns the batches whose waiting tasks are being skipped.
func (q queries) Stopping() ([]int64, error) {
	return all[int64](q, `SELECT id FROM batches INDEXED BY batches_stopping WHERE stopping`)
}

// QueuedInBatch returns, in order, the tasks of a batch after this id that nobody has started.
func (q queries) QueuedInBatch(batch, after int64, limit int) ([]int64, error) {
	return q.ids(`SELECT id FROM tasks INDEXED BY tasks_by_batch WHERE batch = ? AND batch != 0 AND id > ?
		AND phase IN ('waiting', 'offered') ORDER BY id LIMIT CAST(? AS INTEGER)`, batch, after, limit)
}
