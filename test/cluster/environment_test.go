package cluster_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// holds reports whether any file below the folder has the text.
func holds(folder, text string) (found bool) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			found = found || bytes.Contains(content, []byte(text))
		}
		return nil
	})
	return found
}

func TestOnlyNamedVariablesTravel(t *testing.T) {
	s := newSite(t)
	laptop, box := s.submitter("laptop"), s.machine("box")
	box.Info() // the daemon has another PATH than the shell that joins
	check(t, os.Mkdir(filepath.Join(box.Work, "tools"), 0o700))
	box.write("tools/only-here", "#!/bin/sh\necho \"$HOME,$OWN,$GIVEN\"; until test -e gate; do sleep 0.01; done\n")
	box.Env = append(box.Env, "PATH="+filepath.Join(box.Work, "tools")+":/usr/bin:/bin")
	box.Ctl("join", box.via(s.Invite("worker")), "--name", "box")
	box.Ctl("shutdown")
	box.Env = box.Env[:len(box.Env)-1]

	laptop.Env = append(laptop.Env, "OWN=own-secret", "GIVEN=exported")
	id := laptop.Ctl(words("submit --on box --env GIVEN=given-secret only-here")...)
	testkit.Eventually(t, "the hub has the offer", func() bool { return holds(s.Dir, "given-secret") })
	equal(t, "the submitter's own variable at the hub or on its disk", holds(s.Dir, "own-secret") || holds(laptop.Dir, "own-secret"), false)
	box.Info()
	laptop.Ctl("wait", id, "--until", "secret")
	equal(t, "variables", laptop.Ctl("output", id), box.Work+",,given-secret")
	testkit.Eventually(t, "the value leaves the hub and the owner while the task runs", func() bool {
		return !holds(s.Dir, "given-secret") && !holds(laptop.Dir, "given-secret")
	})
	box.write("gate", "")
	laptop.Ctl("wait", id)
	laptop.refused([]string{"retry", id}, "--env GIVEN=VALUE")
	again := laptop.Ctl("retry", id, "--env", "GIVEN=again")
	laptop.Ctl("wait", again)
	equal(t, "variables of the retry", laptop.Ctl("output", again), box.Work+",,again")
}

func TestTheFolderIsTheSameOrRelativeToHome(t *testing.T) {
	_, laptop, box := trio(t)
	for _, m := range []*machine{laptop, box} {
		check(t, os.Mkdir(filepath.Join(m.Work, "a b"), 0o700))
	}
	equal(t, "inside", laptop.Ctl("run", "--on", "gpu", "--cwd", "a b", "pwd"), filepath.Join(box.Work, "a b"))
	outside := t.TempDir()
	equal(t, "outside", laptop.Ctl("run", "--on", "gpu", "--cwd", outside, "pwd"), outside)
	check(t, os.Mkdir(filepath.Join(laptop.Work, "mine"), 0o700))
	laptop.refused(words("run --on gpu --cwd mine pwd"), "machine box", filepath.Join(box.Work, "mine")+" does not exist")
	equal(t, "state", laptop.Status("last").State, task.Failed)
}

func TestOtherCodeIsPointedOut(t *testing.T) {
	_, laptop, box := trio(t)
	git := func(m *machine, args ...string) {
		command := exec.CommandContext(t.Context(), "git", slices.Concat(words("-c user.name=t -c user.email=t@example.com"), args)...)
		command.Dir, command.Env = m.Work, m.Env
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
	}
	expect := func(want string) {
		t.Helper()
		said := laptop.Try(words("run --on gpu --in-place --cwd code true")...).Stderr
		equal(t, "status agrees with run", strings.Contains(laptop.Ctl("status", "last"), "other code"), want != "")
		if want == "" {
			equal(t, "warning", said, "")
		}
		contains(t, said, want)
	}
	git(laptop, "init", "-q", "code")
	laptop.write("code/main.c", "one")
	git(laptop, words("-C code add .")...)
	git(laptop, words("-C code commit -qm one")...)
	check(t, os.Mkdir(filepath.Join(box.Work, "code"), 0o700))
	expect("not in a git work tree")
	git(box, "clone", "-q", filepath.Join(laptop.Work, "code"))
	expect("")
	laptop.write("code/main.c", "two")
	expect("lacks the submitter's uncommitted changes")
	box.write("code/main.c", "six")
	expect("uncommitted changes differ")
	box.write("code/main.c", "two")
	git(box, words("-C code add .")...)
	expect("")
	laptop.Ctl(words("run --on gpu --in-place --cwd code touch result")...)
	expect("")
	laptop.write("code/result", "")
	check(t, os.Chmod(filepath.Join(laptop.Work, "code/result"), 0o600))
	expect("")
	box.write("code/new.c", "")
	expect("uncommitted changes differ")
	git(box, words("-C code commit -qm two")...)
	expect("it is at commit")
	contains(t, laptop.Try("wait", laptop.Ctl("retry", "last")).Stderr, "it is at commit")
	contains(t, laptop.Ctl("list"), "it is at commit")
	contains(t, laptop.Ctl("summary", "last"), "warning for 1 task: machine box has other code: it is at commit")
}
