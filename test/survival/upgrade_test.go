package survival

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/testkit"
	"taskd/migrations"
)

const nextVersion = "v99.0.0"

// buildNextRelease builds today's source with another version and one more migration.
func buildNextRelease(t *testing.T) (dir string) {
	dir = t.TempDir()
	migration, overlay := filepath.Join(dir, "next.sql"), filepath.Join(dir, "overlay.json")
	write(t, migration, "CREATE TABLE added_later (id INTEGER PRIMARY KEY) STRICT;")
	place, err := filepath.Abs("../../migrations/9999_next.sql")
	must(t, err)
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{place: migration}})
	must(t, err)
	write(t, overlay, string(replacements))
	must(t, testkit.Build(dir, "-tags=crashpoints", "-overlay="+overlay, "-ldflags=-X taskd/internal/version.Version="+nextVersion))
	return dir
}

// installation is a folder of programs, which an upgrade replaces in place.
type installation struct {
	*testkit.Home
	dir string
}

func newInstallation(t *testing.T) installation {
	dir := t.TempDir()
	install(t, testkit.Bin, dir)
	return installation{newHome(t), dir}
}

// startDaemon lets the installed taskctl start the taskd beside it.
func (i installation) startDaemon() (said string, err error) {
	cmd := i.Command("taskctl", "info")
	cmd.Path = filepath.Join(i.dir, "taskctl")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (i installation) restart() {
	i.T.Helper()
	i.Ctl("shutdown")
	if said, err := i.startDaemon(); err != nil {
		i.T.Fatalf("%v: %s", err, said)
	}
}

func TestUpgrade(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	next := buildNextRelease(t)
	steps, err := fs.Glob(migrations.Files, "*.sql")
	must(t, err)
	backupOf := func(h *testkit.Home) string { return fmt.Sprintf("%s.v%d.backup", h.Database(), len(steps)) }

	t.Run("the old keeper finishes its tasks and a new one takes the new", func(t *testing.T) {
		i := newInstallation(t)
		h := i.Home
		i.restart()
		old := start(h, "echo $PPID; echo ready; read word; echo $word; seq 100000; exit 5", "--stdin")
		doomed := start(h, "echo ready; sleep 999")
		oldKeeper := h.Keeper()
		install(t, next, i.dir)
		h.Ctl("run", "--", "true") // the old daemon works on without its file
		i.restart()

		start(h, "echo ready; sleep 999") // an idle keeper would retire
		parent := h.Ctl("run", "-c", "echo $PPID")
		info := h.Info()
		if info.Version != nextVersion || len(info.KeeperPids) != 2 || !slices.Contains(info.KeeperPids, oldKeeper) || parent == fmt.Sprint(oldKeeper) {
			t.Fatalf("the old keeper is %d, a new task's parent %s, and the daemon %+v", oldKeeper, parent, info)
		}
		expectText(t, expectCheck(h, "versions", "warning", "taskctl shutdown"), nextVersion)
		h.Ctl("kill", doomed)
		h.Ctl("send", old, "heard")
		expectEnd(h, doomed, "killed")
		expectEnd(h, old, "failed (exit code 5)")
		expectOutput(h, old, fmt.Sprintf("%d\nready\nheard\n%s", oldKeeper, seq(1, 100000)))
		awaitDeath(t, oldKeeper)
		testkit.Eventually(t, "the old keeper's folder is gone", func() bool {
			folders, _ := os.ReadDir(h.Keepers())
			return len(folders) == 1
		})
	})

	t.Run("a migration is backed up, and the old release refuses its result", func(t *testing.T) {
		i := newInstallation(t)
		h := i.Home
		h.Ctl("run", "--", "echo", "before")
		queued := holdSecret(h, "-c", "echo ${#TOKEN}")
		h.KillDaemon() // so that the backup has to include the WAL
		install(t, next, i.dir)
		i.restart()
		h.Ctl("group", "resume", "held")
		expectEnd(h, queued, "succeeded")
		expectOutput(h, queued, fmt.Sprintln(len(secret)))
		h.Ctl("shutdown")
		expectPrivateModes(h)
		if holders := filesWithSecret(h); holders != nil {
			t.Errorf("the environment is still in %q", holders)
		}

		check := untouched(h)
		expectRefusal(t, h.Try("list"), h.Database(), "newer release", "not touched")
		expectText(t, expectCheck(h, "socket", "failed", ""), "newer release")
		check()

		backup := read(t, backupOf(h))
		moveDatabaseAway(h)
		write(t, h.Database(), backup)
		expectOutput(h, "1", "before\n")
		// The task that has lost its environment must not be given one of these.
		for _, token := range []string{"a", "b"} {
			h.Ctl("submit", "--group", "held", "--env", "TOKEN="+token, "--", "true")
		}
		h.Ctl("group", "resume", "held")
		expectEnd(h, queued, "failed")
		expectText(t, h.Ctl("output", queued), "environment")
	})

	t.Run("a migration that fails changes nothing", func(t *testing.T) {
		i := newInstallation(t)
		h := i.Home
		h.Ctl("run", "--", "echo", "before")
		h.Ctl("shutdown")
		db := openDatabase(t, h.Database())
		_, err := db.ExecContext(t.Context(), "CREATE TABLE added_later (in_the_way)")
		must(t, err)
		must(t, db.Close())
		install(t, next, i.dir)
		if said, err := i.startDaemon(); err == nil || !strings.Contains(said, "9999_next.sql") {
			t.Errorf("the next release said %q: %v", said, err)
		}
		expectOutput(h, "1", "before\n")
	})

	t.Run("no migration without a backup", func(t *testing.T) {
		i := newInstallation(t)
		h := i.Home
		h.Ctl("run", "--", "echo", "before")
		h.Ctl("shutdown")
		must(t, os.Mkdir(backupOf(h), 0o700))
		if said, err := i.startDaemon(); err != nil {
			t.Fatalf("a start without a migration needs no backup: %s", said)
		}
		h.Ctl("shutdown")
		install(t, next, i.dir)
		if said, err := i.startDaemon(); err == nil || !strings.Contains(said, "cannot back up") {
			t.Errorf("the next release said %q: %v", said, err)
		}
		expectOutput(h, "1", "before\n")
	})
}
