package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOutputWithoutAnInodeIsCalledDropped(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		start(h, "echo ready; sleep 999") // keeps the keeper
		must(t, syscall.Mount("tmpfs", h.Dir, "tmpfs", syscall.MS_REMOUNT, "nr_inodes=64"))
		for n := 0; os.WriteFile(filepath.Join(h.Dir, fmt.Sprint("filler", n)), nil, 0o600) == nil; {
			n++
		}
		ran := h.Try("run", "--", "echo", "twelve bytes")
		expectText(t, ran.Stdout, "13 bytes", "dropped")
		status := h.Ctl("status", "2")
		for _, said := range []string{ran.Stderr, status} {
			expectText(t, said, "no inodes left", "taskctl clean")
		}
		if ran.Code != 0 || strings.Contains(ran.Stdout+status, "removed") {
			t.Errorf("%+v\n%s", ran, status)
		}

		goOn := gate(h, "go-on")
		id := h.Ctl("submit", "-c", "cat go-on; echo later")
		h.Status(id)
		must(t, os.Remove(filepath.Join(h.Dir, "filler0")))
		goOn()
		expectEnd(h, id, "succeeded")
		expectOutput(h, id, "later\n")
		must(t, syscall.Mount("tmpfs", h.Dir, "tmpfs", syscall.MS_REMOUNT, "nr_inodes=1000"))
	})
}
