package storage

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Record is a row of the table tasks, where the columns are explained.
type Record struct {
	ID int64 `db:"id"`

	// Set once, by Insert.
	Argv      Argv          `db:"argv"`
	Cwd       string        `db:"cwd"`
	Name      string        `db:"name"`
	Key       string        `db:"key"`
	RequestID string        `db:"request_id"`
	Group     string        `db:"group_name"`
	Priority  int           `db:"priority"`
	Timeout   task.Duration `db:"timeout"`
	Retries   int           `db:"retries"`
	Input     task.Input    `db:"input"`
	After     JSON[[]int64] `db:"after"`
	CreatedAt int64         `db:"created_at"`
	task.Budget

	// Changed by Update.
	State         task.State           `db:"state"`
	Reason        string               `db:"reason"`
	Environment   int64                `db:"environment"`
	Blockers      int                  `db:"blockers"`
	NotBefore     int64                `db:"not_before"`
	Attempt       int                  `db:"attempt"`
	Keeper        string               `db:"keeper"`
	Process       JSON[*proc.Tree]     `db:"process"`
	Pid           int                  `db:"pid"`
	ExitCode      *int                 `db:"exit_code"`
	Signal        string               `db:"signal"`
	StartedAt     int64                `db:"started_at"`
	EndedAt       int64                `db:"ended_at"`
	Attempts      JSON[[]task.Attempt] `db:"attempts"`
	Output        JSON[output.Layout]  `db:"output"`
	StoredBytes   int64                `db:"stored_bytes"`
	OutputRemoved bool                 `db:"output_removed"`
}

// Claimed reports whether a keeper has, or is about to get, the task.
func (r *Record) Claimed() bool { return r.Keeper != "" }

// Insert adds an unclaimed task and sets its ID.
func (tx *Tx) Insert(r *Record) (err error) {
	r.ID, err = tx.insert(`INSERT INTO tasks (
		argv, cwd, name, key, request_id, group_name, priority, timeout, retries, input, after, created_at,
		view, max_chars, max_lines, state, reason, environment, blockers, ended_at
	) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.Argv, r.Cwd, r.Name, r.Key, r.RequestID, r.Group, r.Priority, r.Timeout, r.Retries, r.Input, r.After, r.CreatedAt,
		r.View, r.MaxChars, r.MaxLines, r.State, r.Reason, r.Environment, r.Blockers, r.EndedAt)
	return err
}

// Update stores the fields that can change. A layout's line index goes to a table
// of its own, so that reading a task does not load it.
func (tx *Tx) Update(r *Record) error {
	if marks := r.Output.V.Marks; marks != nil {
		r.Output.V.Marks = nil
		if err := tx.write(`REPLACE INTO line_indexes VALUES (?, ?)`, r.ID, asJSON(marks)); err != nil {
			return err
		}
	}
	if r.StoredBytes = r.Output.V.Stored; r.Claimed() || r.OutputRemoved {
		r.StoredBytes = 0
	}
	return tx.write(`UPDATE tasks SET
		state = ?, reason = ?, environment = ?, blockers = ?, not_before = ?, attempt = ?, keeper = ?, process = ?, pid = ?,
		exit_code = ?, signal = ?, started_at = ?, ended_at = ?, attempts = ?, output = ?, stored_bytes = ?, output_removed = ?
	WHERE id = ?`,
		r.State, r.Reason, r.Environment, r.Blockers, r.NotBefore, r.Attempt, r.Keeper, r.Process, r.Pid,
		r.ExitCode, r.Signal, r.StartedAt, r.EndedAt, r.Attempts, r.Output, r.StoredBytes, r.OutputRemoved, r.ID)
}

// Delete removes a finished task.
func (tx *Tx) Delete(id int64) error {
	return tx.write(`DELETE FROM tasks WHERE id = ? AND ended_at != 0`, id)
}

// StartIDsAfter makes a new database skip ids that are in use.
func (tx *Tx) StartIDsAfter(id int64) error {
	return tx.write(`INSERT INTO sqlite_sequence (name, seq) VALUES ('tasks', ?)`, id)
}

// Argv is stored as bytes, since arguments need not be UTF-8.
type Argv []string

// Value ends each argument in NUL.
func (a Argv) Value() (driver.Value, error) { return []byte(strings.Join(a, "\x00") + "\x00"), nil }

// Scan reads what Value wrote.
func (a *Argv) Scan(column any) error {
	if joined, _ := column.([]byte); len(joined) > 1 {
		*a = strings.Split(string(joined[:len(joined)-1]), "\x00")
	}
	return nil
}

// JSON is a column that holds V as JSON, or nothing for the zero value.
type JSON[T any] struct{ V T }

func asJSON[T any](value T) JSON[T] { return JSON[T]{value} }

// Value encodes V.
func (j JSON[T]) Value() (driver.Value, error) {
	if reflect.ValueOf(j.V).IsZero() {
		return "", nil
	}
	text, err := json.Marshal(j.V)
	return string(text), err
}

// Scan decodes V.
func (j *JSON[T]) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("want JSON text, got %T", column)
	}
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), &j.V)
}
