// Package trees_test runs tasks in snapshots on one machine, with the real programs and real git.
package trees_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// project is a work tree with one commit, and a home beside it.
type project struct {
	*testkit.Home
	testkit.Project
	gate string // a file outside, for tasks to wait for
}

func newProject(t *testing.T) *project {
	t.Parallel()
	h := testkit.NewHome(t)
	p := &project{h, testkit.NewProject(h), filepath.Join(h.Work, "gate")}
	h.Env, h.Work = append(h.Env, "GATE="+p.gate), p.Top
	return p
}

const awaitGate = `echo waiting; until test -e "$GATE"; do sleep 0.01; done; `

func (p *project) run(script string, flags ...string) string {
	p.T.Helper()
	return p.Ctl(append([]string{"run", "--snapshot", "-c", script}, flags...)...)
}

func (p *project) submit(script string, flags ...string) string {
	p.T.Helper()
	return p.Ctl(append([]string{"submit", "--snapshot", "-c", script}, flags...)...)
}

func (p *project) open() { p.Sh(`touch "$GATE"`, "GATE="+p.gate) }

func (p *project) files(args ...string) (paths string) {
	for _, f := range testkit.JSON[api.Files](p.Home, "files", args...).Files {
		paths += " " + string(f.Path)
	}
	return strings.TrimSpace(paths)
}

func (p *project) stored(text string) bool {
	return p.Sh(`grep -rl "$text" "$in" 2>/dev/null || true`, "text="+text, "in="+p.Trees()) != ""
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func says(t *testing.T, result testkit.Result, code int, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if result.Code != code || !strings.Contains(result.Stderr, want) {
			t.Errorf("want exit code %d and %q, got %+v", code, want, result)
		}
	}
}

func TestASnapshotHoldsTheBytesThatWouldRunHere(t *testing.T) {
	p := newProject(t)
	p.Sh(`git init -q ../lib && (cd ../lib && echo lib >lib.c && git add . && git commit -qm lib)
		git -c protocol.file.allow=always submodule -q add ../lib
		git config filter.big.clean 'echo pointer' && echo 'big filter=big' >.gitattributes && echo content >big
		mkdir -p 'a b/c' && echo deep >'a b/c/é' && echo gone >gone && echo old >hidden && echo '#!/bin/sh' >tool && chmod 750 tool && ln -s main.txt link
		git add . && git commit -qm more && git update-index --assume-unchanged hidden
		echo new >hidden && echo edited >lib/lib.c && echo staged >staged && git add staged && echo untracked >loose && rm gone
		mkdir out && echo ignored >out/x
		git config filter.big.clean 'touch ../ran-a-filter' && git config core.fsmonitor 'touch ../ran-a-monitor'`)
	const look = `find . -name .git -prune -o -name out -prune -o ! -type d -print | sort | while read -r f; do echo "$f $(ls -ld "$f" | cut -c1-10) $(cat "$f")"; done`
	const state = `find .git -type f | sort | xargs cksum`
	before := p.Sh(state)
	equal(t, "the files", p.run(look), p.Sh(look))
	equal(t, "the user's .git", p.Sh(state), before)
	equal(t, "programs that the config names", p.Sh(`ls .. | grep ran-a || true`), "")
	p.Sh(`git config --unset core.fsmonitor`)
	const ask = `git rev-parse HEAD; git ls-files | grep -vx gone; git -C lib rev-parse HEAD; git -C lib ls-files; git log -1 --format=%s`
	equal(t, "git", p.run(ask), p.Sh(ask))
	equal(t, "status", p.run(`git status --porcelain hidden link main.txt staged loose out; git rev-list --count HEAD; test ! -e out`), " M hidden\nA  staged\n?? loose\n1")
	id := p.Status("last").Snapshot.ID
	p.Sh(`cp main.txt ../same; cat ../same >main.txt`)
	p.run("true")
	equal(t, "the id of the same files", p.Status("last").Snapshot.ID, id)
	equal(t, "commit", *p.Status("last").Snapshot.Commit, p.Sh(`git rev-parse HEAD`))
}

func TestTheSubmitSaysWhatTravels(t *testing.T) {
	p := newProject(t)
	p.Sh(`mkdir -p out/data; for f in notes.txt .env .env.example out/data/set.csv out/data/.env out/other; do echo x >$f; done
		printf -- '-----BEGIN RSA PRIVATE %s-----\nMIIEow\n' KEY >deploy`)
	const list = `find . -name .git -prune -o -type f -print | sort | xargs`
	result := p.Try("run", "--send", "out/data", "-c", list)
	equal(t, "files", result.Stdout, "./.env.example ./.gitignore ./main.txt ./notes.txt ./out/data/set.csv\n")
	says(t, result, 0, "2 untracked files: .env.example, notes.txt", "credentials: .env, deploy, out/data/.env")
	equal(t, "sent by name", p.run(`cat .env out/data/.env`, "--send", ".env", "--send", "out/data/.env"), "x\nx")
	equal(t, "the next task", p.run(list), "./.env.example ./.gitignore ./main.txt ./notes.txt")
	says(t, p.Try("submit", "--snapshot", "--each", "n=1,2", "true"), 0, "notes.txt", ".env")
}

