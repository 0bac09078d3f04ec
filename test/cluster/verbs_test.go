package cluster_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// report prints a long log, with an error in its middle if the worker has the file broken.
const report = `seq -f 'compiling unit %g' 3000; test -e broken && echo 'main.c:7:1: error: no such type'; seq -f 'linking part %g' 3000; ! test -e broken`

func TestRunGivesOutputAndExitCode(t *testing.T) {
	_, laptop, box := trio(t)
	equal(t, "a local task's machine", laptop.Status(laptop.Ctl("submit", "true")).Machine, nil)
	result := laptop.Try("run", "--on", "gpu", "--", "sh", "-c", `printf '%s\n' "$0" "$PWD"; exit 3`, "a b\xff")
	equal(t, "run", result, testkit.Result{Stdout: "a b\uFFFD\n" + box.Work + "\n", Stderr: "taskctl: task 2 failed (exit code 3)\n", Code: 3})
	ran := laptop.Status("2")
	equal(t, "where", *ran.On+" "+*ran.Machine+" "+ran.OutputPath, "gpu box box:"+box.Output(1))
	equal(t, "the worker's view", box.Status("1").From, "laptop")
	equal(t, "a signal", laptop.Try("run", "--on", "box", "-c", "kill -SEGV $$").Code, 139)
	equal(t, "a timeout", laptop.Try("run", "--on", "box", "--timeout", "50ms", "sleep", "99").Code, task.ExitTimedOut)
	equal(t, "no program", laptop.Try("run", "--on", "box", "no-such-program").Code, task.ExitNotFound)
	equal(t, "retries", laptop.Ctl("run", "--on", "box", "--retries", "1", "-c", "echo try; test -e again || ! touch again"), "try\ntry")
	equal(t, "attempts", len(laptop.Status("last").Attempts), 2)
}

func TestViewsAreThoseOfTheWorker(t *testing.T) {
	_, laptop, box := trio(t)
	for _, command := range []string{"seq 400000", "seq 30"} {
		laptop.Ctl("run", "--on", "gpu", "-c", command)
		path := box.Status("last").OutputPath
		for _, args := range []string{
			"output last", "output last --max-lines 3", "output last --view head --max-chars 300", "output last --view auto", "output last --view brief",
			"output last --lines 20:25", "output last --cursor 40 --view head --max-lines 2", "output last --raw", "output last --follow",
			"search last ^2.$ --context 1", "search last 1 --max-lines 4",
		} {
			here, there := laptop.Try(words(args)...), box.Try(words(args)...)
			if strings.Contains(there.Stdout, path) { // the longer path takes its share of the limit
				here.Stdout, there.Stdout = lastLines(here.Stdout), lastLines(there.Stdout)
				contains(t, laptop.Ctl(words(args)...), "box:"+path)
			}
			if there.Code != 0 || here.Code != 0 || here.Stdout != there.Stdout && !strings.Contains(args, "--max-chars") {
				t.Errorf("%s of %s: got %.300q, want %.300q", args, command, fmt.Sprint(here), fmt.Sprint(there))
			}
		}
	}
}

func lastLines(text string) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.NewReplacer("box:", "").Replace(strings.Join(lines[max(len(lines)-3, 0):], ""))
}

func TestARunningTaskIsFollowedPausedAndSignalled(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	live := laptop.Status(id)
	equal(t, "live", fmt.Sprint(live.State, " ", live.OutputBytes, " ", *live.Pid), fmt.Sprint("running 7 ", *box.Status("1").Pid))
	follower := laptop.Command("taskctl", "output", id, "--follow")
	lines := bufio.NewReader(must(follower.StdoutPipe()))
	check(t, follower.Start())
	equal(t, "first line", must(lines.ReadString('\n')), "before\n")
	laptop.Ctl("pause", id)
	equal(t, "paused there", box.Status("1").State, task.Paused)
	box.write("gate", "")
	equal(t, "a short wait", laptop.Try("wait", id, "--until", "after", "--timeout", "50ms").Code, task.ExitStillRunning)
	laptop.Ctl("resume", id)
	equal(t, "the rest", string(must(io.ReadAll(lines))), "after\n")
	_ = follower.Wait()
	equal(t, "outcome", laptop.outcome(id), "failed (exit code 3)")

	id = laptop.Ctl("submit", "--on", "gpu", "-c", "trap 'echo hup' HUP; trap 'echo bye; exit 0' TERM; echo up; while :; do sleep 0.01; done")
	laptop.Ctl("wait", id, "--until", "up")
	laptop.Ctl("kill", id, "--signal", "HUP")
	laptop.Ctl("wait", id, "--until", "hup")
	contains(t, laptop.Ctl("kill", id, "--grace", "1m"), id+" killed")
	contains(t, laptop.Ctl("output", id), "bye")
	laptop.Ctl("rm", id)
	equal(t, "left on the worker", len(box.tasks()), 1)
}

