package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// expectHeadAndTail checks that the file is what was printed, but for one counted gap.
func expectHeadAndTail(t *testing.T, record task.Task, printed string) {
	t.Helper()
	head, rest, _ := strings.Cut(read(t, record.OutputPath), "\n[taskd: ")
	marker, tail, _ := strings.Cut(rest, "]\n")
	if head == "" || tail == "" || !strings.HasPrefix(printed, head) || !strings.HasSuffix(printed, tail) {
		t.Fatalf("task %d keeps %d and %d bytes that are not its head and tail", record.ID, len(head), len(tail))
	}
	gap := printed[len(head) : len(printed)-len(tail)]
	want := fmt.Sprintf("%d bytes and %d lines dropped at offset %d", len(gap), strings.Count(gap, "\n"), len(head))
	if marker != want || record.DroppedBytes != int64(len(gap)) || record.OutputBytes != int64(len(printed)) {
		t.Errorf("want %s of %d; the file says %s, and the task %d of %d", want, len(printed), marker, record.DroppedBytes, record.OutputBytes)
	}
}

func outputsSize(h *testkit.Home) (total int64) {
	files, _ := filepath.Glob(filepath.Join(h.Outputs(), "*.output"))
	for _, file := range files {
		total += sizeOf(file)
	}
	return total
}

func awaitRemoval(h *testkit.Home, id string) {
	h.T.Helper()
	testkit.Eventually(h.T, "the output of task "+id+" is removed", func() bool { return h.Status(id).OutputRemoved })
	if record := h.Status(id); exists(record.OutputPath) {
		h.T.Errorf("%s is still there", record.OutputPath)
	}
}

func TestTaskQuotaKeepsHeadAndTail(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntask_quota = \"256KiB\"\n")
	view := h.Ctl("run", "--", "seq", "1000000")
	record := h.Status("1")
	expectHeadAndTail(t, record, seq(1, 1000000))
	expectText(t, view, fmt.Sprintf("[Truncated. Partial output, %d bytes dropped", record.DroppedBytes), "\n999999\n1000000")
	expectText(t, h.Ctl("output", "1", "--lines", "999998:999999"), "999998\n999999")
	if size := sizeOf(record.OutputPath); size > 256<<10 {
		t.Errorf("the file has %d bytes", size)
	}
}

func TestYesStaysWithinItsQuota(t *testing.T) {
	testkit.Slow(t)
	const quota = 1 << 20
	h := newHome(t)
	h.WriteConfig("[storage]\ntask_quota = \"1MiB\"\n")
	id := start(h, "trap 'echo newest; exit' TERM; echo ready; yes & wait")
	within := func() {
		if size := sizeOf(h.Output(1)); size > quota {
			t.Fatalf("the file has %d bytes", size)
		}
	}
	testkit.Eventually(t, "it has printed 20 quotas", func() bool { within(); return h.Status(id).OutputBytes > 20*quota })
	h.KillDaemon()
	sizes := map[int64]bool{}
	testkit.Eventually(t, "it prints on without a daemon", func() bool {
		within()
		sizes[sizeOf(h.Output(1))] = true
		return len(sizes) > 5
	})
	h.Ctl("kill", id)
	within()
	stored := read(t, h.Output(1))
	if !strings.HasPrefix(stored, "ready\ny\n") || !strings.Contains(stored[len(stored)/2:], "newest\n") {
		t.Errorf("head %q, tail %q", stored[:20], stored[len(stored)-20:])
	}
}

func TestTotalQuotaRemovesTheOldestFirst(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntotal_quota = \"2MiB\"\n")
	printed := seq(1, 100000) // three fit
	running := start(h, "echo ready; sleep 999")
	for range 5 {
		h.Ctl("run", "--", "seq", "100000")
	}
	awaitRemoval(h, "2")
	awaitRemoval(h, "3")
	for _, id := range []string{"4", "5", "6"} {
		expectOutput(h, id, printed)
	}
	expectOutput(h, running, "ready\n")
	expectEnd(h, "2", "succeeded")
}

