package survival

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

func TestLogIsStructuredAndBounded(t *testing.T) {
	h := newHome(t)
	must(t, h.Prepare())
	for range 3 {
		h.Ctl("shutdown")
		write(t, h.Log(), strings.Repeat("x", 4<<20))
		h.Info()
	}
	testkit.Eventually(t, "one old log is left", func() bool {
		old, _ := filepath.Glob(filepath.Join(h.Dir, "taskd-*.log"))
		return len(old) == 1
	})
	id := start(h, "echo ready; sleep 999")
	testkit.Kill(t, h.Keeper())
	expectEnd(h, id, "lost")
	h.Ctl("shutdown")
	for line := range strings.Lines(read(t, h.Log())) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %.100q", line)
		}
	}
	expectText(t, read(t, h.Log()), `"msg":"task lost","task":1`)
}