func TestProcessesOnTheWorkerAreSeenAndEnded(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	seen := must(laptop.Client().Inspect(t.Context(), task.Ref(id)))
	if seen.Activity == nil {
		t.Errorf("a running task has no activity: %+v", seen)
	}
	finish(t, laptop, box, id)
	pid := must(strconv.Atoi(laptop.Ctl("run", "--on", "gpu", "-c", "sleep 999 >/dev/null 2>&1 & echo $!")))
	equal(t, "left behind", laptop.Status("last").LeftBehind.Processes[0].Pid, pid)
	laptop.Ctl("kill", "last")
	testkit.Eventually(t, "it has ended", func() bool { return !testkit.Alive(pid) })
	equal(t, "noted", laptop.Status("last").LeftBehind.Killed, true)
	if box.Info().Cgroup == nil {
		laptop.refused(words("run --on gpu --memory 1GiB true"), "machine box cannot run it", "memory")
	}
}

func TestSweepsDependenciesRetriesAndSummary(t *testing.T) {
	s, laptop, box := trio(t)
	other := s.worker("other", "gpu")
	laptop.Ctl("submit", "--on", "gpu", "--name", "sweep", "--each", "n=1..12", "-c", `echo "$n" >>runs; test "$n" -gt 2 -o -e mended || { echo "error: bad size $n"; exit 4; }`)
	after := laptop.Ctl("submit", "--on", "box", "--after", "sweep", "true")
	afterAny := laptop.Ctl("submit", "--after-any", "sweep", "true")
	equal(t, "after any", laptop.outcome(afterAny), "succeeded (exit code 0)")
	equal(t, "after", laptop.Status(after).State, task.Skipped)
	equal(t, "runs", len(words(box.read("runs")+other.read("runs"))), 12)
	summary := testkit.JSON[api.Summary](laptop.Home, "summary", "sweep")
	equal(t, "summary", fmt.Sprint(summary.Counts, len(summary.Failures), summary.Failures[0].IDs), "map[failed:2 succeeded:10] 1 [1 2]")
	contains(t, summary.Failures[0].Content, "error: bad size 1")
	box.write("mended", "")
	other.write("mended", "")
	laptop.Ctl("retry", "sweep", "--state", "failed", "--dependants")
	equal(t, "the dependant", laptop.outcome("last"), "succeeded (exit code 0)")
	equal(t, "its machine", *laptop.Status("last").Machine, "box")
}

func TestBriefFindsItsBaselineOnTheWorker(t *testing.T) {
	s, laptop, box := trio(t)
	laptop.Ctl("run", "true") // so that the ids differ between the machines
	laptop.Ctl("run", "--on", "gpu", "-c", report)
	s.submitter("stranger").Ctl("run", "--on", "gpu", "-c", report)
	box.write("broken", "")
	failed := testkit.JSON[api.Output](laptop.Home, "run", "--on", "gpu", "--view", "brief", "-c", report)
	contains(t, failed.Content, "compared with task 2", "error: no such type")
	equal(t, "baseline", *failed.Baseline, 2)
	laptop.write("passed.log", laptop.Ctl("output", "2", "--raw"))
	contains(t, laptop.Ctl(words("output 3 --view brief --baseline passed.log")...), "compared with "+filepath.Join(laptop.Work, "passed.log"))
	equal(t, "none", testkit.JSON[api.Output](laptop.Home, "output", words("3 --view brief --baseline none")...).Baseline, nil)
	laptop.write("broken", "")
	contains(t, laptop.Try("run", "--view", "brief", "--baseline", "2", "-c", report).Stdout, "compared with task 2")

	box.Ctl("shutdown")
	laptop.awaitOnline(box, false)
	const note = "[Truncated. The rest is on machine box, which cannot be reached since "
	contains(t, laptop.Ctl(words("output 3 --view brief")...), failed.Content, note)
	contains(t, laptop.Ctl(words("output 3 --max-lines 2")...), note, "]\n\nlinking part 2999\nlinking part 3000")
	for _, limit := range []int{1, 90, 200, 32000} {
		for _, view := range []string{"tail", "brief", "auto"} {
			if content := laptop.Ctl("output", "3", "--view", view, "--max-chars", fmt.Sprint(limit)); len([]rune(content)) > limit {
				t.Errorf("%s has %d characters, past its limit of %d", view, len([]rune(content)), limit)
			}
		}
	}
	laptop.refused(words("output 3 --lines 1:2"), "is on machine box, which cannot be reached")
	laptop.refused(words("search 3 error"), "is on machine box, which cannot be reached")
	box.Ctl("clean")
	laptop.awaitOnline(box, true)
	contains(t, laptop.Ctl(words("output 3 --view brief")...), "error: no such type", "The rest is no longer on machine box")
}