func TestTotalQuotaThenShrinksTheLargestRunning(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntotal_quota = \"2MiB\"\n")
	h.Ctl("run", "--", "seq", "1000")
	small := start(h, "seq 10000; echo ready; sleep 999")
	large := []string{start(h, "seq 1000000; echo ready; sleep 999"), start(h, "seq 1000000; echo ready; sleep 999")}
	awaitRemoval(h, "1")
	testkit.Eventually(t, "all output fits the quota", func() bool { return outputsSize(h) <= 2<<20 })
	expectOutput(h, small, seq(1, 10000)+"ready\n")
	for _, id := range large {
		expectHeadAndTail(t, h.Status(id), seq(1, 1000000)+"ready\n")
	}
}

func TestTotalQuotaCountsKeptInput(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntotal_quota = \"1MiB\"\n")
	write(t, filepath.Join(h.Work, "log"), seq(1, 100000))
	h.Ctl("condense", "--keep", "log")
	h.Ctl("condense", "--keep", "log")
	awaitRemoval(h, "1")
	expectOutput(h, "2", seq(1, 100000))
}

func TestTotalQuotaBoundsTasksThatEndWithoutADaemon(t *testing.T) {
	const quota = 1 << 20
	h := newHome(t)
	h.WriteConfig("[storage]\ntotal_quota = \"1MiB\"\n")
	var gates []func()
	for i := range 4 {
		gates = append(gates, gate(h, fmt.Sprint("gate", i)))
		start(h, fmt.Sprintf("echo ready; cat gate%d; seq 1000000", i))
	}
	info := h.Info()
	testkit.Kill(t, info.Pid)
	for _, open := range gates {
		open()
	}
	awaitDeath(t, info.KeeperPids...)
	if size := outputsSize(h); size > quota+4*2<<10 { // each keeps a little, however tight the quota
		t.Errorf("the outputs have %d bytes", size)
	}
	expectEnd(h, "4", "succeeded")
}

func TestRetentionRemovesOutputAndKeepsTheRecord(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\nretention = \"300ms\"\n")
	running := start(h, "echo ready; sleep 999")
	old := h.Ctl("submit", "-c", "echo twelve bytes; exit 3")
	expectEnd(h, old, "failed (exit code 3)")
	testkit.Eventually(t, "it goes without a call", func() bool { return !exists(h.Output(2)) })
	awaitRemoval(h, old)
	for _, view := range []string{"tail", "head", "auto", "build"} {
		expectText(t, h.Ctl("output", old, "--view", view), "13 bytes were removed")
	}
	expectText(t, h.Ctl("output", old, "--lines", "1:1"), "removed")
	expectText(t, h.Try("search", old, "twelve").Stdout, "removed")
	expectText(t, h.Try("output", old, "--raw").Stderr, "13")
	expectText(t, h.Ctl("status", old), "exit code 3", "removed")
	expectOutput(h, running, "ready\n")
}

func TestAWrappedCommandsRecordGoesWithItsOutput(t *testing.T) {
	h := newHome(t)
	h.Info()
	for _, wrapped := range []bool{true, false} {
		_, err := h.Client().Import(t.Context(), api.Origin{Command: "psql", Wrapped: wrapped}, strings.NewReader("rows\n"))
		must(t, err)
	}
	h.WriteConfig("[storage]\nretention = \"1ms\"\n")
	awaitRemoval(h, "2")
	expectText(t, h.Try("status", "1").Stderr, "no task 1")
}