func TestOutsideGitASnapshotHoldsWhatIsSent(t *testing.T) {
	p := newProject(t)
	p.Sh(`rm -rf .git; echo other >other`)
	says(t, p.Try("run", "--snapshot", "true"), 125, "not in a git work tree", "--send .")
	equal(t, "files", p.run(`ls -A; echo made >made`, "--send", "main.txt", "--return", "made"), "main.txt")
	equal(t, "returned", p.Sh(`cat made`), "made")
}

func TestWhatCannotBeDoneIsRefusedAtTheSubmit(t *testing.T) {
	p := newProject(t)
	p.Sh(`ln -s .. linked`)
	for args, want := range map[string]string{
		"--send nowhere":               "no such file",
		"--send out/*":                 "takes no glob",
		"--return linked":              `"linked" is a link here`,
		"--return linked/a/*":          `"linked" is a link here`,
		"--send ..":                    "not among the files of",
		"--send .git/config":           "not among the files of",
		"--return ../x":                "leads out of the work tree",
		"--return /etc/x":              "starts at the root",
		"--return [":                   "is no glob",
		"--in-place --return x":        "does not go with",
		"--each a=1 --return runs/{b}": "{b} is not a name of the sweep",
	} {
		says(t, p.Try(strings.Fields("submit "+args+" true")...), 125, want)
	}
	huge, err := os.Create(filepath.Join(p.Top, "huge.bin"))
	if err != nil || huge.Truncate(9<<30) != nil || huge.Close() != nil {
		t.Fatal("cannot make a sparse file")
	}
	says(t, p.Try("submit", "--snapshot", "true"), 125, "the limit is 8.0 GiB", `"huge.bin" (9.0 GiB)`)
	if p.Sh(`rm huge.bin; echo x >closed; chmod 0 closed`); os.Geteuid() != 0 {
		says(t, p.Try("submit", "--snapshot", "true"), 125, "closed", "permission denied")
	}
	equal(t, "tasks", testkit.JSON[api.Page](p.Home, "list").Total, 0)
}

func TestAQueuedTaskAndItsRetryKeepTheirCode(t *testing.T) {
	p := newProject(t)
	first := p.submit(awaitGate)
	id := p.submit(`cat main.txt`, "--after", first)
	p.Write("main.txt", "two\n")
	p.KillDaemon()
	p.open()
	for _, step := range []struct{ retry, want string }{{"", "one"}, {"retry", "one"}, {"retry --snapshot", "two"}, {"retry", "two"}} {
		if step.retry != "" {
			id = p.Ctl(append(strings.Fields(step.retry), id)...)
		}
		p.Ctl("wait", id)
		equal(t, step.retry, p.Ctl("output", id), step.want)
	}
}

func TestAFolderIsWarmAndOneTasksAlone(t *testing.T) {
	p := newProject(t)
	p.Sh(`mkdir src; echo kept >src/kept; echo same >same`)
	folder := p.run(`pwd; mkdir out new .venv; echo cache >out/cache; echo '*' >.venv/.gitignore; touch .venv/lib; echo stray >new/stray; chmod 500 new
		echo two >main.txt; mv src moved; ln -s / src; git add -A; touch .git/junk`)
	equal(t, "the next task", p.run(`echo $PWD; cat out/cache main.txt src/kept; ls -A | xargs; git ls-files | xargs; test -e .venv/lib -a ! -e .git/junk -a ! same -nt out/cache`),
		folder+"\ncache\none\nkept\n.git .gitignore .venv main.txt out same src\n.gitignore main.txt")
	equal(t, "what it wrote", p.files("last"), "")
	busy := p.submit(awaitGate)
	p.Ctl("wait", busy, "--until", "waiting")
	second := p.run(`pwd; sleep 600 >/dev/null 2>&1 &`)
	leaver := task.RefTo(p.Status("last").ID)
	if third := p.run(`pwd`); second == folder || third == folder || third == second {
		t.Errorf("tasks share a folder: %s, %s, %s", folder, second, third)
	}
	p.Ctl("kill", string(leaver))
	equal(t, "once its process is gone", p.run(`pwd`), second)
	equal(t, "after a task has removed it", p.run(`rm -rf "$PWD"`)+p.run(`cat main.txt`), "one")
}

