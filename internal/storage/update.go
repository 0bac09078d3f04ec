package storage

import (
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
)

// changing are the columns that Update stores, in groups that tend to change together. It names only
// the groups that have changed, since SQLite works on each index that has a named column.
var changing = [...]string{
	"phase = ?, keeper = ?, claim = ?, due_uptime = ?",
	"state = ?, reason = ?, attempt = ?, slot = ?",
	"blockers = ?, not_before = ?, due_boot = ?",
	"environment = ?",
	"process = ?, pid = ?, started_at = ?, attempts = ?, facts = ?, output = ?, stored_bytes = ?",
	"exit_code = ?, signal = ?, ended_at = ?",
	"remote = ?",
	"uid = ?, unsettled = ?",
}

// stored holds the values of those columns. They share no memory that can change with a Record.
type stored [len(changing)][]any

func (r *Record) stored() (_ *stored, err error) {
	encode := func(column driver.Valuer) any {
		value, valueErr := column.Value()
		err = errors.Join(err, valueErr)
		return value
	}
	var exitCode any
	if r.ExitCode != nil {
		exitCode = int64(*r.ExitCode)
	}
	values := &stored{
		{string(r.Phase), r.Keeper, r.Claim, r.Due.Uptime},
		{string(r.State), encode(r.Reason), int64(r.Attempt), r.Slot},
		{int64(r.Blockers), r.Due.At, r.Due.Boot},
		{r.Environment},
		{r.Process, int64(r.Pid), r.StartedAt, encode(r.Attempts), encode(r.Facts), encode(r.Output), r.StoredBytes},
		{exitCode, r.Signal, r.EndedAt},
		{encode(remoteColumn{r})},
		{r.UID, r.Unsettled},
	}
	return values, err
}

// Update stores the fields that can change. A layout's line index goes to a table
// of its own, so that reading a task does not load it.
func (tx *Tx) Update(r *Record) error {
	if marks := r.Output.V.Marks; marks != nil {
		r.Output.V.Marks = nil
		if err := tx.writeBeside(`REPLACE INTO line_indexes VALUES (?, ?)`, r.ID, asJSON(marks)); err != nil {
			return err
		}
	}
	r.StoredBytes = r.Output.V.Stored
	if r.Claimed() || r.OutputRemoved || r.Output.V.OpenAt != "" {
		r.StoredBytes = 0
	}
	now, err := r.stored()
	if err != nil {
		return err
	}
	before := tx.knownRow(r.ID)
	var names []string
	var args []any
	for i, values := range now {
		if before == nil || !slices.Equal(before.stored[i], values) {
			names, args = append(names, changing[i]), append(args, values...)
		}
	}
	if names == nil {
		return nil
	}
	if err := tx.writeBeside(`UPDATE tasks SET `+strings.Join(names, ", ")+` WHERE id = ?`, append(args, r.ID)...); err != nil {
		return err
	}
	tx.keepRow(r, now)
	return nil
}
