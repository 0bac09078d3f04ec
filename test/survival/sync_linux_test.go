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

// expectSync waits until task 1's output is on the disk, while a stranger's older file
// is not. Anyone may have the whole disk written meanwhile, so that gets another try.
func expectSync(t *testing.T, within time.Duration, produce func(*testkit.Home)) {
	t.Parallel()
	for range 5 {
		h := testkit.NewHome(t)
		strangers := filepath.Join(h.Work, "strangers")
		write(t, strangers, "data")
		if unwritten(t, strangers) == 0 {
			t.Skip("this file system does not tell what is unwritten")
		}
		produce(h)
		for deadline := time.Now().Add(within); unwritten(t, h.Output(1)) > 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the output is not on the disk")
			}
		}
		if unwritten(t, strangers) > 0 {
			return
		}
	}
	t.Error("the output reaches the disk only together with a stranger's file")
}

func TestLongTaskIsSyncedBeforeItsResult(t *testing.T) {
	expectSync(t, 0, func(h *testkit.Home) { h.Ctl("run", "-c", "sleep 1.1; seq 2000") })
}

func TestOtherOutputIsSyncedSoon(t *testing.T) {
	t.Parallel()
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
		t.Run(name, func(t *testing.T) { expectSync(t, testkit.Timeout, produce) })
	}
}
