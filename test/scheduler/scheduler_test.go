// Package scheduler_test makes random moves on a real daemon and on a model of the
// queue. After each move every task must be in the model's state, so no limit is
// exceeded, no task starts before its dependencies, and no runnable task waits.
package scheduler_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

var seeds = flag.Uint64("seeds", testkit.Count[uint64](1, 4), "how many seeds to try")

const movesPerSeed = 150

func TestMain(m *testing.M) { testkit.Main(m) }

type game struct {
	*testing.T
	model
	home   *testkit.Home
	client *api.Client
	random *rand.Rand
}

func TestTheQueueFollowsItsModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := testkit.NewHome(t)
			g := &game{T: t, home: h, client: h.Client(), random: rand.New(rand.NewPCG(seed, 0))}
			g.play()
		})
	}
}

func (g *game) play() {
	g.groups = map[string]*group{"a": {}, "b": {}}
	g.setMaxRunning()
	g.setParallel("a")
	g.setParallel("b")
	moves := slices.Concat(
		slices.Repeat([]func(){g.submit}, 7), slices.Repeat([]func(){g.finish}, 6),
		[]func(){g.kill, g.pause, g.resume, g.resume, g.pauseGroup, g.setMaxRunning, g.restart, func() { g.setParallel(g.pick("a", "b")) }},
	)
	for range movesPerSeed {
		moves[g.random.IntN(len(moves))]()
		g.settle()
		g.compare()
	}
}

func (g *game) pick(names ...string) string { return names[g.random.IntN(len(names))] }

func (g *game) must(_ any, err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

// withOne plays a move on a random job that suits it, if there is one.
func (g *game) withOne(name string, suits func(*job) bool, move func(*job, task.Ref)) {
	if jobs := g.where(suits); len(jobs) > 0 {
		j := jobs[g.random.IntN(len(jobs))]
		g.Log(name, j.id)
		move(j, task.RefTo(j.id))
	}
}

func unfinished(j *job) bool { return !j.state.Final() }

func (g *game) submit() {
	j := &job{id: int64(len(g.jobs) + 1), group: g.pick("", "a", "b"), priority: g.random.IntN(3) - 1, state: task.Queued}
	spec := task.Spec{
		Command:    task.Text(fmt.Sprintf("echo %d >>starts; echo up; read code; exit $code", j.id)),
		Definition: task.Definition{Cwd: task.Text(g.home.Work), Group: j.group, Priority: j.priority, Settings: task.Settings{Input: task.Pipe}},
	}
	for range min(len(g.jobs), g.random.IntN(4)-1) {
		needed := g.jobs[len(g.jobs)-1-g.random.IntN(min(len(g.jobs), 6))]
		j.after, spec.After = append(j.after, needed), append(spec.After, task.RefTo(needed.id))
	}
	g.Logf("submit %d: group %q, priority %d, after %v", j.id, j.group, j.priority, spec.After)
	g.must(g.client.Submit(g.Context(), spec))
	g.jobs = append(g.jobs, j)
}

func (g *game) finish() {
	g.withOne("finish", func(j *job) bool { return j.state == task.Running }, func(j *job, ref task.Ref) {
		code := g.pick("0", "0", "0", "0", "3")
		j.state = map[string]task.State{"0": task.Succeeded, "3": task.Failed}[code]
		g.must(g.client.Send(g.Context(), ref, api.SendRequest{Data: task.Text(code + "\n")}))
		g.must(g.client.Wait(g.Context(), api.WaitRequest{Selection: api.Selection{Tasks: []task.Ref{ref}}}))
	})
}

func (g *game) kill() {
	g.withOne("kill", unfinished, func(j *job, ref task.Ref) {
		j.state = task.Killed
		g.home.Ctl("kill", string(ref))
	})
}

func (g *game) setPaused(paused bool) func(*job, task.Ref) {
	return func(j *job, ref task.Ref) {
		j.setPaused(paused, false)
		g.must(g.client.SetPaused(g.Context(), api.Selection{Tasks: []task.Ref{ref}}, paused))
	}
}

func (g *game) pause() { g.withOne("pause", unfinished, g.setPaused(true)) }

func (g *game) resume() {
	g.withOne("resume", func(j *job) bool { return j.state == task.Paused }, g.setPaused(false))
}

func (g *game) pauseGroup() {
	paused := !g.groups["a"].paused
	g.Log("group a paused:", paused)
	g.setGroupPaused("a", paused)
	g.must(g.client.SetGroupPaused(g.Context(), "a", paused))
}

func (g *game) setParallel(name string) {
	g.groups[name].parallel = 1 + g.random.IntN(3)
	g.Log("group", name, "parallel", g.groups[name].parallel)
	g.must(g.client.SetGroup(g.Context(), name, task.GroupChange{Parallel: g.groups[name].parallel}))
}

func (g *game) setMaxRunning() {
	g.maxRunning = 2 + g.random.IntN(5)
	g.Log("max_running", g.maxRunning)
	// The padding makes the change show where file times are coarse.
	g.home.WriteConfig(fmt.Sprintf("queue.max_running = %d%s", g.maxRunning, strings.Repeat("\n", g.maxRunning)))
	g.home.Info()
}

func (g *game) restart() {
	how := g.pick("kill", "shutdown")
	g.Log("restart by", how)
	if how == "kill" {
		g.home.KillDaemon()
	} else {
		g.home.Ctl("shutdown")
	}
	g.client.Close()
	g.home.Info()
}

// compare checks the daemon's record, and then the starts as the tasks wrote them down.
func (g *game) compare() {
	page, err := g.client.List(g.Context(), api.ListQuery{Limit: api.MaxListLimit})
	g.must(nil, err)
	if len(page.Tasks) != len(g.jobs) {
		g.Fatalf("%d tasks, want %d", len(page.Tasks), len(g.jobs))
	}
	for _, got := range page.Tasks {
		if want := g.jobs[got.ID-1].state; got.State != want {
			g.Fatalf("task %d is %s, want %s", got.ID, got.Outcome(), want)
		}
		if got.State == task.Queued && got.Reason == nil {
			g.Fatalf("task %d does not say why it waits", got.ID)
		}
		if got.State == task.Running && got.OutputBytes == 0 {
			g.home.Ctl("wait", fmt.Sprint(got.ID), "--until=up")
		}
	}
	text, _ := os.ReadFile(filepath.Join(g.home.Work, "starts")) // absent before the first start
	got, want := strings.Fields(string(text)), []string{}
	for _, j := range g.where(func(j *job) bool { return j.started }) {
		want = append(want, fmt.Sprint(j.id))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		g.Fatalf("started %v, want %v", got, want)
	}
}
