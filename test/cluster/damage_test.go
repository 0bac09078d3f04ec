package cluster_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// flipByte changes one byte of the store, where it first has the text.
func (s *site) flipByte(text string) {
	for _, path := range must(filepath.Glob(filepath.Join(s.store(), "*/streams/*/msgs/*.blk"))) {
		content := must(os.ReadFile(path))
		if i := bytes.Index(content, []byte(text)); i >= 0 {
			content[i] ^= 1
			check(s.t, os.WriteFile(path, content, 0o600))
			return
		}
	}
	s.t.Fatalf("the store does not have %q", text)
}

// offered submits a sweep whose tasks note their runs, and returns once the hub has all of it.
func (s *site) offered(owner *machine, count string) {
	owner.Ctl("submit", "--on", "gpu", "--name", "sweep", "--each", "n=1.."+count, "-c", "echo $n >>runs")
	testkit.Eventually(s.t, "the hub has the offers", func() bool { return holds(s.store(), `"id":`+count+`,`) })
}

func TestADamagedStoreRunsNothingTwice(t *testing.T) {
	s, laptop, box := trio(t)
	other := s.worker("other", "gpu")
	box.cutOff()
	other.cutOff()
	s.offered(laptop, "10")
	laptop.Ctl("shutdown")
	box.Ctl(words("group set gpu --parallel 10")...)
	box.link.heal()
	testkit.Eventually(t, "all have run", func() bool { return len(words(box.read("runs"))) == 10 })
	s.Kill()
	box.cutOff()
	s.flipByte(".claim.")
	s.Start()
	contains(t, s.Log(), "a new epoch begins")
	other.link.heal()
	laptop.Info()
	equal(t, "a new task", laptop.Ctl(words("run --on gpu echo new")...), "new")
	equal(t, "runs on the other worker", other.read("runs"), "")
	box.link.heal()
	laptop.Ctl("wait", "sweep")
}

func TestADamagedStoreLeavesNoTaskWaiting(t *testing.T) {
	s, laptop, box := trio(t)
	box.cutOff()
	s.offered(laptop, "40")
	s.Stop()
	s.flipByte(`"id":16,`)
	s.Start()
	contains(t, s.Log(), "a new epoch begins")
	box.link.heal()
	testkit.Eventually(t, "each has run or is lost", func() bool { return laptop.unfinished() == 0 })
	for _, ended := range laptop.tasks() {
		ran := slices.Contains(words(box.read("runs")), string(ended.Params[0].Value))
		equal(t, "task "+string(task.RefTo(ended.ID))+" is "+ended.Outcome(), ended.State, map[bool]task.State{true: task.Succeeded, false: task.Lost}[ran])
	}
	laptop.Ctl("kill", "sweep")
}

func TestARestoredHubRunsNothingTwiceThoughNobodyCanTellIt(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for name, part := range map[string]string{"store": "hub/jetstream", "folder": "hub"} {
		t.Run(name, func(t *testing.T) {
			s, laptop, box := trio(t)
			other := s.worker("other", "gpu")
			box.cutOff()
			other.cutOff()
			s.offered(laptop, "1")
			laptop.Ctl("shutdown")
			restore := s.backUp(part)
			box.link.heal()
			testkit.Eventually(t, "it has run", func() bool { return box.read("runs") != "" })
			box.cutOff()
			restore()
			other.link.heal()
			equal(t, "a new task", laptop.Ctl(words("run --on gpu echo new")...), "new")
			equal(t, "runs on the other worker", other.read("runs"), "")
			box.link.heal()
			laptop.Ctl("wait", "sweep")
		})
	}
}

// backUp copies a part of the hub's home while the hub is down. Both restart it.
func (s *site) backUp(part string) (restore func()) {
	s.Kill()
	backup, original := s.t.TempDir(), filepath.Join(s.Dir, part)
	_ = os.Remove(filepath.Join(s.Dir, "hub/hub.sock")) // which cannot be copied
	check(s.t, os.CopyFS(backup, os.DirFS(original)))
	s.Start()
	return func() {
		s.Kill()
		check(s.t, os.RemoveAll(original))
		check(s.t, os.CopyFS(original, os.DirFS(backup)))
		s.Start()
	}
}

func TestARestoredOwnerOffersNothingTwice(t *testing.T) {
	_, laptop, box := trio(t)
	laptop.cutOff()
	submit := func(flags ...string) string {
		return laptop.Ctl(append([]string{"submit", "--on", "gpu", "-c", "echo >>runs"}, flags...)...)
	}
	ran, removed, held := submit(), submit(), submit()
	laptop.Ctl("pause", held)
	restore := laptop.Backup()
	laptop.link.heal()
	laptop.Ctl("wait", ran, removed)
	laptop.Ctl("rm", removed)
	laptop.Ctl("shutdown")
	restore()
	for _, id := range []string{ran, removed} {
		contains(t, laptop.outcome(id), "lost (it ran after the backup")
	}
	equal(t, "runs", box.read("runs"), "\n\n")
	laptop.Ctl("resume", held)
	equal(t, "one that was never offered", laptop.outcome(held), "succeeded (exit code 0)")
}
