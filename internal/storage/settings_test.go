package storage

import (
	"path/filepath"
	"testing"

	"taskd/migrations"
)

// The driver ignores a setting that it does not know, so each is read back.
func TestTheWriterIsDurable(t *testing.T) {
	store, err := Open(filepath.Join(t.TempDir(), "a ?#%.db"), migrations.Files)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for pragma, want := range map[string]string{"synchronous": "2", "journal_mode": "wal", "secure_delete": "1", "foreign_keys": "1", "page_size": "1024", "fullfsync": "1"} {
		if got, _, err := one[string](store.writer, "PRAGMA "+pragma); got != want {
			t.Errorf("%s is %q, want %q: %v", pragma, got, want, err)
		}
	}
	if _, err := store.exec("DELETE FROM groups"); err == nil {
		t.Error("a reader can write")
	}
}