func TestAWorkerTakesWhatItHasRoomFor(t *testing.T) {
	_, laptop, box := trio(t)
	const hold = `echo "$TASKD_SLOT" >>slots; until test -e gate; do sleep 0.01; done`
	settled := func(name string, running int) {
		testkit.Eventually(t, "the worker is full", func() bool { return len(laptop.tasks("--name", name, "--state", "running")) >= running })
		equal(t, "tasks on the worker", len(box.tasks("--state", "queued,running")), running)
		contains(t, *laptop.Status("last").Reason, "waiting for room on a worker of pool gpu")
		box.write("gate", "")
		laptop.Ctl("wait", name)
		check(t, os.Remove(filepath.Join(box.Work, "gate")))
	}
	laptop.WriteConfig("[queue]\nmax_running = 1\n")
	laptop.Ctl("submit", "--on", "gpu", "--name", "cores", "--each", fmt.Sprint("n=1..", 2*runtime.NumCPU()+2), "-c", hold)
	equal(t, "the owner's own room", laptop.Ctl(words("run echo free")...), "free")
	laptop.Ctl("rm", "last")
	settled("cores", runtime.NumCPU())

	box.write("slots", "")
	box.Ctl(words("group set gpu --slots a,b,c")...)
	laptop.Ctl("submit", "--on", "gpu", "--name", "slots", "--each", "n=1..9", "-c", hold)
	settled("slots", 3)
	contains(t, box.read("slots"), "a\n", "b\n", "c\n")
}

func TestALoweredLimitHoldsForTasksThatWaitAtTheHub(t *testing.T) {
	_, laptop, box := trio(t)
	box.Ctl(words("group set gpu --parallel 4")...)
	box.Ctl("drain")
	laptop.Ctl(words("group set few --parallel 8")...)
	log := filepath.Join(box.Work, "log")
	laptop.Ctl(append(words("submit --on gpu --group few --name sweep --each n=1..3 -c"), "echo in >>"+log+"; sleep 0.2; echo out >>"+log)...)
	laptop.Ctl(words("group set few --parallel 1")...)
	testkit.Eventually(t, "the last waits for room in its group", func() bool {
		why := laptop.Status("3").Why
		return why != nil && why.Code == task.GroupIsFull
	})
	box.Ctl("drain", "--off")
	laptop.Ctl("wait", "sweep")
	equal(t, "starts and ends", box.read("log"), strings.Repeat("in\nout\n", 3))
}

