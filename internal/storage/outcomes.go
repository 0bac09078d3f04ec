package storage

import (
	"hash/fnv"
	"iter"
	"time"

	"taskd/internal/history"
)

const (
	// KeptOutcomes is how many runs a scope remembers.
	KeptOutcomes = 500
	// comparedOutcomes is how many of them one question goes back through.
	comparedOutcomes = 50
	// timedRuns is how many tell how long a run usually takes.
	timedRuns = 5
)

// Outcome is a row of the table outcomes.
type Outcome struct {
	*history.Outcome
	Scope Scope
	Took  time.Duration
}

// Scope stands for the runs that are compared with each other.
type Scope int64

// ScopeOf keeps the tasks of a sweep apart, and those that other machines run.
func ScopeOf(project string, r *Record) Scope {
	return Scope(hashText(project + "\x00" + r.Params.String() + "\x00" + r.On))
}

// hashText is 0 for no text. It is stored, so it never changes.
func hashText(text string) int64 {
	if text == "" {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return int64(hash.Sum64())
}

// KeepOutcome stores an outcome, unless its task or that task's output has gone meanwhile.
func (tx *Tx) KeepOutcome(o Outcome) error {
	var head int64
	if o.Tree.Clean {
		head = hashText(o.Tree.Commit)
	}
	err := tx.writeBeside(`INSERT OR IGNORE INTO outcomes SELECT id, ?, ?, ?, ?, ?, ?, ? FROM tasks WHERE id = ? AND output_removed = 0`,
		int64(o.Scope), head, hashText(o.Tree.Files), hashText(o.Selection.Key()), int64(o.Took), o.Failed, asJSON(o.Outcome), o.ID)
	if err != nil {
		return err
	}
	return tx.writeBeside(`DELETE FROM outcomes WHERE scope = ?1 AND task <= (
		SELECT task FROM outcomes WHERE scope = ?1 ORDER BY task DESC LIMIT 1 OFFSET CAST(?2 AS INTEGER))`, int64(o.Scope), KeptOutcomes)
}

// Outcome returns a task's outcome, if it has one.
func (q queries) Outcome(id int64) (o Outcome, found bool, err error) {
	row, found, err := one[struct {
		Scope, Took int64
		Content     JSON[history.Outcome]
	}](q, `SELECT scope, took, content FROM outcomes WHERE task = ?`, id)
	row.Content.V.ID = id
	return Outcome{&row.Content.V, Scope(row.Scope), time.Duration(row.Took)}, found, err
}

// Earlier returns the outcomes that came before one. They are read as they are
// asked for, and failed tells afterwards of any that could not be.
func (q queries) Earlier(o Outcome) (earlier history.Earlier, failed func() error) {
	var failure error
	where := func(condition string, args ...any) iter.Seq[*history.Outcome] {
		return func(yield func(*history.Outcome) bool) {
			ids, err := all[int64](q, `SELECT task FROM outcomes INDEXED BY outcomes_by_scope WHERE scope = ? AND task < ?`+condition+
				` ORDER BY task DESC LIMIT CAST(? AS INTEGER)`, append(append([]any{int64(o.Scope), o.ID}, args...), comparedOutcomes)...)
			for i := 0; i < len(ids) && err == nil; i++ {
				var next *history.Outcome
				if next, err = q.earlierOutcome(ids[i]); next != nil && !yield(next) {
					return
				}
			}
			if err != nil {
				failure = err
			}
		}
	}
	return history.Earlier{
		Recent:    where(``),
		OnCommit:  where(` AND head != 0 AND head = ?`, hashText(o.Tree.Commit)),
		SameFiles: where(` AND files = ? AND selection = ?`, hashText(o.Tree.Files), hashText(o.Selection.Key())),
	}, func() error { return failure }
}

// Durations returns how long the latest runs of the same tests took. Without any, it
// goes by the tasks that passed with the same command in the same folder.
func (q queries) Durations(r *Record, scope Scope, selection history.Selection) ([]time.Duration, error) {
	took, err := all[time.Duration](q, `SELECT took FROM outcomes INDEXED BY outcomes_by_scope WHERE scope = ? AND selection = ? AND selection != 0 AND took > 0
		ORDER BY task DESC LIMIT CAST(? AS INTEGER)`, int64(scope), hashText(selection.Key()), timedRuns)
	if err != nil || len(took) > 0 {
		return took, err
	}
	return all[time.Duration](q, `SELECT ended_at - started_at FROM (
			SELECT * FROM tasks INDEXED BY tasks_passed WHERE command_hash = ? AND exit_code = 0 ORDER BY id DESC LIMIT CAST(? AS INTEGER))
		WHERE state = 'succeeded' AND attempt = 1 AND pool = ? AND coalesce(definition -> 'params', '{}') = json(?)
			AND NOT EXISTS (SELECT 1 FROM outcomes WHERE task = id AND took = 0)
		ORDER BY id DESC LIMIT CAST(? AS INTEGER)`, hashCommand(&r.Definition), comparedOutcomes, r.On, paramsJSON(r), timedRuns)
}

func paramsJSON(r *Record) string {
	text, _ := r.Params.MarshalJSON() // it has been stored as JSON
	return string(text)
}