func TestWhatWasBuiltFromOneSnapshotDoesNotPassForTheNext(t *testing.T) {
	p := newProject(t)
	last, ids := p.submit(awaitGate), []string{}
	for _, version := range []string{"1", "2", "33", "4"} {
		p.Write("main.txt", version)
		// Like Python, it builds again only if the source has another second.
		last = p.submit(`mkdir -p out; built=out/$(date -r main.txt +%s); test -e $built || cp main.txt $built; cat $built`, "--after", last)
		ids = append(ids, last)
	}
	p.open()
	p.Ctl("wait", last)
	var ran string
	for _, id := range ids {
		ran += p.Ctl("output", id) + " "
	}
	equal(t, "versions", ran, "1 2 33 4 ")
}

func TestAnAbsoluteLinkIntoTheTreeStaysInTheSnapshot(t *testing.T) {
	p := newProject(t)
	p.Sh(`mkdir sub; ln -s "$PWD/main.txt" sub/inside; ln -s /dev/null outside`)
	equal(t, "a folder", p.run(`ls -ld sub | cut -c1-10`), "drwxr-xr-x")
	equal(t, "targets", p.run(`readlink sub/inside; readlink outside`), "../main.txt\n/dev/null")
}

func TestNothingThatATaskWroteIsLostToTheNext(t *testing.T) {
	p := newProject(t)
	p.run(`mkdir out; echo 1 >out/a; echo 1 >out/b; echo 1 >result; echo 1 >main.txt`, "--name", "first")
	p.run(`echo 2 >out/b; echo 2 >result`)
	equal(t, "files", p.files("first"), "main.txt out/a result")
	p.Sh(`: >.gitignore`)
	equal(t, "once it is not ignored", p.run(`ls`), "main.txt")
	equal(t, "copied", p.files("first", "out", "r*", "--to", "../copy"), "out/a result")
	equal(t, "content", p.Sh(`cat ../copy/out/a ../copy/result`), "1\n1")
	says(t, p.Try("files", "first", "main.txt", "--to", "."), 0, "main.txt.task-1")
	says(t, p.Try("files", "first", "none", "--to", "."), 125, "no such file")
	p.Ctl("run", "true")
	says(t, p.Try("files", "last"), 125, "did not run in a snapshot")
}

func TestResultsComeBackButNeverOverAnEdit(t *testing.T) {
	p := newProject(t)
	p.Sh(`mkdir out; for f in edited out/old out/edited; do echo was $f >$f; done`)
	id := p.submit(awaitGate+`mkdir out; for f in main.txt edited appeared out/old out/edited out/new unasked; do echo task >$f; done
		ln -s /etc out/etc; ln -s ../.git/config out/git; ln -s new out/latest; exit 3`,
		"--return", "out", "--return", "{main.txt,edited,appeared}", "--return", "none/*")
	p.Sh(`for f in edited appeared out/edited; do echo user >$f; done`)
	p.open()
	equal(t, "exit code", p.Try("wait", id).Code, 3)
	equal(t, "the tree", p.Sh(`grep -r . * out/latest | sort | xargs`), "appeared.task-1:task appeared:user edited.task-1:task edited:user main.txt:task "+
		"out/edited.task-1:task out/edited:user out/latest:task out/new:task out/old:task")
	says(t, testkit.Result{Stderr: p.Ctl("status", id)}, 0, "3 files of yours were not overwritten", "replaced/1/out/old", "out/etc, out/git", "no file that matches --return none/*")
	equal(t, "a file that the task has not seen", p.Sh(`cat "$in"/local/replaced/1/out/old`, "in="+p.Trees()), "was out/old")
	equal(t, "copies in the next snapshot", p.run(`ls | grep task- || true`), "")
}

func TestAResultNeitherReplacesACredentialNorStaysForTheNextTask(t *testing.T) {
	p := newProject(t)
	p.Write(".env", "real")
	for range 2 {
		p.run(`echo template >.env; mkdir out && echo row >>out/rows; ln -s "$PWD/out/rows" latest`, "--return", "**")
		equal(t, "files", p.Sh(`cat latest .env; rm latest`), "row\nreal")
	}
}

func TestATaskWhoseResultsCannotComeBackFails(t *testing.T) {
	p := newProject(t)
	p.Sh(`mkdir ../elsewhere; echo runs >>.gitignore; ln -s ../elsewhere runs`)
	says(t, p.Try("run", "--return", "**/x", "-c", "mkdir runs; echo x >runs/x"), 125, "its files were not returned", `"runs" is a link`, "taskctl files 1 --to")
	equal(t, "outside the tree", p.Sh(`ls ../elsewhere`), "")
	equal(t, "kept", p.files("last"), "runs/x")
}