func TestAGroupsLimitHoldsOnAllMachinesTogether(t *testing.T) {
	_, laptop, box := trio(t)
	laptop.Ctl(words("group set one --parallel 1")...)
	first := laptop.gated("gpu", "--group", "one")
	note := "echo $0 >>" + filepath.Join(box.Work, "order")
	for _, flags := range []string{"--on gpu -- sh -c ? a", "-- sh -c ? b", "--on box -- sh -c ? c", "--priority 1 -- sh -c ? urgent"} {
		args := words("submit --group one " + flags)
		args[len(args)-2] = note
		waiting := laptop.Status(laptop.Ctl(args...))
		if waiting.Why == nil || waiting.Why.Code != task.GroupIsFull {
			t.Errorf("submit %s: %s, %+v", flags, waiting.State, waiting.Why)
		}
	}
	equal(t, "a task in no group", laptop.Ctl(words("run --on gpu echo free")...), "free")
	equal(t, "running in the group", must(laptop.Client().Groups(t.Context())).Groups[0].Running, 1)
	equal(t, "runs beside the first", box.read("order"), "")
	finish(t, laptop, box, first)
	laptop.Ctl(words("wait 2 3 4 5")...)
	equal(t, "order", box.read("order"), "urgent\na\nb\nc\n")

	// The limit of the group of batches is this machine's own until a user sets it.
	many := runtime.NumCPU() + 1
	box.Ctl("group", "set", "gpu", "--parallel", fmt.Sprint(many))
	sweep := []string{"submit", "--on", "gpu", "--each", fmt.Sprint("n=1..", many), "sleep", "999"}
	laptop.Ctl(sweep...)
	testkit.Eventually(t, "all of the batch runs", func() bool { return len(laptop.tasks("--state", "running")) == many })
	laptop.Ctl("group", "set", "batch", "--parallel", fmt.Sprint(runtime.NumCPU()))
	laptop.Ctl(sweep...)
	equal(t, "under a limit that was set", laptop.Status("last").Why.Code, task.GroupIsFull)
	laptop.Ctl(words("kill --group batch")...)
}

func TestATaskThatWaitsForItsPoolIsPausedAndKilled(t *testing.T) {
	_, laptop, box := trio(t)
	box.Ctl("shutdown")
	laptop.awaitOnline(box, false)
	laptop.Ctl(words("group set later --parallel 1")...)
	submit := func(flags ...string) string {
		return laptop.Ctl(append([]string{"submit", "--on", "gpu", "--env", "A=kept", "-c", "echo $A >>runs"}, flags...)...)
	}
	paused, killed, grouped, plain := submit(), submit(), submit("--group", "later"), submit()
	equal(t, "reason", *laptop.Status(plain).Reason, "waiting for pool gpu, which has no worker online")
	contains(t, laptop.Try(words("submit --on box true")...).Stderr, "no worker online")
	laptop.Ctl("pause", paused)
	laptop.Ctl("group", "pause", "later")
	equal(t, "kill", laptop.Ctl("kill", killed), killed+" killed")
	box.Info()
	equal(t, "plain", laptop.outcome(plain), "succeeded (exit code 0)")
	equal(t, "runs", box.read("runs"), "kept\n")
	laptop.Ctl("resume", paused)
	laptop.Ctl("group", "resume", "later")
	laptop.Ctl("wait", paused, grouped)
	equal(t, "runs", box.read("runs"), "kept\nkept\nkept\n")
}

func TestBadSubmitsAreRefused(t *testing.T) {
	s, laptop, box := trio(t)
	laptop.refused(words("run --on cpu true"), `no pool or worker "cpu"`, "box, gpu")
	laptop.refused(words("run --on laptop true"), `no pool or worker "laptop"`)
	laptop.refused([]string{"run", "--on", "", "true"}, "the pool to run on must be")
	laptop.refused(words("run --on gpu --pty true"), "--pty")
	laptop.refused(words("submit --on gpu --stdin true"), "--stdin")
	large := strings.Repeat("x", 120_000)
	laptop.refused([]string{"submit", "--on", "gpu", "echo", large, large, large, large, large}, "the limit for another machine is 524288")
	box.refused(words("run --on gpu true"), "joined as a worker")
	s.machine("alone").refused(words("run --on gpu true"), "has not joined a hub")
	equal(t, "stored", len(laptop.tasks()), 0)
	laptop.Ctl("run", "--on", "gpu", "true", large, large, large, large)
}

func TestMCPToolsReadARemoteTask(t *testing.T) {
	_, laptop, _ := trio(t)
	laptop.Try("run", "--on", "gpu", "-c", "seq 50000; echo the end; exit 3")
	server := laptop.Command("taskd", "mcp")
	requests, answers := must(server.StdinPipe()), bufio.NewReader(must(server.StdoutPipe()))
	check(t, server.Start())
	call := func(method, params string) string {
		must(fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params))
		return must(answers.ReadString('\n'))
	}
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	must(fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	contains(t, call("tools/call", `{"name":"task_output","arguments":{"id":1}}`), `50000\nthe end`, "exit code 3")
	requests.Close()
	check(t, server.Wait())
}
