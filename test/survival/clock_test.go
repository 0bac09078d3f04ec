package survival

import (
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// edit changes the database while no daemon runs.
func edit(h *testkit.Home, statement string, args ...any) {
	h.T.Helper()
	h.Ctl("shutdown")
	db := h.OpenDatabase()
	_, err := db.ExecContext(h.T.Context(), statement, args...)
	must(h.T, err)
	must(h.T, db.Close())
}

// To move the stored times one way is to set the clock the other.
const shiftTimes = `UPDATE tasks SET not_before = not_before + ? WHERE not_before != 0`

func expectDueIn(h *testkit.Home, id string, want time.Duration) {
	h.T.Helper()
	due := h.Status(id)
	if due.State != task.Queued || due.NotBefore == nil || (time.Until(*due.NotBefore)-want).Abs() > testkit.Timeout {
		h.T.Errorf("task %s is %s, want it due in %v", id, due.Outcome(), want)
	}
}

func TestClockSetBackDelaysNoRetry(t *testing.T) {
	h := newHome(t)
	id := h.Ctl("submit", "--retries", "20", "-c", "test -e mended")
	testkit.Eventually(t, "the task waits for a retry", func() bool { return h.Status(id).NotBefore != nil })
	edit(h, shiftTimes, time.Hour)
	write(t, h.Work+"/mended", "")
	expectEnd(h, id, "succeeded")
}

func TestDelayIsASpanAndAtIsATime(t *testing.T) {
	t.Parallel()
	for name, shift := range map[string]time.Duration{"clock set back": time.Hour, "clock set forward": -3 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			delayed := h.Ctl("submit", "--delay", "2h", "--", "true")
			timed := h.Ctl("submit", "--at", time.Now().Add(2*time.Hour).Format(time.RFC3339), "--", "true")
			edit(h, shiftTimes, shift)
			h.Ctl("run", "--", "true")
			expectDueIn(h, delayed, 2*time.Hour)
			if shift > 0 {
				expectDueIn(h, timed, 3*time.Hour)
			} else {
				expectEnd(h, timed, "succeeded")
			}
		})
	}
}

func TestTimeLeft(t *testing.T) {
	h := newHome(t)
	h.Ctl("group", "set", "two", "--parallel", "2")
	h.Ctl("submit", "--name", "s", "--group", "two", "--each", "nap=0,999,999,999,999,999", "-c", `echo ready; sleep "$nap"`)
	h.Ctl("wait", "2", "--until", "ready")
	h.Ctl("wait", "3", "--until", "ready")
	const startEarlier = `UPDATE tasks SET started_at = started_at - ? WHERE id = ?`
	expect := func(want time.Duration) {
		t.Helper()
		summary := testkit.JSON[api.Summary](h, "summary")
		if left := summary.TimeLeft; (left == nil) != (want == 0) || left != nil && (time.Duration(*left)-want).Abs() > 5*testkit.Timeout {
			t.Errorf("want %v left, got %s", want, summary.Content)
		}
	}
	edit(h, startEarlier, time.Hour, 1)
	expect(3 * time.Hour) // two run, and three wait
	h.Ctl("submit", "--delay", "9h", "--", "true")
	expect(10 * time.Hour)
	edit(h, startEarlier, 3*time.Hour, 2)
	expect(0)
}
