package survival

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/storage/output"
	"taskd/internal/testkit"
)

// A read that races with a compaction gets a hard link to the output. One that is
// left behind would keep a whole quota of disk that nothing counts.
func TestAbandonedReadLeavesNoLink(t *testing.T) {
	t.Parallel()
	for name, killDaemon := range map[string]bool{"the caller leaves": false, "the daemon dies": true} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			id := start(h, "echo ready; sleep 999")
			info := h.Info()
			folders, _ := filepath.Glob(filepath.Join(h.Keepers(), "*"))
			changed := func() time.Time {
				info, err := os.Stat(folders[0])
				must(t, err)
				return info.ModTime()
			}

			// The daemon finds no file and asks the keeper, which is held until the file is back.
			aside := filepath.Join(h.Work, "aside")
			must(t, os.Rename(h.Output(1), aside))
			must(t, os.Chtimes(folders[0], time.Time{}, time.Unix(1, 0)))
			resume := testkit.Suspend(t, info.KeeperPids[0])
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := h.Client().Output(ctx, "1", api.OutputQuery{})
			h.Info() // by its answer, the daemon has seen the caller leave
			if killDaemon {
				testkit.Kill(t, info.Pid)
			}
			must(t, os.Rename(aside, h.Output(1)))
			resume()
			if err == nil {
				t.Fatal("the read was not held up")
			}

			testkit.Eventually(t, "the keeper makes a link", func() bool { return changed().Unix() != 1 })
			testkit.Eventually(t, "the link is removed", func() bool {
				links, _ := filepath.Glob(filepath.Join(folders[0], "*"+output.LinkSuffix))
				return links == nil
			})
			expectOutput(h, id, "ready\n")
		})
	}
}
