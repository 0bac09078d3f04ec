package survival

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"taskd/internal/testkit"
)

// unwritten counts the pages of a file that a power cut would take. scripts/power-cut makes a real one.
func unwritten(t *testing.T, path string) uint64 {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	var pages unix.Cachestat_t
	if err := unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &pages, 0); err != nil {
		t.Skip("it needs cachestat, of Linux 6.5: ", err)
	}
	return pages.Dirty + pages.Writeback
}

func homeOnDisk(t *testing.T) *testkit.Home {
	h := newHome(t)
	probe := filepath.Join(h.Work, "probe")
	write(t, probe, "data")
	if unwritten(t, probe) == 0 {
		t.Skip("this file system does not tell what is unwritten")
	}
	return h
}

func TestLongTaskIsSyncedBeforeItsResult(t *testing.T) {
	h := homeOnDisk(t)
	h.Ctl("run", "-c", "sleep 1.1; seq 2000")
	if pages := unwritten(t, h.Output(1)); pages > 0 {
		t.Errorf("%d pages are not on the disk", pages)
	}
}

func TestOtherOutputIsSyncedSoon(t *testing.T) {
	for name, produce := range map[string]func(*testkit.Home){
		"of a short task": func(h *testkit.Home) { h.Ctl("run", "--", "seq", "2000") },
		"before a shutdown": func(h *testkit.Home) {
			h.Ctl("run", "--", "seq", "2000")
			h.Ctl("shutdown")
		},
		"imported": func(h *testkit.Home) {
			condense := h.Command("taskctl", "condense", "--keep")
			condense.Stdin = strings.NewReader(seq(1, 2000))
			must(h.T, condense.Run())
		},
		"after the task's end": func(h *testkit.Home) {
			goOn, _ := leaveServer(h, "sleep 1; seq 2000")
			goOn()
			awaitOutput(h, "1", "2000")
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := homeOnDisk(t)
			produce(h)
			const beforeTheKernel = 20 * time.Second // which writes a file by itself after 30 s
			for deadline := time.Now().Add(beforeTheKernel); unwritten(t, h.Output(1)) > 0; time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the output is not on the disk")
				}
			}
		})
	}
}
