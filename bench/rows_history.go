package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/storage"
	"taskd/internal/task"
)

var (
	historyRun   = &row{"history/run", "an edit's test run with 16 failures, in 5,000 files, with 100,000 outcomes stored", "the same output from `cat`, which has no history", inSeconds, extraAtMost(0.030, inSeconds)}
	historyOther = &row{"history/other", "a script that is no build or test, in the same place", "outside git, with no outcome stored", inSeconds, extraAtMost(0.001, inSeconds)}

	historyFamily = family{"history", []*row{historyRun, historyOther}, measureHistory}
)

const (
	treeFiles = 5000
	// editPause keeps an edit from counting as one during the next run.
	editPause = 20 * time.Millisecond
)

// makeTree commits the files, and a script that prints what go test does for 16 failures in 500 tests.
func makeTree(l *lab, top string) error {
	var log strings.Builder
	for i := range 500 {
		if fmt.Fprintf(&log, "=== RUN   TestCase%d\n", i); i%32 == 0 {
			fmt.Fprintf(&log, "    shop_test.go:%d: got %d, want 0\n--- FAIL: TestCase%[1]d (0.00s)\n", i, i+1)
		} else {
			fmt.Fprintf(&log, "--- PASS: TestCase%d (0.00s)\n", i)
		}
	}
	files := map[string]string{"log": log.String() + "FAIL\nFAIL\tshop\t0.1s\n", "run-tests": "#!/bin/sh\nexec cat log\n"}
	for i := range l.scaled(treeFiles) {
		files[fmt.Sprintf("m%d/p%d/f%d.go", i/250, i/10, i)] = strings.Repeat(fmt.Sprintln("// line of", i), 200)
	}
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			return err
		}
	}
	return l.tool("/bin/sh").run("-c", `cd "$0" && git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm files`, top)
}

// copyOutcome copies task 1 and its outcome until there are count. The newest fill
// its scope, and the others are spread over full scopes of their own.
func copyOutcome(d *taskd, count int) error {
	if err := d.ctl.run("shutdown"); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", d.api.Home.Database())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(d.ctx, fmt.Sprintf(`
		CREATE TEMP TABLE copies AS WITH RECURSIVE ids (n) AS (VALUES (2) UNION ALL SELECT n + 1 FROM ids WHERE n < %[1]d) SELECT tasks.* FROM tasks, ids;
		UPDATE copies SET id = rowid + 1, request_id = '', command_hash = rowid, stored_bytes = 0;
		INSERT INTO tasks SELECT * FROM copies;
		INSERT INTO outcomes SELECT id, scope + (%[1]d - id) / %[2]d, head, files, selection, took, failed, content
			FROM copies, (SELECT * FROM outcomes WHERE task = 1)`, count, storage.KeptOutcomes))
	return errors.Join(err, db.Close())
}

func measureHistory(l *lab) error {
	top, count := filepath.Join(l.dir, "tree"), l.scaled(manyTasks)
	full, err := l.taskd("")
	if err != nil {
		return err
	}
	empty, err := l.taskd("")
	if err != nil {
		return err
	}
	run := func(folder string, command ...string) []string {
		return append([]string{"run", "--view=brief", "--cwd", folder, "--"}, command...)
	}
	if err := makeTree(l, top); err != nil {
		return err
	}
	if err := full.ctl.run(run(top, "./run-tests")...); err != nil {
		return err
	}
	if err := copyOutcome(full, count); err != nil {
		return err
	}
	if err := errors.Join(full.ctl.run("info"), full.expectTasks(task.Succeeded, count)); err != nil {
		return err
	}
	edits := 0
	tested := full.ctl.timed(run(top, "./run-tests")...).then(func() error {
		var output api.Output
		if err := full.ctl.decode(&output, "output", "last", "--view=brief", "--json"); err != nil {
			return err
		}
		edits++
		return errors.Join(expect("a look at the files", strings.Contains(output.Content, "on this commit"), true),
			os.WriteFile(filepath.Join(top, "m0/p0/f0.go"), fmt.Append(nil, edits), 0o700), l.sleep(editPause))
	})
	if err := l.compare(historyRun, 200, tested, full.ctl.timed(run(top, "sh", "-c", "exec cat log")...)); err != nil {
		return err
	}
	script := []string{"sh", "-c", "seq 100"}
	return l.compare(historyOther, shortRounds, full.ctl.timed(run(top, script...)...), empty.ctl.timed(run(l.dir, script...)...))
}
