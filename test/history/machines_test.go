package history_test

import (
	"os"
	"path/filepath"
	"testing"

	"taskd/internal/testkit"
)

func TestRunsOnAnotherMachine(t *testing.T) {
	p := newScripted(t)
	p.commit()
	hub, box := testkit.StartHub(t), testkit.NewHome(t)
	if err := os.Symlink(p.Work, filepath.Join(box.Work, "project")); err != nil {
		t.Fatal(err)
	}
	p.Ctl("join", hub.Invite("submitter"), "--name", "laptop")
	box.Ctl("join", hub.Invite("worker"), "--name", "box", "--pool", "gpu")
	// The owner has all of a short output, only the end of a longer one, and fetches no more than a MiB.
	for _, run := range []struct{ command, want string }{
		{"./run-tests", "alpha"},
		{"seq 20000; FAILING=beta ./run-tests", "beta:new since1 gone:alpha"},
		{"seq 200000; FAILING='alpha beta' ./run-tests", "alpha:new beta:same since2"},
	} {
		p.run(run.command, "--on=gpu").is(run.want)
	}
	p.run("./run-tests").is("alpha")
}
