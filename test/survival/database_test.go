package survival

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"taskd/internal/testkit"
)

func pageSize(t testing.TB, path string) int64 {
	t.Helper()
	return query[int64](t, path, "PRAGMA page_size")
}

func openDatabase(t testing.TB, path string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	return db
}

func query[T any](t testing.TB, path, statement string, args ...any) (value T) {
	t.Helper()
	db := openDatabase(t, path)
	defer db.Close()
	must(t, db.QueryRowContext(t.Context(), statement, args...).Scan(&value))
	return value
}

func overwrite(t testing.TB, path string, offset, size int64) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte(strings.Repeat("\xa5", int(size))), offset)
	must(t, err)
}

func spoilTable(t testing.TB, path, table string) {
	t.Helper()
	size := pageSize(t, path)
	overwrite(t, path, (query[int64](t, path, "SELECT rootpage FROM sqlite_schema WHERE name = ?", table)-1)*size, size)
}

// untouched returns a check that the database and its WAL still hold the same bytes.
func untouched(h *testkit.Home) (check func()) {
	content := func() string {
		wal, _ := os.ReadFile(h.Database() + "-wal") // a missing one is an empty one
		return read(h.T, h.Database()) + string(wal)
	}
	before := content()
	return func() {
		h.T.Helper()
		if content() != before {
			h.T.Error("the database was changed")
		}
	}
}

func moveDatabaseAway(h *testkit.Home) {
	files, _ := filepath.Glob(h.Database() + "*")
	for _, file := range files {
		must(h.T, os.Rename(file, filepath.Join(h.Work, filepath.Base(file))))
	}
}

func TestDamagedDatabaseIsNamedAndLeft(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(t testing.TB, path string){
		"header":    func(t testing.TB, path string) { overwrite(t, path, 0, 100) },
		"schema":    func(t testing.TB, path string) { overwrite(t, path, 100, pageSize(t, path)-100) },
		"table":     func(t testing.TB, path string) { spoilTable(t, path, "tasks") },
		"cut short": func(t testing.TB, path string) { must(t, os.Truncate(path, 3*pageSize(t, path)+7)) },
		"text":      func(t testing.TB, path string) { write(t, path, "not a database\n") },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.Ctl("run", "--", "echo", "precious")
			h.Ctl("shutdown")
			damage(t, h.Database())
			check := untouched(h)
			expectRefusal(t, h.Try("list"), h.Database(), "damaged", "move it away")
			expectRefusal(t, h.Try("submit", "--", "true"), h.Database(), "damaged")
			expectText(t, expectCheck(h, "database", "failed", ".recover"), h.Database())
			check()

			// The advice works, and costs no output.
			moveDatabaseAway(h)
			if id := h.Ctl("submit", "--", "true"); id != "2" || read(t, h.Output(1)) != "precious\n" {
				t.Errorf("the first task of the new database is %s, or it overwrote an output", id)
			}
		})
	}
}

// A large database is not read whole at the start, so its damage shows later.
func TestDamageFoundLateStopsAllWrites(t *testing.T) {
	h := newHome(t)
	finish := gate(h, "finish")
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	write(t, filepath.Join(h.Work, "batch"), strings.Repeat("true "+strings.Repeat("x", 50_000)+"\n", 30))
	h.Ctl("submit", "--group", "held", "--batch", "batch")
	id := start(h, "echo ready; cat finish; echo done")
	running := h.Status(id)
	h.Ctl("shutdown")
	spoilTable(t, h.Database(), "tasks_by_name")

	expectText(t, expectCheck(h, "database", "failed", ".recover"), h.Database(), "damaged")
	check := untouched(h)
	expectRefusal(t, h.Try("submit", "--", "true"), "damaged")
	finish()
	awaitDeath(t, *running.Pid)
	testkit.Eventually(t, "the task's output is stored", func() bool { return read(t, running.OutputPath) == "ready\ndone\n" })
	testkit.Eventually(t, "the daemon has heard of the end", func() bool { return strings.Contains(h.Ctl("status", id), "it has ended") })
	expectText(t, h.Ctl("status", id), "it has ended", "damaged")
	h.Ctl("shutdown")
	check()
	moveDatabaseAway(h)
}

func TestDamageKeepsCleanFromDeletingOutput(t *testing.T) {
	h := newHome(t)
	write(t, filepath.Join(h.Work, "batch"), strings.Repeat("echo precious # "+strings.Repeat("x", 50_000)+"\n", 30))
	h.Ctl("submit", "--batch", "batch")
	h.Ctl("wait", "--all")
	h.Ctl("shutdown")
	spoilTable(t, h.Database(), "tasks_by_name")
	expectCheck(h, "database", "failed", "")
	expectRefusal(t, h.Try("clean"), "damaged")
	expectRefusal(t, h.Try("rm", "1"), "damaged")
	expectOutput(h, "1", "precious\n")
	h.Ctl("shutdown")
	moveDatabaseAway(h)
}
