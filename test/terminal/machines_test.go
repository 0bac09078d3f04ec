package terminal

import (
	"strings"
	"testing"

	"taskd/internal/testkit"
)

func TestPoolsAreCompletedAndTopNamesTheMachine(t *testing.T) {
	t.Parallel()
	hub, worker, owner := testkit.StartHub(t), testkit.NewHome(t), testkit.NewHome(t)
	worker.Ctl("join", hub.Invite("worker"), "--name", "tower", "--pool", "gpu")
	owner.Ctl("join", hub.Invite("submitter"), "--name", "laptop")
	for line, want := range map[string]string{"submit --on ": "gpu tower", "run --on=": "--on=gpu --on=tower", "join --pool ": "gpu tower", "join ": ""} {
		if got := strings.Join(offered(owner, line), " "); got != want {
			t.Errorf("%s gets %q, want %q", line, got, want)
		}
	}

	finished(owner, "echo from afar", "--on", "gpu")
	finished(owner, "true")
	term := openTop(t, owner, 100, 24)
	term.sees("MACHINE", `^> +2 +succeeded.*\n +1 +succeeded .* tower +echo from afar +from afar$`)
	term.press("f")
	term.enter("tower")
	term.sees(`^> +1 .*\n\n`, "^from afar$")
}