func TestStrangersFilesAreLeftAlone(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "--", "seq", "1000")
	h.Ctl("run", "--", "seq", "1000")
	h.Try("run", "--", "false")
	h.Try("run", "--after", "3", "--", "true") // skipped, so 4.output is not its file
	strangers := []string{"output/notes.txt", "output/1.output.bak", "output/01.output", "output/4.output", "output/999.output", "keepers/notes.txt", "notes.txt"}
	for _, name := range strangers {
		write(t, filepath.Join(h.Dir, name), seq(1, 1000))
	}
	h.Ctl("rm", "1")
	h.WriteConfig("[storage]\nretention = \"1ms\"\ntotal_quota = \"1KiB\"\n")
	awaitRemoval(h, "2")
	h.KillDaemon()
	if removed := testkit.JSON[api.Removed](h, "clean").IDs; !slices.Equal(removed, []int64{2, 3, 4}) {
		t.Errorf("clean removed %v", removed)
	}
	for _, name := range strangers {
		if read(t, filepath.Join(h.Dir, name)) != seq(1, 1000) {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestIDsGoOnAfterCleanAndARestart(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "--", "echo", "one")
	h.Ctl("clean", "--dry-run")
	expectOutput(h, "1", "one\n")
	h.Ctl("clean", "--older-than", "1ns", "--state", "succeeded")
	h.KillDaemon()
	if files, _ := os.ReadDir(h.Outputs()); len(files) > 0 {
		t.Errorf("clean left %v", files)
	}
	if id := h.Ctl("submit", "--", "true"); id != "2" {
		t.Errorf("the next id is %s", id)
	}
}

func TestLostTaskKeepsItsGapCounted(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntask_quota = \"256KiB\"\n")
	id := start(h, "seq 500000; echo ready; sleep 999")
	testkit.Kill(t, h.Keeper())
	expectHeadAndTail(t, expectEnd(h, id, "lost"), seq(1, 500000)+"ready\n")
}

func TestFollowAccountsForEveryByteUnderAQuota(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\ntask_quota = \"256KiB\"\n")
	flood := gate(h, "flood")
	follow := call(h, "output", "--follow", start(h, "echo ready; cat flood; seq 1000000"))
	testkit.Eventually(t, "follow has begun", func() bool { return follow.printed() != "" })
	h.KillDaemon()
	flood()
	got := follow.result()
	accounted := len(got.Stdout)
	for note := range strings.Lines(got.Stderr) {
		var missing int
		_, err := fmt.Sscanf(note, "taskctl: %d bytes are missing", &missing)
		must(t, err)
		accounted += missing
	}
	code := 0 // if it has kept up with the task
	if accounted > len(got.Stdout) {
		code = task.ExitOwnFailure
	}
	if want := len("ready\n" + seq(1, 1000000)); got.Code != code || accounted != want || !strings.HasSuffix(got.Stdout, "\n1000000\n") {
		t.Errorf("follow exited %d, and accounts for %d of %d bytes: %s", got.Code, accounted, want, got.Stderr)
	}
}

func TestTotalQuotaHoldsForSeveralKeepersWithoutADaemon(t *testing.T) {
	t.Parallel()
	t.Run("they have written", func(t *testing.T) { fillSeveralKeepers(t, "echo ready") })
	t.Run("they were silent", func(t *testing.T) { fillSeveralKeepers(t, ":") })
}

// fillSeveralKeepers has each task run first under a daemon, and write the rest without one.
func fillSeveralKeepers(t *testing.T, first string) {
	const quota, keepers = 1 << 20, 3
	i := newInstallation(t)
	h := i.Home
	h.WriteConfig("[storage]\ntotal_quota = \"1MiB\"\n")
	h.Ctl("run", "--", "echo", "finished") // with output to remove, a keeper gets more than the free space
	var gates []func()
	for n := range keepers {
		install(t, testkit.Bin, i.dir) // a new file is a new build, which gets a keeper of its own
		i.restart()
		gates = append(gates, gate(h, fmt.Sprint("gate", n)))
		h.Ctl("submit", "-c", fmt.Sprintf("%s; echo >began%d; cat gate%[2]d; seq 140000", first, n)) // just under the quota
		awaitFile(h, fmt.Sprint("began", n))
	}
	pids := h.Info().KeeperPids
	if len(pids) != keepers {
		t.Fatalf("the keepers are %v", pids)
	}
	h.Ctl("shutdown")
	for _, open := range gates {
		open()
	}
	awaitDeath(t, pids...)
	if size := outputsSize(h); size > quota+keepers*2<<10 {
		t.Errorf("the outputs have %d bytes", size)
	}
}