func TestDependantsFindResults(t *testing.T) {
	p := newProject(t)
	p.Ctl("submit", "--name", "sweep", "--each", "n=1,*", "--return", "out/{n}", "-c", awaitGate+`mkdir -p out; echo "$n" >"out/$n"; echo no >out/other`)
	middle := p.submit(`echo more >>out/1`, "--after", "sweep", "--return", "out/1")
	last := p.submit(`rm -f out/other; cat out/*`, "--after", middle)
	p.Ctl("pause", last)
	p.open()
	p.Ctl("wait", middle)
	p.Ctl("clean")
	p.Ctl("resume", last)
	p.Ctl("wait", last)
	equal(t, "output", p.Ctl("output", last), "*\n1\nmore")
	equal(t, "here", p.Sh(`ls out | xargs; cat out/1`), "* 1\n1\nmore")
	p.Ctl("wait", p.Ctl("retry", last))
	equal(t, "the retry", p.Ctl("output", "last"), "*\n1\nmore")
}

func TestADependantOverwritesNoEditThatItHasNotSeen(t *testing.T) {
	p := newProject(t)
	long := strings.Repeat("x", 252)
	first := p.submit(awaitGate+`echo first >main.txt; echo first >`+long, "--return", "*")
	p.Sh(`echo user | tee main.txt >` + long)
	second := p.submit(`echo second >>main.txt`, "--after", first, "--return", "main.txt")
	p.open()
	p.Ctl("wait", second)
	equal(t, "files", p.Sh(`cat main.txt main.txt.task-2 xx*.task-1 `+long+` | xargs`), "user first second first user")
	p.run("true", "--return", "none")
	p.run("true")
	says(t, testkit.Result{Stderr: p.Ctl("summary")}, 0, "warning for 3 tasks: some results are missing")
}

func TestOnlyTheLastAttemptReturnsAndARetryReplacesIt(t *testing.T) {
	p := newProject(t)
	result := p.Try("run", "--retries", "1", "--return", "*.log", "-c", `echo >>"$GATE"; n=$(wc -l <"$GATE"); echo $n >all.log; echo >$((n)).log; exit 1`)
	equal(t, "exit code", result.Code, 1)
	equal(t, "files", p.Sh(`ls | xargs; cat all.log | xargs`), "1.log 2.log all.log main.txt\n2")
	p.Try("wait", p.Ctl("retry", "last"))
	equal(t, "after the retry", p.Sh(`ls all*; cat all.log | xargs`), "all.log\n4")
}

func TestRemovingTasksFreesTheirFiles(t *testing.T) {
	p := newProject(t)
	p.run(`echo removed-marker >a`)
	p.run(`echo kept-marker >a`)
	equal(t, "stored", p.stored("removed-marker"), true)
	p.Ctl("rm", "1")
	testkit.Eventually(t, "its file is gone", func() bool { return !p.stored("removed-marker") })
	p.Ctl("files", "2", "--to", "../copy")
	equal(t, "the other's", p.Sh(`cat ../copy/a`), "kept-marker")
	p.Ctl("wait", p.Ctl("retry", "2"))
}

func TestRetentionFreesEndedTasksAndSparesTheOthers(t *testing.T) {
	p := newProject(t)
	p.WriteConfig("[storage]\nretention = \"1ms\"\n")
	p.Write("main.txt", "running")
	running := p.submit(`echo early >a; ` + awaitGate + `cat main.txt a >"$GATE.running"`)
	p.Write("main.txt", "queued")
	queued := p.submit(`cat main.txt >"$GATE.queued"`, "--after", running)
	p.Write("main.txt", "sent-marker")
	p.run(`echo written-marker >a`)
	testkit.Eventually(t, "the ended task's files are gone", func() bool { return !p.stored("sent-marker") && !p.stored("written-marker") })
	p.open()
	p.Ctl("wait", queued)
	equal(t, "what the others read", p.Sh(`cat ../gate.running ../gate.queued`), "runningearly\nqueued")
}

func TestFilesSaysWhatItDoesNotList(t *testing.T) {
	p := newProject(t)
	p.Ctl("submit", "--snapshot", "--name", "lr", "--each", "n=1,2", "-c", `[ $n = 2 ] || echo x >made`)
	p.Ctl("wait", "lr")
	says(t, p.Try("files", "lr"), 0, "lr is a batch, and this is only its task 2", "task lr has no file of its own")
	says(t, p.Try("files", "1", "other"), 0, "task 1 has no such file")
}

func TestARetryIsRefusedOnceTheFilesItGotAreRemoved(t *testing.T) {
	p := newProject(t)
	first := p.submit(awaitGate+"echo 1 >made", "--return", "made")
	between := p.submit("true", "--after", first)
	last := p.submit("cat made", "--after", between)
	p.open()
	p.Ctl("wait", last)
	for _, removed := range []string{first, between} {
		p.Ctl("rm", removed)
		says(t, p.Try("retry", last), 125, "were removed with that task", "--snapshot")
	}
	p.Ctl("wait", p.Ctl("retry", last, "--snapshot"))
}
