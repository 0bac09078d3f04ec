package storage

import (
	"crypto/rand"
	"database/sql/driver"
	"encoding/json"
	"slices"

	"github.com/jmoiron/sqlx"

	"taskd/internal/cluster/exchange"
	"taskd/internal/task"
)

// remoteColumn holds the owner's facts or the worker's. It is scanned after the pool, which tells them apart.
type remoteColumn struct{ *Record }

func (c remoteColumn) Value() (driver.Value, error) {
	if c.Elsewhere() {
		return c.Remote.Value()
	}
	return c.Guest.Value()
}

func (c remoteColumn) Scan(column any) error {
	if c.Elsewhere() {
		return c.Remote.Scan(column)
	}
	return c.Guest.Scan(column)
}

// Elsewhere reports whether the task is this machine's, and for another to run.
func (r *Record) Elsewhere() bool { return r.On != "" }

// Offered reports whether a worker has the task, or may take it at any time.
func (r *Record) Offered() bool { return r.Phase == task.Offered || r.Phase == task.AtWorker }

// AsOwned is what an owner decides by. It leaves out whether the task's group is paused.
func (r *Record) AsOwned() exchange.Task {
	return exchange.Task{ID: r.ID, UID: r.UID, Pool: r.On, Only: r.Machine, Batch: r.Batch, State: r.State, Reason: r.Reason.V, Attempt: r.Attempt, CreatedAt: r.CreatedAt, Remote: r.Remote.V}
}

// Report is what a worker tells the owner of a guest.
func (r *Record) Report() task.Report {
	layout := &r.Output.V
	return task.Report{
		State: r.State, Reason: r.Reason.V, ExitCode: r.ExitCode, Signal: r.Signal, Pid: r.Pid, Slot: r.Slot,
		Attempt: r.Attempt, Attempts: r.Attempts.V, StartedAt: r.StartedAt, EndedAt: r.EndedAt, Facts: r.Facts.V.Shown(), Checkout: r.Guest.V.Checkout,
		Bytes: layout.Bytes, Newlines: layout.Newlines, OpenLine: layout.OpenLine, Dropped: layout.Dropped(),
	}
}

// TakeProgress copies what a worker knows better than the owner, but for the state.
func (r *Record) TakeProgress(report *task.Report) {
	if files := r.Facts.V.Files; r.State.Final() {
		defer func() { r.Facts.V.Files = files }() // only the owner knows what became of them
	}
	if len(r.Remote.V.Earlier) == 0 || r.StartedAt == 0 { // or it has started on another worker
		r.StartedAt = report.StartedAt
	}
	r.Pid, r.Slot, r.Attempt, r.Attempts.V, r.Facts.V = report.Pid, report.Slot, report.Attempt, report.Attempts, report.Facts
	r.Output.V.Bytes, r.Output.V.Newlines, r.Output.V.OpenLine = report.Bytes, report.Newlines, report.OpenLine
	r.Remote.V.TheirCheckout, r.Remote.V.OutputPath, r.Remote.V.Dropped = report.Checkout, report.OutputPath, report.Dropped
}

// ToOffer returns the tasks of a group that could go to a worker now, first come first.
func (q queries) ToOffer(group string, limit int) ([]Record, error) {
	return q.first(`SELECT id FROM tasks INDEXED BY tasks_to_offer WHERE group_name = ? AND state = 'queued' AND blockers = 0 AND not_before = 0
		AND pool != '' AND uid = '' ORDER BY priority DESC, id LIMIT CAST(? AS INTEGER)`, group, limit)
}

// offeredInGroup is followed by a group's name. The tasks in no group have no limit, and are left out.
const offeredInGroup = `FROM tasks INDEXED BY tasks_offered WHERE unsettled != 0 AND pool != '' AND group_name != '' AND group_name = `

// AtWorkers counts a named group's tasks that run on other machines.
func (q queries) AtWorkers(group string) (int, error) {
	count, _, err := one[int](q, `SELECT count(*) `+offeredInGroup+`? AND state != 'queued'`, group)
	return count, err
}

// AtTheHub returns the group's tasks that are offered, and that no worker is known to have.
func (q queries) AtTheHub(group string) ([]int64, error) {
	return q.ids(`SELECT id `+offeredInGroup+`? AND phase = 'offered'`, group)
}

