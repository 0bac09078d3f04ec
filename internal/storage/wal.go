package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// EmptyWAL moves all commits into the database file and cuts the WAL to nothing.
// It is for the writer, between transactions, and fails rather than wait for a reader.
func (s *Store) EmptyWAL() error {
	err := s.checkpoint(`PRAGMA wal_checkpoint(TRUNCATE)`)
	if err == nil {
		s.keepReserve()
	}
	return err
}

// A file of this size beside the database is given up when the disk is full, since
// removing a task takes space before it frees any.
const reserveSize = 256 << 10

func (s *Store) reservePath() string { return filepath.Join(filepath.Dir(s.path), "reserve") }

// keepReserve does not put back a reserve that someone else deleted, which would fail
// an `rm -r` of the home. The next Open or MakeRoom has it made again.
func (s *Store) keepReserve() {
	if s.reserved {
		return
	}
	info, err := os.Stat(s.reservePath())
	if err != nil || info.Size() < reserveSize {
		err = os.WriteFile(s.reservePath(), make([]byte, reserveSize), 0o600)
	}
	s.reserved = err == nil // on a full disk, the next time
}

// MakeRoom lets the next commit, if it is small, succeed on a full disk. It is for
// the writer, between transactions.
func (s *Store) MakeRoom() {
	os.Remove(s.reservePath())
	s.reserved = false
	// The commit then writes over the WAL from its start.
	_ = s.checkpoint(`PRAGMA wal_checkpoint(RESTART)`)
}

func (s *Store) checkpoint(pragma string) error {
	if err := s.Damage(); err != nil {
		return err
	}
	// SQLite applies this pragma as it is prepared, so it cannot be prepared once.
	if _, err := s.conn.ExecContext(context.Background(), `PRAGMA busy_timeout = 0`); err != nil {
		return err
	}
	defer s.conn.ExecContext(context.Background(), `PRAGMA busy_timeout = `+busyMilliseconds) //nolint:errcheck // it does no I/O
	result, _, err := one[struct{ Busy, Log, Checkpointed int }](s.writer, pragma)
	if err == nil && result.Busy != 0 {
		return errors.New("the database is being read")
	}
	return err
}
