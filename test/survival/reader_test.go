package survival

import (
	"strings"
	"testing"
	"time"

	"taskd/internal/task"
)

func TestOutsideReaderHoldsUpNoWrite(t *testing.T) {
	h := newHome(t)
	id := holdSecret(h, "--", "true")
	reader, err := h.OpenDatabase().BeginTx(t.Context(), nil)
	must(t, err)
	var tasks int
	must(t, reader.QueryRowContext(t.Context(), `SELECT count(*) FROM tasks`).Scan(&tasks))
	h.Ctl("kill", id)

	// The daemon tries to erase 2 s after the kill. Were it to wait for the reader then,
	// one write would take all of SQLite's timeout.
	const sqliteTimeout = 5 * time.Second
	client := h.Client()
	for began := time.Now(); time.Since(began) < 3*time.Second; time.Sleep(20 * time.Millisecond) {
		asked := time.Now()
		_, err := client.SetGroup(t.Context(), "g", task.GroupChange{Parallel: 1})
		if took := time.Since(asked); err != nil || took > sqliteTimeout*4/5 {
			t.Fatalf("a write took %v: %v", took, err)
		}
	}
	h.Ctl("run", "--", "true")
	if filesWithSecret(h) == nil {
		t.Fatal("the reader kept nothing from being erased, so this test would prove nothing")
	}
	must(t, reader.Rollback())
	awaitErasure(h)
}

// The search of all this output would take minutes.
func TestUntilKeepsItsTimeoutOnLargeOutput(t *testing.T) {
	h := newHome(t)
	id := h.Ctl("submit", "-c", "yes "+strings.Repeat("ab", 400)+" | head -c 60000000; touch printed; sleep 999")
	awaitFile(h, "printed")
	began := time.Now()
	result := h.Try("wait", id, "--until", "(?i)(a|b|c[de]){300}[xy]", "--timeout", "200ms")
	if took := time.Since(began); result.Code != task.ExitStillRunning || took > 20*time.Second {
		t.Errorf("after %v: %+v", took, result)
	}
	expectText(t, result.Stdout, id+" running") // the daemon's answer, not the client's own giving up
}
