package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"taskd/internal/task"
)

// A database up to this size is checked whole at each start. In a larger one,
// damage shows when it is read, or to Check.
const checkedAtStart = 1 << 20

// inspect returns the schema's version, through a connection that cannot write.
func (s *Store) inspect(newest int) (version int, err error) {
	if err := s.readers.Get(&version, "PRAGMA user_version"); err != nil {
		return 0, err
	}
	if version > newest {
		return 0, task.Errorf(task.Unavailable, "the database %s is from a newer release of taskd (format %d; this one knows %d) and was not touched; install that release, or use another TASKD_HOME", s.path, version, newest)
	}
	if info, err := os.Stat(s.path); err != nil || info.Size() > checkedAtStart {
		return version, err
	}
	return version, s.check("PRAGMA quick_check(1)")
}

// Check reads the whole database and reports the first fault.
func (s *Store) Check() error { return s.check("PRAGMA integrity_check(1)") }

func (s *Store) check(pragma string) error {
	var verdict string
	if err := s.readers.Get(&verdict, pragma); err != nil {
		return s.explain(err)
	}
	if verdict != "ok" {
		return s.damaged(fmt.Sprintf("%q", verdict))
	}
	return nil
}

// migrate applies the missing steps in one transaction, so that a failure leaves
// the database to the release that wrote it.
func (s *Store) migrate(migrations fs.FS, steps []string, version int) error {
	if version == len(steps) {
		return nil
	}
	if version > 0 {
		if err := s.backUp(fmt.Sprintf("%s.v%d.backup", s.path, version)); err != nil {
			return fmt.Errorf("cannot back up the database before its upgrade: %w", s.explain(err))
		}
	}
	tx, err := s.conn.BeginTxx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	for _, step := range steps[version:] {
		script, err := fs.ReadFile(migrations, step)
		if err == nil {
			_, err = tx.Exec(string(script))
		}
		if err != nil {
			return fmt.Errorf("migration %s: %w", step, err)
		}
	}
	if _, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps))); err != nil {
		return err
	}
	return tx.Commit()
}

// backUp writes a copy without the environments, which must not outlive their tasks.
func (s *Store) backUp(path string) error {
	partial := path + ".new"
	if err := os.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(partial)
	if _, err := s.conn.ExecContext(context.Background(), "VACUUM INTO ?", partial); err != nil {
		return err
	}
	copied, err := connect(partial, "_pragma=journal_mode(MEMORY)&_pragma=secure_delete(1)")
	if err != nil {
		return err
	}
	// Their ids will be given out again, so no task may keep one.
	_, err = copied.Exec("DELETE FROM environments; UPDATE tasks SET environment = 0 WHERE environment != 0")
	if err = errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
