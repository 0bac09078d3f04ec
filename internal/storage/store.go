// Package storage is the SQLite database: the only record of task state. One
// goroutine writes through Tx; any may read.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"taskd/internal/task"
)

const (
	// secure_delete wipes erased environments. journal_size_limit shrinks the WAL
	// after a large batch. A commit changes a row in each of some ten pages, so
	// small pages leave it less to sync. On macOS only fullfsync reaches the disk itself.
	// The caches are small, since SQLite's allocator keeps much of what they ever took.
	settings = "_busy_timeout=" + busyMilliseconds + "&_pragma=page_size(1024)&_journal_mode=WAL&_foreign_keys=1&_synchronous=FULL&_dqs=0&_txlock=immediate" +
		"&_pragma=secure_delete(1)&_pragma=journal_size_limit(8388608)&_pragma=temp_store(MEMORY)&_pragma=fullfsync(1)&_pragma=cache_size(-800)"
	readOnly         = "mode=ro&_busy_timeout=" + busyMilliseconds + "&_dqs=0&_pragma=cache_size(-512)&_pragma=temp_store(MEMORY)"
	maxReaders       = 3
	busyMilliseconds = "5000"
)

// Store is an open database. Its own queries see what is committed.
type Store struct {
	queries
	// Fresh says that Open created the database.
	Fresh bool
	// Whole is shut while a batch is stored in slices. Queries for sets of tasks wait for it.
	Whole Gate

	path    string
	readers *sqlx.DB
	pool    *sqlx.DB // of the one connection in conn
	conn    *sqlx.Conn
	writer  queries
	recent  recent
	decoded decoded
	damage  atomic.Pointer[error]

	reserved bool // the reserve is made, and not given up since
}

// Open opens the database at path, and creates or migrates it as needed.
func Open(path string, migrations fs.FS) (*Store, error) {
	// As durable as fsync, without the file's times. macOS has no such call.
	_, _ = sqlite.Fdatasync(true)
	s := &Store{path: path}
	if err := s.open(migrations); err != nil {
		s.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func connect(path, parameters string) (*sqlx.DB, error) {
	return sqlx.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: parameters}).String())
}

func (s *Store) open(migrations fs.FS) (err error) {
	// SQLite would create the file 0644, and gives the WAL the same mode.
	if file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	}
	if s.readers, err = connect(s.path, readOnly); err != nil {
		return err
	}
	s.readers.SetMaxOpenConns(maxReaders)
	s.readers.SetMaxIdleConns(maxReaders)
	s.queries = queries{
		store: s, on: s.readers, prepared: new(sync.Map), known: s.recent.get, keep: func(*Record, *stored) {},
		awaitWhole: s.Whole.Pass, now: func() int64 { return time.Now().UnixNano() },
	}
	steps, err := fs.Glob(migrations, "*.sql")
	if err != nil {
		return err
	}
	version, err := s.inspect(len(steps))
	if err != nil {
		return err
	}
	if err := defineHashCommand(); err != nil {
		return err
	}
	if s.pool, err = connect(s.path, settings); err != nil {
		return err
	}
	if s.conn, err = s.pool.Connx(context.Background()); err != nil {
		return err
	}
	s.writer = queries{store: s, on: s.conn, prepared: new(sync.Map), awaitWhole: func() {}}
	// With the WAL's files kept, the daemon can start on a full disk.
	err = s.conn.Raw(func(conn any) error {
		_, err := conn.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
	if err != nil {
		return err
	}
	s.Fresh = version == 0
	if s.Fresh {
		if _, err := s.conn.ExecContext(context.Background(), makeShrinkable); err != nil {
			return err
		}
	}
	if err := s.migrate(migrations, steps, version); err != nil {
		return err
	}
	s.keepReserve()
	return nil
}

// Close closes the database.
func (s *Store) Close() {
	if s.readers != nil {
		s.readers.Close()
	}
	if s.conn != nil {
		s.writer.closeStatements()
		s.conn.Close()
	}
	if s.pool != nil {
		s.pool.Close()
	}
}

// Tx is the transaction in progress. Its queries see its own changes.
type Tx struct {
	queries
	writes int
	// rows are for Store.recent, which unknownChanges empties instead. One that is nil is not kept.
	rows           map[int64]*row
	unknownChanges bool
}

// Writes counts the statements that have changed something.
func (tx *Tx) Writes() int { return tx.writes }

// Begin starts the one transaction, whose queries take now for the time. It has no context: a commit that is given up
// halfway could still take effect.
func (s *Store) Begin(now int64) (*Tx, error) {
	if err := s.Damage(); err != nil {
		return nil, err
	}
	tx := &Tx{queries: s.writer, rows: map[int64]*row{}}
	tx.known, tx.keep, tx.now = tx.knownRow, tx.keepRow, func() int64 { return now }
	_, err := tx.exec("BEGIN IMMEDIATE")
	return tx, err
}

// Commit makes the changes durable.
func (tx *Tx) Commit() error {
	tx.store.recent.forget(tx)
	if _, err := tx.exec("COMMIT"); err != nil {
		return err
	}
	tx.store.recent.remember(tx)
	return nil
}

// Rollback undoes the changes. SQLite may have done so already.
func (tx *Tx) Rollback() { _, _ = tx.exec("ROLLBACK") }

// explain turns the failures that a user can mend into advice.
func (s *Store) explain(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch code := cause.Code(); {
	case code&0xff == sqlite3.SQLITE_CORRUPT || code&0xff == sqlite3.SQLITE_NOTADB:
		return s.damaged(err.Error())
	case code&0xff == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_SHMSIZE || code == sqlite3.SQLITE_IOERR_WRITE:
		return task.Errorf(task.DiskFull, "cannot write to %s: the disk is full, so nothing was stored; free some space, for example with `taskctl clean`, and try again", s.path)
	}
	return fmt.Errorf("database %s: %w", s.path, err)
}

// Damage returns the damage that has been found, or nil.
func (s *Store) Damage() error {
	if damage := s.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// damaged refuses all further writes.
func (s *Store) damaged(cause string) error {
	err := task.Errorf(task.Damaged, "the database %s is damaged (%s) and was left as it is; restore it, or move it away with its -wal and -shm files to start afresh", s.path, cause)
	s.damage.Store(&err)
	return err
}
