package storage

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/jmoiron/sqlx"
)

// queries runs statements, each prepared once, on the readers or on the writer.
// They take no context: all are short, and a cancellable one costs a goroutine.
type queries struct {
	store *Store
	on    interface {
		PreparexContext(context.Context, string) (*sqlx.Stmt, error)
	}
	prepared *sync.Map // of *sqlx.Stmt by text
	// known returns a task's row, or nil if that takes a query. keep is told of each that was read.
	known func(id int64) *row
	keep  func(*Record, *stored)
	// awaitWhole does nothing in a transaction, whose caller has passed the gate.
	awaitWhole func()
	now        func() int64
}

func (q queries) with(query string, use func(*sqlx.Stmt) error) error {
	known, ok := q.prepared.Load(query)
	if !ok {
		statement, err := q.on.PreparexContext(context.Background(), query)
		if err != nil {
			return q.store.explain(err)
		}
		known, ok = q.prepared.LoadOrStore(query, statement)
		if ok {
			statement.Close()
		}
	}
	return q.store.explain(use(known.(*sqlx.Stmt)))
}

func (q queries) closeStatements() {
	for _, statement := range q.prepared.Range {
		statement.(*sqlx.Stmt).Close()
	}
}

func (q queries) exec(query string, args ...any) (result sql.Result, err error) {
	err = q.with(query, func(s *sqlx.Stmt) (err error) {
		result, err = s.Exec(args...)
		return err
	})
	return result, err
}

// write runs a statement that may change any task.
func (tx *Tx) write(query string, args ...any) error {
	tx.unknownChanges = true
	return tx.writeBeside(query, args...)
}

// writeBeside runs a statement that changes no stored task.
func (tx *Tx) writeBeside(query string, args ...any) error {
	tx.writes++
	_, err := tx.exec(query, args...)
	return err
}

func (tx *Tx) insert(query string, args ...any) (int64, error) {
	tx.writes++
	result, err := tx.exec(query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// one returns the first row, if there is one.
func one[T any](q queries, query string, args ...any) (row T, found bool, err error) {
	err = q.with(query, func(s *sqlx.Stmt) error { return s.Get(&row, args...) })
	if errors.Is(err, sql.ErrNoRows) {
		return row, false, nil
	}
	return row, err == nil, err
}

func all[T any](q queries, query string, args ...any) (rows []T, err error) {
	err = q.with(query, func(s *sqlx.Stmt) error { return s.Select(&rows, args...) })
	return rows, err
}

// each calls scan for each row.
func (q queries) each(query string, args []any, scan func(*sqlx.Rows) error) error {
	return q.with(query, func(s *sqlx.Stmt) error {
		rows, err := s.Queryx(args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}
