package survival

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

const diskSize = 8 << 20

// disk is a home on a small tmpfs. The working folder is not on it.
type disk struct {
	*testkit.Home
	ballast string
}

// onSmallDisk runs the test again in a mount namespace of its own, which takes the
// mount with it however the test ends.
func onSmallDisk(t *testing.T, test func(disk)) {
	t.Parallel()
	if os.Getenv(builtVariable) != "" {
		work := t.TempDir()
		dir := filepath.Join(work, "home")
		must(t, os.Mkdir(dir, 0o700))
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("mode=700,size=", diskSize)); err != nil {
			unavailable(t, "cannot mount a tmpfs:", err)
		}
		t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
		d := disk{testkit.HomeIn(t, work), filepath.Join(dir, "ballast")}
		t.Cleanup(d.free)
		test(d)
		return
	}
	again := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), builtVariable+"="+testkit.Bin)
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	switch output, err := again.CombinedOutput(); {
	case again.ProcessState == nil || strings.Contains(string(output), "--- SKIP"):
		unavailable(t, "no mount namespace for this user:", err, string(output))
	case err != nil || !strings.Contains(string(output), "--- PASS"):
		t.Fatalf("%v\n%s", err, output)
	}
}

// fill leaves so many bytes free. It first lets the daemon empty its WAL, which
// would otherwise give room back. A daemon does that only after its start and after
// it has erased an environment, so one of these must follow the test's last commit.
func (d disk) fill(room int64) {
	d.T.Helper()
	testkit.Eventually(d.T, "the WAL is empty", func() bool { return sizeOf(d.Database()+"-wal") == 0 })
	d.fillNow(room)
}

func (d disk) fillNow(room int64) {
	d.T.Helper()
	if err := os.WriteFile(d.ballast, make([]byte, diskSize+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.T.Fatalf("the disk did not fill: %v", err)
	}
	must(d.T, os.Truncate(d.ballast, sizeOf(d.ballast)-room))
}

func (d disk) free() { os.Remove(d.ballast) }

func TestDiskFillsDuringATask(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		flood, goOn := gate(h, "flood"), gate(h, "go-on")
		id := start(h, "echo ready; cat flood; seq 200000; touch printed; cat go-on; echo after; exit 3")
		daemon := h.Info().Pid
		d.fill(0)
		flood()
		awaitFile(h, "printed")

		printed := int64(len("ready\n" + seq(1, 200000)))
		testkit.Eventually(t, "every byte is counted", func() bool { return h.Status(id).OutputBytes == printed })
		dropped := h.Status(id).DroppedBytes
		if stored := sizeOf(h.Output(1)); dropped == 0 || dropped != printed-stored {
			t.Errorf("%d bytes dropped, with %d of %d stored", dropped, stored, printed)
		}
		expectText(t, h.Ctl("output", id), fmt.Sprintf("[Truncated. Partial output, %d bytes dropped", dropped), "ready\n1\n2\n")
		expectText(t, h.Ctl("status", id), "running", "were dropped")
		expectText(t, h.Ctl("list"), "running")
		expectText(t, h.Ctl("search", id, "ready"), "ready")
		expectRefusal(t, h.Try("submit", "--", "touch", "refused"), "the disk is full", "nothing was stored")
		expectCheck(h, "space", "failed", "taskctl clean")

		d.free()
		goOn()
		if ended := expectEnd(h, id, "failed (exit code 3)"); ended.DroppedBytes != dropped {
			t.Errorf("%d bytes dropped in the end, want %d", ended.DroppedBytes, dropped)
		}
		expectText(t, read(t, h.Output(1)), fmt.Sprintf("[taskd: %d bytes and ", dropped), "]\nafter\n")
		if next := h.Ctl("submit", "--", "true"); next != "2" || h.Info().Pid != daemon || exists(filepath.Join(h.Work, "refused")) {
			t.Errorf("the next task is %s; or the daemon restarted, or the refused task ran", next)
		}
	})
}

func TestResultsWaitForRoom(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		finish := gate(h, "finish")
		ends := start(h, "echo ready; cat finish")
		next := h.Ctl("submit", "--after", ends, "-c", "echo once >>runs")
		killed := start(h, "echo ready; sleep 999", "--env", "ERASED=1") // for fill: next keeps the usual environment
		victim, daemon := *h.Status(killed).Pid, h.Info().Pid
		d.fill(0)
		finish()
		testkit.Eventually(t, "status says why there is no result", func() bool {
			return strings.Contains(h.Ctl("status", ends), "the disk is full")
		})
		h.Ctl("kill", killed)
		if testkit.Alive(victim) || exists(filepath.Join(h.Work, "runs")) {
			t.Error("the kill did not work, or a task started whose claim could not be stored")
		}

		// No call follows the freeing, so the daemon has to notice by itself.
		d.free()
		awaitFile(h, "runs")
		expectEnd(h, ends, "succeeded")
		expectEnd(h, killed, "killed (signal SIGTERM)")
		expectEnd(h, next, "succeeded")
		if info := h.Info(); info.Pid != daemon || info.Trouble != nil || read(t, filepath.Join(h.Work, "runs")) != "once\n" {
			t.Errorf("after the disk was freed: %+v", info)
		}
	})
}