// WithUIDs returns those of the shared tasks that exist, by their UID.
func (q queries) WithUIDs(uids []string) (map[string]*Record, error) {
	byUID := make(map[string]*Record, len(uids))
	var unknown []string
	for _, uid := range uids {
		if known := q.known(q.store.recent.likelyID(uid)); known != nil && known.record.UID == uid {
			byUID[uid] = new(known.record.clone())
		} else {
			unknown = append(unknown, uid)
		}
	}
	if unknown == nil {
		return byUID, nil
	}
	records, err := q.records(`WHERE uid IN (SELECT value FROM json_each(?)) AND uid != ''`, asJSON(unknown))
	for i := range records {
		byUID[records[i].UID] = &records[i]
	}
	return byUID, err
}

// AnyOffered reports whether a task in this range of ids waits at the hub.
func (q queries) AnyOffered(first, last int64) (bool, error) {
	_, found, err := one[int64](q, `SELECT id FROM tasks INDEXED BY tasks_unsettled WHERE unsettled != 0 AND id BETWEEN ? AND ? AND phase = 'offered' LIMIT 1`, first, last)
	return found, err
}

// RunningElsewhere returns those of the sorted ids whose tasks a worker has.
func (q queries) RunningElsewhere(ids []int64) ([]int64, error) {
	away, err := q.ids(`SELECT id FROM tasks INDEXED BY tasks_unsettled WHERE unsettled != 0 AND phase = 'at_worker'`)
	return slices.DeleteFunc(away, func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return !found
	}), err
}

// KnownUIDs returns those that a task has.
func (q queries) KnownUIDs(uids []string) ([]string, error) {
	return all[string](q, `SELECT uid FROM tasks WHERE uid IN (SELECT value FROM json_each(?)) AND uid != ''`, asJSON(uids))
}

// Withdraw has those of these offered tasks wait again that are not to end by it.
func (tx *Tx) Withdraw(uids []string) error {
	return tx.write(`UPDATE tasks SET phase = 'waiting', uid = '', unsettled = 0, remote = json_remove(remote, '$.epoch', '$.stored', '$.moved')
		WHERE uid IN (SELECT value FROM json_each(?)) AND uid != '' AND phase = 'offered' AND remote ->> 'kill_grace' IS NULL AND remote ->> 'skipped' IS NULL`, asJSON(uids))
}

// Unsettled returns the UIDs of the tasks whose exchange with the hub is not over, oldest first.
func (q queries) Unsettled() ([]string, error) {
	return all[string](q, `SELECT uid FROM (SELECT 0 AS id, uid FROM owed_results
		UNION ALL SELECT id, uid FROM tasks INDEXED BY tasks_unsettled WHERE unsettled != 0) ORDER BY id`)
}

// EachOffered visits the tasks that the hub or a worker has, oldest first. It gives only what says whether an offer is still wanted.
func (q queries) EachOffered(visit func(*exchange.Task)) error {
	var t exchange.Task
	var decoded string
	return q.each(`SELECT uid, state, group_name IN (SELECT name FROM groups WHERE paused), remote
		FROM tasks INDEXED BY tasks_unsettled WHERE unsettled != 0 AND pool != '' ORDER BY unsettled, id`, nil, func(rows *sqlx.Rows) error {
		var remote string
		err := rows.Scan(&t.UID, (*string)(&t.State), &t.GroupPaused, &remote)
		if err == nil && remote != decoded { // those of a batch are the same
			t.Remote, decoded = task.Remote{}, remote
			err = jsonInto{&t.Remote}.Scan(remote)
		}
		if err == nil {
			visit(&t)
		}
		return err
	})
}

// Settle ends a guest's exchange.
func (tx *Tx) Settle(uid string) error {
	guests, err := tx.WithUIDs([]string{uid})
	if r := guests[uid]; r != nil {
		r.Unsettled = false
		err = tx.Update(r)
	}
	if err != nil {
		return err
	}
	return tx.writeBeside(`DELETE FROM owed_results WHERE uid = ?`, uid)
}

