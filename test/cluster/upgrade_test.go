package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestASiteIsUpgradedOneByOne(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	orders := []string{"hub box laptop", "laptop box hub"}
	if testkit.IsLong() {
		orders = append(orders, "hub laptop box", "box hub laptop", "box laptop hub", "laptop hub box")
	}
	for _, order := range orders {
		t.Run(order, func(t *testing.T) { upgrade(t, words(order)) })
	}
}

func upgrade(t *testing.T, order []string) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Bin = testkit.Release(t, testkit.Format2)
	s := &site{testkit.StartHubIn(home), t}
	laptop, box := s.submitter("laptop"), s.worker("box", "gpu")
	box.Ctl(words("group set gpu --parallel 2")...)
	finished := laptop.Ctl(words("run --on gpu echo early")...)
	running := laptop.gated("gpu")
	waiting := laptop.Ctl("submit", "--on", "gpu", "-c", "echo up; until test -e go; do sleep 0.01; done; echo down")
	laptop.Ctl("wait", waiting, "--until", "up")
	offered := laptop.Ctl("submit", "--on", "gpu", "--env", "WORD=old-secret", "-c", "echo ${#WORD} | tee -a offered")
	testkit.Eventually(t, "the hub has the offer", func() bool { return holds(s.store(), "old-secret") })

	machines, upgraded := map[string]*machine{"laptop": laptop, "box": box}, map[string]bool{}
	for _, name := range order {
		if upgraded[name] = true; name == "hub" {
			s.Stop()
			s.Bin = testkit.Bin
			s.Start()
		} else {
			machines[name].Ctl("shutdown")
			machines[name].Bin = testkit.Bin
		}
		for _, m := range machines {
			want := fmt.Sprintf("linked to the hub at %s as", m.link.address())
			if upgraded["hub"] && !upgraded[m.name] {
				want = "upgrade taskd on " + m.name
			} else if !upgraded["hub"] && upgraded[m.name] {
				want = "upgrade taskd-hub"
			}
			testkit.Eventually(t, m.name+" says: "+want, func() bool { return strings.Contains(m.Ctl("machines"), want) })
		}
		if upgraded["hub"] && upgraded["laptop"] && !upgraded["box"] {
			testkit.Eventually(t, "the owner names the worker", func() bool {
				return strings.Contains(*laptop.awaitReason(running, task.WorkerIsAway).Reason, "upgrade taskd on box")
			})
		}
		box.write("go", "") // its result comes while the versions differ
	}
	equal(t, "the offered task", laptop.outcome(offered)+" "+box.read("offered"), "succeeded (exit code 0) 10\n")
	equal(t, "the task that ended meanwhile", laptop.outcome(waiting)+" "+laptop.Ctl("output", waiting), "succeeded (exit code 0) up\ndown")
	equal(t, "the finished task", laptop.Ctl("output", "1"), finished)
	testkit.Eventually(t, "the value leaves the hub", func() bool { return !holds(s.Dir, "old-secret") })
	finish(t, laptop, box, running)
	equal(t, "a new epoch", strings.Contains(s.Log(), "epoch"), false)
}
