package faults

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// client is one caller, which uses taskctl in every way that must survive a kill.
type client struct {
	*testkit.Home
	name   string
	random *rand.Rand
	killer *killer
	jobs   []*job
}

func (c *client) work() {
	errands := []func(){c.run, c.submitAndWait, c.follow, c.submitWithoutKey, c.batch, c.chain, c.retry, c.pause, c.kill, c.delay, c.changeSlots, c.shortBatch}
	// Each errand has its turn, so that a short round leaves none out.
	for !c.killer.finished() {
		for _, i := range c.random.Perm(len(errands)) {
			errands[i]()
		}
	}
}

// drainQueues waits for one long batch of short jobs after another.
func (c *client) drainQueues() {
	for !c.killer.finished() {
		if batch := c.planShort(100); c.submitBatch(batch, pick(c.random, quick, slotted)) {
			c.insist("wait", batch[0].name)
		}
	}
}

func (c *client) plan() *job {
	j := &job{
		planned: time.Now(),
		group:   pick(c.random, "", "", slotted),
		name:    fmt.Sprintf("%s-%d", c.name, len(c.jobs)),
		lines:   pick(c.random, 1, 1, 20, 20, 300, 2500), // the last spills by size
		nap:     pick(c.random, "0", "0", "0.02", "0.07", "0.15"),
		results: []string{pick(c.random, "0", "0", "0", "1", "42", "137", "255", "SIGKILL")},
	}
	c.jobs = append(c.jobs, j)
	return j
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (c *client) run() {
	j := c.plan()
	j.lines = min(j.lines, 300) // within the character limit
	result := c.insist(append([]string{"run"}, j.options()...)...)
	j.status, j.streamed = &result.Code, &result.Stdout
	c.submit(j)
}

func (c *client) submitAndWait() {
	j := c.submit(c.plan())
	j.status = new(c.insist("wait", j.ref()).Code)
}

func (c *client) follow() {
	j := c.submit(c.plan())
	j.streamed = new(c.must("output", "--follow", j.ref()))
}

// submitWithoutKey calls once: taskctl's own resending must not double the task.
func (c *client) submitWithoutKey() {
	j := c.plan()
	j.group = ""
	if result, answered := c.call("", "submit", "-c", j.command()); answered {
		j.id = c.parseID(result.Stdout)
	}
}

func (c *client) batch() {
	c.submitBatch([]*job{c.plan(), c.plan(), c.plan()}, pick(c.random, narrow, slotted))
}

// submitBatch names the batch after its first job.
func (c *client) submitBatch(batch []*job, group string) (answered bool) {
	var lines strings.Builder
	for _, j := range batch {
		j.group, j.batch = group, batch
		lines.WriteString(j.command() + "\n")
	}
	result, answered := c.call(lines.String(), "submit", "--name", batch[0].name, "--group", group, "--batch", "-")
	if answered {
		for i, id := range strings.Fields(result.Stdout) {
			batch[i].id = c.parseID(id)
		}
	}
	return answered
}

func (c *client) planShort(n int) (batch []*job) {
	for range n {
		j := c.plan()
		j.nap, j.lines, j.results = instant, 0, []string{pick(c.random, "0", "0", "5")}
		batch = append(batch, j)
	}
	return batch
}

// shortBatch kills or pauses some of its batches while they are under way.
func (c *client) shortBatch() {
	batch, halt := c.planShort(24), pick(c.random, "", "kill", "pause")
	if !c.submitBatch(batch, pick(c.random, quick, quick, slotted)) || halt == "" {
		return
	}
	name := batch[0].name
	for _, j := range batch {
		j.halt = halt
	}
	c.must(halt, name)
	note(c.Home, "halted "+name)
	if halt == "pause" {
		c.killer.awaitKills(1)
		note(c.Home, "resume "+name)
		c.must("resume", name)
	}
}

func (c *client) delay() {
	j := c.plan()
	j.delay = time.Duration(50+c.random.IntN(500)) * time.Millisecond
	c.submit(j)
}

func (c *client) changeSlots() {
	c.must("group", "set", slotted, "--slots", pick(c.random, "a,b,c", "c,a", "b,d,a,c", "d,b,e"))
}

func (c *client) chain() {
	var needed *job
	for range 3 {
		j := c.plan()
		j.after, j.group = needed, pick(c.random, "", narrow, slotted)
		needed = c.submit(j)
	}
}

func (c *client) retry() {
	j := c.plan()
	j.results = append([]string{pick(c.random, "3", "SIGKILL")}, j.results...)
	c.submit(j)
}

// pause leaves the task free to end, but for the pause, while processes are killed.
func (c *client) pause() {
	j := c.plan()
	j.nap = untilGate
	c.submit(j)
	time.Sleep(time.Duration(c.random.IntN(50)) * time.Millisecond)
	j.paused = c.insist("pause", j.ref()).Code == 0 // it may be lost already
	j.openGate(c.Home)
	c.killer.awaitKills(3)
	note(c.Home, "resume "+j.name)
	c.insist("resume", j.ref())
}

func (c *client) kill() {
	j := c.plan()
	j.nap, j.killed = untilGate, true
	c.submit(j)
	c.must("kill", j.ref())
}

func (c *client) submit(j *job) *job {
	j.id = c.parseID(c.must(append([]string{"submit", "--priority", itoa(c.random.IntN(3))}, j.options()...)...))
	return j
}

func (c *client) parseID(text string) int64 {
	id, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		c.T.Errorf("a submit printed %q", text)
	}
	return id
}

func (c *client) must(args ...string) string {
	result := c.insist(args...)
	if result.Code != 0 {
		c.T.Errorf("taskctl %q: %+v", args, result)
	}
	return result.Stdout
}

// insist repeats a call until it is answered, as a script would.
func (c *client) insist(args ...string) testkit.Result {
	for {
		if result, answered := c.call("", args...); answered || c.T.Failed() {
			return result
		}
	}
}

// taskctl gives up on a daemon that dies many times in a row, and says so.
var surrenders = []string{"the daemon went away before it answered", "no daemon answers at"}

// call runs taskctl within the killer's reach.
func (c *client) call(input string, args ...string) (result testkit.Result, answered bool) {
	var stdout, stderr bytes.Buffer
	cmd := c.Command("taskctl", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		c.T.Error(err)
		return result, false
	}
	release := c.killer.expose(cmd.Process)
	hung := time.AfterFunc(testkit.Timeout, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	release()
	if !hung.Stop() {
		c.T.Errorf("taskctl %q hung for %v", args, time.Since(began))
	}
	result = testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	gaveUp := result.Code == task.ExitOwnFailure && slices.ContainsFunc(surrenders, func(text string) bool { return strings.Contains(result.Stderr, text) })
	return result, result.Code >= 0 && !gaveUp
}