func TestDaemonStartsOnAFullDisk(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*testkit.Home){
		"killed":  (*testkit.Home).KillDaemon,
		"stopped": func(h *testkit.Home) { h.Ctl("shutdown") },
	} {
		t.Run(name, func(t *testing.T) {
			onSmallDisk(t, func(d disk) {
				h := d.Home
				finish := gate(h, "finish")
				id := start(h, "echo ready; cat finish; exit 9")
				pid := *h.Status(id).Pid
				stop(h)
				d.fillNow(0)
				finish()
				awaitDeath(t, pid)
				expectOutput(h, id, "ready\n")
				d.free()
				expectEnd(h, id, "failed (exit code 9)")
			})
		})
	}
}

// Each round leaves more room, so the disk fills at a later write of the commit.
func TestDiskFillsDuringACommit(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		const size = 100
		h := d.Home
		h.Ctl("group", "set", "held", "--parallel", "4")
		h.Ctl("group", "pause", "held")
		write(t, filepath.Join(h.Work, "batch"), strings.Repeat("echo ran >>runs # "+strings.Repeat("x", 500)+"\n", size))
		h.KillDaemon()
		h.Info() // a new start, for fill
		d.fill(0)
		refusals := 0
		for room := int64(0); ; room += 8 << 10 {
			d.fillNow(room)
			result := h.Try("submit", "--group", "held", "--batch", "batch")
			if result.Code == 0 {
				break
			}
			refusals++
			expectRefusal(t, result, "the disk is full")
			if refusals%4 == 0 {
				h.KillDaemon() // the next one finds half a commit in the WAL
			}
			if total := testkit.JSON[api.Page](h, "list").Total; total != 0 || t.Failed() {
				t.Fatalf("a refused batch left %d tasks, with %d bytes free", total, room)
			}
		}
		if refusals < 4 {
			t.Errorf("only %d commits were cut short", refusals)
		}
		// The batch is in the WAL, and the database has no room to take it.
		h.KillDaemon()
		d.fillNow(0)
		if total := testkit.JSON[api.Page](h, "list").Total; total != size {
			t.Fatalf("%d tasks of the accepted batch are left", total)
		}
		d.free()
		h.Ctl("group", "resume", "held")
		h.Ctl("wait", "--all")
		if runs := read(t, filepath.Join(h.Work, "runs")); runs != strings.Repeat("ran\n", size) || h.Info().Tasks[task.Succeeded] != size {
			t.Errorf("%d runs of %d tasks", strings.Count(runs, "\n"), size)
		}
		expectCheck(h, "database", "ok", "")
	})
}

// The refusal of a submit recommends clean, so that must work where nothing else can be stored.
func TestCleanFreesADiskThatOutputFilled(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		h.Ctl("run", "--", "seq", "300000")
		d.fill(0)
		expectRefusal(t, h.Try("submit", "--", "true"), "taskctl clean")
		h.Ctl("clean")
		if got := h.Ctl("run", "--", "echo", "room"); got != "room" {
			t.Errorf("the next task printed %q", got)
		}
		testkit.Eventually(t, "the reserve is back", func() bool { return sizeOf(filepath.Join(h.Dir, "reserve")) == 256<<10 })
	})
}

func TestOneTaskFillsTheDisk(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		flood := gate(h, "flood")
		id := start(h, "echo ready; cat flood; seq 3000000; exit 4")
		d.fill(1 << 20)
		flood()
		// Its own output now keeps its result out of the database.
		testkit.Eventually(t, "status says why there is no result", func() bool {
			return strings.Contains(h.Ctl("status", id), "the disk is full")
		})
		h.Ctl("rm", "--force", id)
		if got := h.Ctl("run", "--", "echo", "room"); got != "room" {
			t.Errorf("the next task printed %q", got)
		}
	})
}

func TestKeepIsRefusedOnAFullDisk(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		h.Info()
		write(t, filepath.Join(h.Work, "log"), seq(1, 200000))
		d.fill(256 << 10)
		expectRefusal(t, h.Try("condense", "--keep", "log"), "the disk is full")
		uploads, _ := os.ReadDir(h.Imports())
		if len(uploads) > 0 || outputsSize(h) > 0 {
			t.Errorf("the refused input is still stored: %v", uploads)
		}
	})
}

func TestFirstStartOnAFullDisk(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		h := d.Home
		room := int64(0)
		for ; !t.Failed(); room += 16 << 10 {
			d.fillNow(room)
			result := h.Try("list")
			if result.Code == 0 {
				break
			}
			expectRefusal(t, result, "the disk is full")
		}
		if room == 0 {
			t.Error("a database was made without room")
		}
		d.free()
		if got := h.Ctl("run", "--", "echo", "room"); got != "room" {
			t.Errorf("the next task printed %q", got)
		}
	})
}