// DropGuest removes a guest whose claim has lost.
func (tx *Tx) DropGuest(id int64) error { return tx.write(`DELETE FROM tasks WHERE id = ?`, id) }

// owed is the result of a guest that was removed before its owner had it.
type owed struct {
	Owner  string      `json:"owner"`
	Held   bool        `json:"held,omitempty"`
	Report task.Report `json:"report"`
}

// KeepOwed saves what other machines must still learn when these tasks are removed: an owner
// its result, and a worker that it is to remove the task too.
func (tx *Tx) KeepOwed(ids []int64) error {
	shared, err := tx.records(`WHERE id IN (SELECT value FROM json_each(?)) AND remote != '' AND ended_at != 0`, asJSON(ids))
	byWorker := map[string][]string{}
	for i := 0; i < len(shared) && err == nil; i++ {
		r := &shared[i]
		for _, run := range r.Remote.V.Runs(r.UID) {
			byWorker[run.Worker] = append(byWorker[run.Worker], run.UID)
		}
		if r.Unsettled {
			err = tx.writeBeside(`REPLACE INTO owed_results VALUES (?, ?)`, r.UID, asJSON(owed{r.Guest.V.Owner, r.Guest.V.Held, r.Report()}))
		}
	}
	for worker, uids := range byWorker {
		if err == nil {
			err = tx.writeBeside(`INSERT INTO removals VALUES (?, ?, ?)`, rand.Text(), worker, asJSON(uids))
		}
	}
	return err
}

// Owed returns a result that KeepOwed saved, or nil.
func (q queries) Owed(uid string) (*exchange.Guest, error) {
	kept, found, err := one[JSON[owed]](q, `SELECT content FROM owed_results WHERE uid = ?`, uid)
	if !found {
		return nil, err
	}
	return &exchange.Guest{Guest: task.Guest{Owner: kept.V.Owner, Held: kept.V.Held}, Unsettled: true, Report: kept.V.Report}, err
}

// Removals returns those that KeepOwed saved.
func (q queries) Removals() (removals []exchange.Removal, err error) {
	err = q.each(`SELECT uid, worker, tasks FROM removals`, nil, func(rows *sqlx.Rows) error {
		removals = append(removals, exchange.Removal{})
		r := &removals[len(removals)-1]
		return rows.Scan(&r.UID, &r.Worker, jsonInto{&r.Tasks})
	})
	return removals, err
}

// RemovalWorkers returns the workers that have yet to carry one out.
func (q queries) RemovalWorkers() ([]string, error) {
	return all[string](q, `SELECT DISTINCT worker FROM removals`)
}

// EndRemovals deletes those with these UIDs.
func (tx *Tx) EndRemovals(uids []string) error {
	if len(uids) == 0 {
		return nil
	}
	return tx.writeBeside(`DELETE FROM removals WHERE uid IN (SELECT value FROM json_each(?))`, asJSON(uids))
}

// SaveCopy returns the bytes that the copy takes.
func (tx *Tx) SaveCopy(id int64, of *task.Copy) (int64, error) {
	content, err := json.Marshal(of)
	if err != nil {
		return 0, err
	}
	return int64(len(content)), tx.writeBeside(`REPLACE INTO output_copies VALUES (?, ?)`, id, string(content))
}

// DeleteCopy frees what SaveCopy stored.
func (tx *Tx) DeleteCopy(id int64) error {
	return tx.writeBeside(`DELETE FROM output_copies WHERE task = ?`, id)
}

// Copy is empty if none came with the task's result, or if it was removed.
func (q queries) Copy(id int64) (task.Copy, error) {
	of, _, err := one[JSON[task.Copy]](q, `SELECT content FROM output_copies WHERE task = ?`, id)
	return of.V, err
}

// Seen returns the newest of the hub's messages on which this machine has acted.
func (q queries) Seen() (task.Position, error) {
	seen, _, err := one[JSON[task.Position]](q, `SELECT position FROM hub_seen`)
	return seen.V, err
}

// SaveSeen belongs in the transaction that acts on the messages.
func (tx *Tx) SaveSeen(seen task.Position) error {
	return tx.writeBeside(`REPLACE INTO hub_seen VALUES (1, ?)`, asJSON(seen))
}
