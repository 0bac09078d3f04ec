package survival

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/testkit"
)

// recordedTree returns what the database holds of a running task's process.
func recordedTree(h *testkit.Home, id string) *proc.Tree {
	h.T.Helper()
	var tree proc.Tree
	var text string
	testkit.Eventually(h.T, "the start is recorded", func() bool {
		text = query[string](h.T, h.Database()+"?_busy_timeout=60000", "SELECT process FROM tasks WHERE id = ?", id)
		return text != ""
	})
	must(h.T, json.Unmarshal([]byte(text), &tree))
	return &tree
}

// A reboot leaves sockets, locks and pids behind, and may take the unsynced journal.
// The stranger that has got the task's pid is played by a task of another home.
func TestStalePidAndSocket(t *testing.T) {
	t.Parallel()
	for name, age := range map[string]func(*proc.Tree){
		"same start time in another boot": func(tree *proc.Tree) { tree.Boot = "an earlier boot" },
		"another start time in this boot": func(tree *proc.Tree) { tree.Started-- },
	} {
		t.Run(name, func(t *testing.T) {
			h, other := newHome(t), testkit.NewHome(t)
			stranger := recordedTree(other, start(other, "echo ready; exec sleep 999"))
			h.Ctl("group", "set", "one", "--parallel", "1")
			id := start(h, "echo ready; exec sleep 999", "--group", "one")
			queued := h.Ctl("submit", "--group", "one", "--", "echo", "next")
			own, info := recordedTree(h, id), h.Info()
			for _, pid := range []int{info.Pid, info.KeeperPids[0], own.Pid} {
				testkit.Kill(t, pid)
			}
			journals, _ := filepath.Glob(filepath.Join(h.Keepers(), "*", "journal"))
			must(t, os.Truncate(journals[0], 10))
			own.Pid, own.Started = stranger.Pid, stranger.Started
			age(own)
			stale, err := json.Marshal(own)
			must(t, err)
			query[int](t, h.Database(), "UPDATE tasks SET process = ?, pid = ? WHERE id = ? RETURNING id", string(stale), own.Pid, id)
			if !exists(h.Socket()) {
				t.Fatal("there is no stale socket")
			}

			expectEnd(h, id, "lost")
			expectOutput(h, id, "ready\n")
			expectEnd(h, queued, "succeeded")
			h.Ctl("kill", id)
			if !testkit.Alive(stranger.Pid) {
				t.Error("the stranger was killed")
			}
		})
	}
}

// Output is not synced, so a power loss can take its end from a task whose result is stored.
func TestOutputCutShortIsMarked(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "--", "seq", "100")
	h.Ctl("shutdown")
	must(t, os.Truncate(h.Output(1), int64(len(seq(1, 50)))))
	expectText(t, h.Ctl("output", "1"), "[Truncated. Partial output, 151 bytes dropped", seq(1, 50))
}
