package survival

import (
	"testing"

	"taskd/internal/api"
	"taskd/internal/testkit"
)

// No output file gives room back here, and removing a record takes room first.
func TestCleanOnAFullDiskWithoutOutput(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		h.Ctl("submit", "--name", "silent", "--each", "n=1..40", "--", "true")
		h.Ctl("wait", "silent")
		h.Ctl("submit", "--name", "never", "--each", "n=1..3000", "--delay", "1h", "--", "true")
		h.Ctl("kill", "never")
		d.fill(0)
		expectRefusal(t, h.Try("submit", "--", "true"), "the disk is full")
		expectText(t, h.Ctl("clean"), "removed 3040 tasks")
		if left := testkit.JSON[api.Page](h, "list").Total; left != 0 {
			t.Errorf("%d tasks are left", left)
		}
	})
}
