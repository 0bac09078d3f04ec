package testkit

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

// OpenDatabase connects to the database as an outside program does.
func (h *Home) OpenDatabase() *sql.DB {
	db, err := sql.Open("sqlite", h.Database()+"?_pragma=busy_timeout(60000)")
	if err != nil {
		h.T.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	h.T.Cleanup(func() { db.Close() })
	return db
}

// Backup copies the database as it is now. No daemon may run while restore puts the copy back.
func (h *Home) Backup() (restore func()) {
	db, copied := h.OpenDatabase(), filepath.Join(h.T.TempDir(), "backup.db")
	_, err := db.ExecContext(h.T.Context(), `VACUUM INTO ?`, copied)
	if err := errors.Join(err, db.Close(), os.Chmod(copied, 0o600)); err != nil {
		h.T.Fatal(err)
	}
	return func() {
		if err := errors.Join(os.RemoveAll(h.Database()+"-wal"), os.RemoveAll(h.Database()+"-shm"), os.Rename(copied, h.Database())); err != nil {
			h.T.Fatal(err)
		}
	}
}
