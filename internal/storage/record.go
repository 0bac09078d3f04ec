package storage

import (
	"time"

	"github.com/jmoiron/sqlx"

	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Record is a row of the table tasks, whose columns the migrations explain.
type Record struct {
	// Set once, by Insert. Requeue changes the group and the priority.
	ID int64
	task.Definition
	Key         string
	RequestID   string
	Batch       int64
	HookOf      int64
	Needs       int
	SharesNeeds int64 // the id of its SharedNeeds, or 0
	CreatedAt   int64
	Wrapped     bool
	Template    int64 // the batch that holds its options

	// Changed by Update.
	Phase       task.Phase
	State       task.State
	Reason      JSON[task.Reason]
	Environment int64
	Blockers    int
	Due         Due
	Attempt     int
	Keeper      string
	Claim       int64
	Slot        string
	Process     string // what leads to its processes, as the engine has encoded it
	Pid         int
	ExitCode    *int
	Signal      string
	StartedAt   int64
	EndedAt     int64
	Attempts    JSON[[]task.Attempt]
	Facts       JSON[task.Facts]
	Output      JSON[output.Layout]
	StoredBytes int64
	UID         string
	Remote      JSON[task.Remote] // of a task for another machine
	Guest       JSON[task.Guest]  // of another machine's task; it shares the column
	Unsettled   bool

	// Changed by statements of their own.
	OutputRemoved bool
	WasDue        int64
	RetriedAs     int64
}

// Due is when a task may start. A delay also has its end on the clock that counts
// from a boot, which nobody can set.
type Due struct {
	At     int64 // 0 for at once
	Boot   string
	Uptime int64
}

// Claimed reports whether a keeper has, or is about to get, the task.
func (r *Record) Claimed() bool { return r.Phase == task.Claimed }

// IDsOf returns the ids of tasks.
func IDsOf(records []Record) []int64 {
	ids := make([]int64, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	return ids
}

// TimeOf reads a stored time.
func TimeOf(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

// TimeOrNil is nil for no time.
func TimeOrNil(nanoseconds int64) *time.Time {
	if nanoseconds == 0 {
		return nil
	}
	return new(TimeOf(nanoseconds))
}

const selectRecords = `SELECT id, definition, argv, cwd, name, group_name, priority, key, request_id, batch, hook_of, needs, shares_needs, created_at, uid, wrapped, template,
	phase, state, reason, environment, blockers, not_before, due_boot, due_uptime, attempt, keeper, claim, slot, process, pid,
	exit_code, signal, started_at, ended_at, attempts, facts, output, stored_bytes, output_removed,
	was_due, retried_as, pool, remote, unsettled FROM tasks `

// records returns the tasks that the rest of a query selects.
func (q queries) records(rest string, args ...any) (records []Record, err error) {
	err = q.each(selectRecords+rest, args, func(rows *sqlx.Rows) error {
		records = append(records, Record{})
		r := &records[len(records)-1]
		return rows.Scan(&r.ID, jsonInto{&r.Definition}, (*argv)(&r.Argv), (*string)(&r.Cwd), &r.Name, &r.Group, &r.Priority,
			&r.Key, &r.RequestID, &r.Batch, &r.HookOf, &r.Needs, &r.SharesNeeds, &r.CreatedAt, &r.UID, &r.Wrapped, &r.Template,
			(*string)(&r.Phase), (*string)(&r.State), &r.Reason, &r.Environment, &r.Blockers, &r.Due.At, &r.Due.Boot, &r.Due.Uptime,
			&r.Attempt, &r.Keeper, &r.Claim, &r.Slot, &r.Process, &r.Pid,
			&r.ExitCode, &r.Signal, &r.StartedAt, &r.EndedAt, &r.Attempts, &r.Facts, &r.Output, &r.StoredBytes, &r.OutputRemoved,
			&r.WasDue, &r.RetriedAs, &r.On, remoteColumn{r}, &r.Unsettled)
	})
	if err == nil {
		err = q.applyTemplates(records)
	}
	for i := 0; i < len(records) && err == nil; i++ {
		q.keep(&records[i], nil)
	}
	return records, err
}

// record returns the first task that the rest of a query selects.
func (q queries) record(rest string, args ...any) (r Record, found bool, err error) {
	records, err := q.records(rest, args...)
	if err != nil || len(records) == 0 {
		return r, false, err
	}
	return records[0], true, nil
}

// Insert adds a task that waits or has ended, under the ID that it has. What only a run can set is left to Update.
func (tx *Tx) Insert(r *Record) error {
	if r.Phase = task.Waiting; r.State.Final() {
		r.Phase = task.Ended
	}
	rest := withoutColumns(r.Definition)
	if r.Template != 0 {
		rest = task.Definition{Params: r.Params}
	}
	err := tx.writeBeside(`INSERT INTO tasks (
		id, definition, argv, cwd, name, group_name, priority, command_hash, pool, project,
		key, request_id, batch, hook_of, needs, shares_needs, created_at, uid, wrapped, template, slot_count, reported,
		phase, state, reason, environment, blockers, not_before, due_boot, due_uptime, ended_at, remote, unsettled, has_snapshot
	) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.ID, asJSON(rest), argv(r.Argv), string(r.Cwd), r.Name, r.Group, r.Priority, hashCommand(&r.Definition), r.On, string(r.Project),
		r.Key, r.RequestID, r.Batch, r.HookOf, r.Needs, r.SharesNeeds, r.CreatedAt, r.UID, r.Wrapped, r.Template, r.SlotCount(),
		string(r.Phase), string(r.State), r.Reason, r.Environment, r.Blockers, r.Due.At, r.Due.Boot, r.Due.Uptime, r.EndedAt, remoteColumn{r}, r.Unsettled, r.Snapshot != nil)
	if err == nil {
		tx.keepRow(&Record{
			ID: r.ID, Definition: r.Definition, Key: r.Key, RequestID: r.RequestID, Batch: r.Batch, HookOf: r.HookOf, Needs: r.Needs, SharesNeeds: r.SharesNeeds,
			CreatedAt: r.CreatedAt,
			UID:       r.UID, Wrapped: r.Wrapped, Template: r.Template, Phase: r.Phase, State: r.State, Reason: r.Reason, Environment: r.Environment,
			Blockers: r.Blockers, Due: r.Due, EndedAt: r.EndedAt, Remote: r.Remote, Guest: r.Guest, Unsettled: r.Unsettled,
		}, nil)
	}
	return err
}

// MarkOutputRemoved notes that a finished task's file is gone.
func (tx *Tx) MarkOutputRemoved(id int64) error {
	return tx.write(`UPDATE tasks SET output_removed = 1, stored_bytes = 0 WHERE id = ?`, id)
}

// Requeue stores the group and the priority of an unclaimed task.
func (tx *Tx) Requeue(r *Record) error {
	return tx.write(`UPDATE tasks SET group_name = ?, priority = ? WHERE id = ?`, r.Group, r.Priority, r.ID)
}

// MarkRetried notes the task that has taken another's place. A finished task that
// took it earlier has lost it too.
func (tx *Tx) MarkRetried(r *Record, as int64) (err error) {
	latest := r.ID
	if r.RetriedAs != 0 {
		if latest, err = tx.LatestRun(r.ID); err != nil {
			return err
		}
	}
	return tx.write(`UPDATE tasks SET retried_as = ? WHERE id = ? AND ended_at != 0`, as, latest)
}

// linkPastRemoved comes before these tasks are removed, and has an earlier run of each lead to the next that stays.
func (tx *Tx) linkPastRemoved(ids []int64) error {
	between, err := tx.ids(`SELECT id FROM tasks t WHERE id IN (SELECT value FROM json_each(?)) AND retried_as != 0
		AND EXISTS (SELECT 1 FROM tasks WHERE retried_as = t.id AND retried_as != 0) ORDER BY id`, asJSON(ids))
	for i := 0; i < len(between) && err == nil; i++ {
		err = tx.write(`UPDATE tasks SET retried_as = (SELECT retried_as FROM tasks WHERE id = ?1) WHERE retried_as = ?1 AND retried_as != 0`, between[i])
	}
	return err
}

// Delete removes those of the tasks that have finished.
func (tx *Tx) Delete(ids []int64) error {
	if err := tx.noteRemovedNeeds(ids); err != nil {
		return err
	}
	if err := tx.linkPastRemoved(ids); err != nil {
		return err
	}
	batches, err := tx.ids(`SELECT DISTINCT batch AS id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND batch != 0`, asJSON(ids))
	if err != nil {
		return err
	}
	shared, err := tx.ids(`SELECT DISTINCT shares_needs AS id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND shares_needs != 0`, asJSON(ids))
	if err != nil {
		return err
	}
	if err := tx.write(`DELETE FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND ended_at != 0`, asJSON(ids)); err != nil {
		return err
	}
	for _, id := range batches {
		if err := tx.write(`DELETE FROM batches WHERE id = ?1 AND id NOT IN (SELECT id FROM growing_batches)
			AND NOT EXISTS (SELECT 1 FROM tasks WHERE batch = ?1 AND batch != 0)`, id); err != nil {
			return err
		}
	}
	if err := tx.deleteSharedNeeds(shared); err != nil {
		return err
	}
	return tx.write(`DELETE FROM dependencies WHERE dependant IN (SELECT value FROM json_each(?))
		AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = dependant)`, asJSON(ids))
}

// LastID returns the highest id that was ever given out or skipped.
func (q queries) LastID() (int64, error) {
	id, _, err := one[int64](q, `SELECT seq FROM sqlite_sequence WHERE name = 'tasks'`)
	return id, err
}

// SkipIDs makes sure that no id up to this one is given out.
func (tx *Tx) SkipIDs(upTo int64) error {
	last, err := tx.LastID()
	if err != nil || last >= upTo {
		return err
	}
	if err := tx.writeBeside(`DELETE FROM sqlite_sequence WHERE name = 'tasks'`); err != nil {
		return err
	}
	return tx.writeBeside(`INSERT INTO sqlite_sequence (name, seq) VALUES ('tasks', ?)`, upTo)
}
