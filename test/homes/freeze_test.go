package homes_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"taskd/internal/testkit"
)

var freeze = flag.String("freeze", "", "write today's home to this new folder in testdata")

func TestFreeze(t *testing.T) {
	if *freeze == "" {
		t.Skip("runs with -freeze")
	}
	h := testkit.NewHome(t)
	// The home is committed, so it must hold nothing of the machine that wrote it.
	h.Env = []string{"PATH=/usr/bin:/bin", "TASKD_HOME=" + h.Dir, "TASKD_CONFIG=" + h.Config}
	h.WriteConfig("[storage]\ntask_quota = \"4KiB\"\nretention = \"36500d\"\n")
	submit := func(args ...string) string {
		return h.Ctl(append([]string{"submit", "--cwd=/", "--env=TASKD_HOME=", "--env=TASKD_CONFIG="}, args...)...)
	}
	h.Try("wait", submit("--key=k", "--", "echo", "héllo"))
	for _, args := range [][]string{
		{"--max-lines=2", "--view=head", "-c", "seq 5; exit 3"},
		{"--after=2", "--", "true"},
		{"-c", "kill -SEGV $$"},
		{"--timeout=10ms", "--", "sleep", "99"},
		{"--retries=1", "-c", "echo try; false"},
		{"--name=over-quota", "--", "seq", "100000"},
		{"--", "printf", "caf\xe9"},
	} {
		h.Try("wait", submit(args...))
	}
	h.Ctl("kill", submit("--", "sleep", "99"))
	lost := submit("-c", "echo so far; sleep 99")
	h.Ctl("wait", lost, "--until=far")
	testkit.Kill(t, h.Keeper())
	h.Try("wait", lost)
	condense := h.Command("taskctl", "condense", "--keep", "/dev/null")
	condense.Dir = "/"
	must(t, condense.Run())
	h.Ctl("group", "set", "gpu", "--slots=a,b", "--slot-env=GPU")
	submit("--name=sweep", "--group=gpu", "--each=code=0,4", "--shell=sh", "--encoding=gbk", "-c", `echo "error: $GPU"; exit "$code"`)
	h.Try("wait", submit("--after-any=sweep", "--", "true"))
	h.Try("wait", h.Ctl("retry", "sweep", "--state=failed", "--env=TASKD_HOME=", "--env=TASKD_CONFIG="))
	submit("--group=gpu", "--slots=2", "--max-fails=1", "--name=stopped", "--each=n=1,2", "-c", "echo $GPU; false")
	h.Try("wait", "stopped")
	h.Ctl("pause", submit("--at=2099-01-01T00:00:00Z", "--", "true"))
	h.Ctl("group", "set", "held", "--parallel=3")
	h.Ctl("group", "pause", "held")
	submit("--name=queued", "--group=held", "--priority=5", "--env=WORD=kept", "-c", "echo $WORD")
	submit("--name=dependant", "--after=queued", "--", "true")
	submit("--name=both", "--after=queued", "--each=n=1,2", "--", "true")
	const project = "/tmp/project"
	must(t, os.Mkdir(project, 0o700))
	defer os.RemoveAll(project)
	must(t, os.WriteFile(filepath.Join(project, "notes"), []byte("as submitted\n"), 0o600))
	h.Ctl("submit", "--cwd="+project, "--env=TASKD_HOME=", "--env=TASKD_CONFIG=", "--name=pinned", "--group=held", "--snapshot", "--send="+project, "--", "cat", "notes")

	answers := []answer{ask(h, "output", "over-quota", "--lines=99998:99999"), ask(h, "summary", "--json", "sweep")}
	for id := range h.Status("last").ID {
		answers = append(answers, ask(h, "output", "--json", fmt.Sprint(id+1)))
	}

	// This one ends while no daemon runs, so only the keeper's journal knows how.
	submit("--name=unheard", "-c", "trap 'echo after; exit 42' USR1; echo before; while :; do sleep 0.1; done")
	h.Ctl("wait", "unheard", "--until=before")
	pid, keeper := *h.Status("unheard").Pid, h.Keeper()
	h.Ctl("shutdown")
	process, err := os.FindProcess(pid)
	must(t, err)
	must(t, process.Signal(syscall.SIGUSR1))
	testkit.Eventually(t, "the keeper exits", func() bool { return !testkit.Alive(keeper) })
	save(t, h, filepath.Join("testdata", *freeze), answers)
}

func save(t *testing.T, h *testkit.Home, to string, answers []answer) {
	must(t, filepath.WalkDir(h.Work, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Type()&fs.ModeSocket != 0 || filepath.Ext(path) == ".log" || entry.Name() == "reserve") {
			return os.Remove(path)
		}
		return err
	}))
	text, err := json.MarshalIndent(answers, "", "  ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(h.Work, "answers.json"), text, 0o600))
	must(t, os.CopyFS(to, os.DirFS(h.Work)))
}
