package cluster_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// inProject has taskctl run in the machine's project.
func inProject(verb string, args ...string) []string {
	return append([]string{verb, "--cwd", "project"}, args...)
}

func (s *site) awaitOffer(id string) {
	testkit.Eventually(s.t, "the hub has the offer", func() bool { return holds(s.store(), `"id":`+id+`,`) })
}

func noise(bytes int) string {
	data := make([]byte, bytes)
	_, _ = rand.Read(data) // it never fails
	return string(data)
}

func TestThisRepositoryFailsOnAWorkerThatHasNeverSeenIt(t *testing.T) {
	testkit.Slow(t)
	_, laptop, _ := trio(t)
	p := testkit.NewProject(laptop.Home)
	p.Sh(`(cd "$from" && tar cf - go.mod go.sum cmd internal migrations) | tar xf - && git add . && git commit -qm all`, "from="+must(filepath.Abs("../..")))
	p.Write("internal/version/uncommitted_test.go", "package version\n\nimport \"testing\"\n\nfunc TestUncommitted(t *testing.T) { t.Error(\"it has travelled\") }\n")
	args := inProject("run", "--on", "gpu", "--view", "brief", "--env", "GOPROXY=off")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		args = append(args, "--env", name+"="+strings.TrimSpace(string(must(exec.CommandContext(t.Context(), "go", "env", name).Output()))))
	}
	result := laptop.Try(append(args, "--", "go", "test", "-vet=off", "./internal/version")...)
	equal(t, "exit code", result.Code, 1)
	contains(t, result.Stdout, "TestUncommitted", "it has travelled")
	contains(t, result.Stderr, "1 untracked file: internal/version/uncommitted_test.go")
}

func TestASweepGoesOnWhileItsOwnerSleepsAndItsResultsComeHome(t *testing.T) {
	s := newSite(t)
	laptop := s.submitter("laptop")
	box, other := s.worker("box", "gpu"), s.worker("other", "cpu")
	p := testkit.NewProject(laptop.Home)
	box.cutOff()
	laptop.Ctl(inProject("submit", "--on", "gpu", "--name", "lr", "--each", "n=1..5", "--return", "out/{n}/**", "-c",
		`mkdir -p out/$n; cat main.txt >out/$n/result; echo $n >unreturned; test $n != 5`)...)
	gather := laptop.Ctl(inProject("submit", "--on", "cpu", "--after-any", "lr", "--return", "sum", "-c", `cat out/*/result | xargs >sum`)...)
	p.Write("main.txt", "two\n")
	s.awaitOffer("5")
	laptop.Ctl("shutdown")
	s.Kill()
	s.Start()
	box.link.heal()
	testkit.Eventually(t, "the worker has run them all", func() bool { return len(box.tasks("--state", "succeeded", "--state", "failed")) == 5 })
	equal(t, "the dependant", laptop.outcome(gather), "succeeded (exit code 0)")
	equal(t, "results", p.Sh(`cat sum; ls out | xargs; test ! -e unreturned`), "one one one one one\n1 2 3 4 5")
	contains(t, laptop.Try(inProject("run", "--on", "gpu", "--return", "main.txt", "-c", "echo task >main.txt; echo user >"+p.Top+"/main.txt")...).Stderr, "main.txt.task-7")
	equal(t, "an edit", p.Sh("cat main.txt main.txt.task-7"), "user\ntask")
	contains(t, laptop.Ctl("files", "3", "unreturned", "--to", "copy"), "unreturned")
	equal(t, "fetched", laptop.read("copy/unreturned"), "3\n")
	equal(t, "on the other pool", len(other.tasks()), 1)
	box.cutOff()
	laptop.awaitOnline(box, false)
	laptop.refused(words("files 3"), "machine box, which cannot be reached")
}

func TestOnlyWhatIsMissingTravelsAlsoAfterACut(t *testing.T) {
	testkit.Slow(t)
	const size = 4 << 20
	s, laptop, box := trio(t)
	p := testkit.NewProject(laptop.Home)
	p.Write("data", noise(size))
	received := func(m *machine) int { _, bytes := m.link.counts(); return bytes }
	box.link.slow(8 << 20)
	id := laptop.Ctl(inProject("submit", "--on", "gpu", "--return", "copy", "-c", "cat data data >copy")...)
	contains(t, *laptop.awaitReason(id, task.FilesOnTheWay).Reason, "its snapshot")
	testkit.Eventually(t, "half has come", func() bool { return received(box) > size/2 })
	box.cutOff()
	box.link.slow(0)
	laptop.link.slow(16 << 20)
	box.link.heal()
	testkit.Eventually(t, "half has come back", func() bool { return received(laptop) > size })
	laptop.killDaemon()
	laptop.link.slow(0)
	equal(t, "outcome", laptop.outcome(id), "succeeded (exit code 0)")
	p.Sh(`cat data data | cmp - copy; rm copy`)
	if there, back := received(box), received(laptop); there > size*7/5 || back > 2*size*7/5 {
		t.Errorf("%d bytes went there and %d came back, so a transfer began anew", there, back)
	}
	before := received(box)
	p.Write("main.txt", "changed-marker\n")
	equal(t, "output", laptop.Ctl(inProject("run", "--on", "gpu", "cat", "main.txt")...), "changed-marker")
	if sent := received(box) - before; sent > 32<<10 {
		t.Errorf("one line took %d bytes", sent)
	}
	p.Write("main.txt", "later\n")
	laptop.Ctl(inProject("run", "--on", "gpu", "true")...)
	testkit.Eventually(t, "the hub forgets what no task needs", func() bool { return !holds(s.Dir+"/hub/trees", "changed-marker") })
}

func TestARetryElsewhereRunsThisTree(t *testing.T) {
	s, laptop, _ := trio(t)
	s.worker("other", "gpu")
	p := testkit.NewProject(laptop.Home)
	laptop.Ctl(inProject("run", "cat", "main.txt")...)
	id := laptop.Ctl("retry", "last", "--on", "gpu")
	laptop.Ctl("wait", id)
	equal(t, "output", laptop.Ctl("output", id), "one")
	laptop.Try(inProject("run", "--on", "gpu", "--retries", "1", "--return", "log", "--env", "COUNT="+laptop.Work+"/count", "-c", `echo x >>"$COUNT"; cp "$COUNT" log; false`)...)
	equal(t, "what its last attempt has returned", p.Sh("ls log*; cat log"), "log\nx\nx")
}

func TestAKillEndsTheWaitForFiles(t *testing.T) {
	_, laptop, box := trio(t)
	p := testkit.NewProject(laptop.Home)
	killed := laptop.Ctl(inProject("submit", "--on", "gpu", "--return", "partial", "-c", "echo half >partial; echo ready; sleep 600")...)
	laptop.Ctl("wait", killed, "--until", "ready")
	laptop.Ctl("kill", killed)
	equal(t, "what a killed task wrote", p.Sh("cat partial"), "half")

	laptop.link.slow(1 << 20)
	id := laptop.Ctl(inProject("submit", "--on", "gpu", "--return", "large", "-c", "head -c 50000000 /dev/zero >large")...)
	after := laptop.Ctl("submit", "--after", id, "true")
	testkit.Eventually(t, "its files are on the way", func() bool { return strings.Contains(laptop.Status(id).Outcome(), "bringing its files back") })
	box.cutOff()
	laptop.Try("kill", id)
	equal(t, "outcome", laptop.outcome(id), "killed")
	laptop.outcome(after)
	equal(t, "the dependant", laptop.Status(after).State, task.Skipped)
	equal(t, "the tree", p.Sh("ls -A | xargs"), ".git .gitignore main.txt partial")
}

func TestATaskWhoseSnapshotIsDamagedDoesNotRun(t *testing.T) {
	s, laptop, box := trio(t)
	p := testkit.NewProject(laptop.Home)
	p.Write("main.txt", "sound-marker")
	box.cutOff()
	id := laptop.Ctl(inProject("submit", "--on", "gpu", "cat", "main.txt")...)
	s.awaitOffer(id)
	check(t, os.WriteFile(p.Sh(`grep -rl sound-marker "$in"`, "in="+s.Dir), []byte("wrong-marker"), 0o600))
	box.link.heal()
	contains(t, laptop.outcome(id), "failed", "damaged", "retry --snapshot")
	p.Write("other", "")
	equal(t, "the next task", laptop.Ctl(inProject("run", "--on", "gpu", "cat", "main.txt")...), "sound-marker")
}
