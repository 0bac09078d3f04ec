package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const commitAll = "git add -A && git commit -qm change"

// repository has a commit with a few files, and ignores build and *.log.
type repository struct {
	*testing.T
	tree *Tree
}

func newRepository(t *testing.T, options string) repository {
	t.Parallel()
	r := repository{t, Open(t.TempDir())}
	r.sh(`git init -q ` + options + ` . && mkdir src && echo one >src/a && echo two >src/b && echo three >'src.c d' &&
		ln -s src/a link && printf 'build\n*.log\n' >.gitignore && ` + commitAll)
	return r
}

func (r repository) sh(script string) string {
	r.Helper()
	command := exec.CommandContext(r.Context(), "sh", "-ec", script)
	command.Dir = r.tree.top
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
	out, err := command.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repository) list() *Listing {
	r.Helper()
	listing, err := r.tree.List(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	return listing
}

func (r repository) fingerprint() Fingerprint {
	r.Helper()
	found, err := r.tree.Fingerprint(r.Context(), r.list())
	if err != nil {
		r.Fatal(err)
	}
	return found
}

// later returns a time that is after every write so far, by the clock of files too.
func later() time.Time {
	time.Sleep(2 * clockTick())
	return time.Now()
}

const addSubmodule = `git init -q build/lib && (cd build/lib && echo lib >f && ` + commitAll + `) &&
	git submodule -q add ./build/lib lib && git config -f .gitmodules submodule.lib.ignore dirty && ` + commitAll

func TestEveryEditShows(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, edit, undo string }{
		"same size and time": {"", "cp -p src/a build; echo eno >src/a; touch -r build src/a", "echo one >src/a"},
		"assume-unchanged":   {"git update-index --assume-unchanged src/a", "echo x >src/a", "echo one >src/a"},
		"skip-worktree":      {"git update-index --skip-worktree src/a", "rm src/a", "echo one >src/a"},
		"staged":             {"", "echo x >src/a; git add src/a", "echo one >src/a"},
		"untracked":          {"", "echo x >src/new", "rm src/new"},
		"mode":               {"git config core.fileMode false", "chmod +x src/a", "chmod -x src/a"},
		"link":               {"", "ln -sf src/b link", "ln -sf src/a link"},
		"rename":             {"", "mv src/a src/z", "mv src/z src/a"},
		"folder by a link":   {"", "mv src build; ln -s build src", "rm src; mv build src"},
		"pipe":               {"", "rm src/a; mkfifo src/a", "rm src/a; echo one >src/a"},
		"submodule":          {addSubmodule, "echo x >lib/f", "echo lib >lib/f"},
		"other work tree":    {"cp -R . ../copy; git config core.worktree $PWD/../copy", "echo x >src/new", "rm src/new"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, "")
			r.sh(c.before)
			clean := r.fingerprint()
			if !clean.Clean || clean.Commit != r.sh("git rev-parse HEAD") {
				t.Fatalf("before the edit: %+v", clean)
			}
			r.sh(c.edit)
			if edited := r.fingerprint(); edited.Clean || edited.Files == clean.Files || edited.Commit != clean.Commit {
				t.Errorf("%+v after the edit, %+v before", edited, clean)
			}
			r.sh(c.undo)
			if undone := r.fingerprint(); undone != clean {
				t.Errorf("%+v with the edit undone, %+v before", undone, clean)
			}
		})
	}
}

func TestTheSameFilesKeepTheirNameThroughACommit(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			r := newRepository(t, "--object-format="+format)
			r.sh("echo x >src/a; echo y >new")
			edited := r.fingerprint()
			r.sh(commitAll + "; touch src/b; echo z >run.log")
			if got := r.fingerprint(); !got.Clean || got.Files != edited.Files || got.Commit == edited.Commit {
				t.Errorf("%+v after the commit, %+v before", got, edited)
			}
		})
	}
}

func TestBeforeTheFirstCommitNothingIsClean(t *testing.T) {
	r := newRepository(t, "")
	r.sh("rm -rf .git; git init -q .")
	if got := r.fingerprint(); got.Clean || got.Commit != "" || got.Files == "" {
		t.Errorf("%+v", got)
	}
}

func TestChangedSince(t *testing.T) {
	t.Parallel()
	for during, want := range map[string]bool{
		"true":                               false,
		"mkdir src/build; echo >src/build/o": false,
		"echo >run.log":                      false,
		"mkdir c; echo '*' >c/.gitignore":    false,
		commitAll:                            false,
		"echo one >src/a":                    true,
		"echo >src/new":                      true,
		"rm src/a":                           true,
		"rm src/a; echo >src/run.log":        true,
		"rm extra/old; echo >run.log":        true,
		"rm -r extra":                        true,
		"echo >src/new; rm src/new":          true,
		"git stash -qu; git stash pop -q":    true,
		"touch -t 200001010000 src/a":        true,
	} {
		t.Run(during, func(t *testing.T) {
			r := newRepository(t, "")
			r.sh("mkdir extra; echo >extra/old")
			r.list()
			began := later()
			later()
			r.sh(during)
			listing := r.list()
			if got := listing.ChangedSince(began); got != want {
				t.Errorf("got %t", got)
			}
			if got := listing.KnownChangedSince(began); got != (want && during != "echo >src/new; rm src/new") {
				t.Errorf("of the known files, got %t", got)
			}
		})
	}
}

func TestALookRunsNothingAndWritesNothing(t *testing.T) {
	r := newRepository(t, "")
	trap := filepath.Join(t.TempDir(), "trap")
	if err := os.WriteFile(trap, []byte("#!/bin/sh\necho ran >\"$0.ran\"\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.sh(addSubmodule + `; echo '* filter=f diff=f' >.git/info/attributes; touch src/a lib/f
		for key in core.fsmonitor core.pager filter.f.clean filter.f.process diff.f.textconv remote.origin.uploadpack; do
			git config $key ` + trap + `; git -C lib config $key ` + trap + `
		done`)
	began := later()
	if got := r.fingerprint(); !got.Clean {
		t.Errorf("%+v", got)
	}
	_ = filepath.WalkDir(r.tree.top, func(path string, _ os.DirEntry, _ error) error {
		if now, _ := lstat(path); now.changedSince(began) {
			t.Errorf("%s was written", path)
		}
		return nil
	})
	// A partial clone fetches the objects that it lacks.
	r.sh(`git config remote.origin.url .; git config remote.origin.promisor true; git config protocol.file.allow always
		rm -f .git/objects/$(git rev-parse HEAD:src | sed 's|..|&/|')`)
	r.tree = Open(r.tree.top)
	if got := r.fingerprint(); got.Clean {
		t.Errorf("without the commit's trees: %+v", got)
	}
	if _, err := os.Stat(trap + ".ran"); err == nil {
		t.Error("a program of the config was run")
	}
	if r.sh("git status >/dev/null 2>&1 || true; cat "+trap+".ran") != "ran" {
		t.Error("git status does not run it either, so this checks nothing")
	}
}

func TestAllHasTheFilesThatWouldRun(t *testing.T) {
	r := newRepository(t, "")
	r.sh(addSubmodule + "; rm src/b; echo >new; echo >lib/new; echo >run.log; git init -q other; echo >other/f")
	var got []string
	for f := range r.list().All() {
		if !f.Tracked {
			f.Path += "?"
		}
		got = append(got, f.Path)
	}
	want := []string{".gitignore", ".gitmodules", "lib/f", "lib/new?", "link", "new?", "other/f?", "src.c d", "src/a"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestProject(t *testing.T) {
	r := newRepository(t, "")
	top, _ := filepath.EvalSymlinks(r.tree.top)
	outside := filepath.Dir(top)
	r.sh("mkdir -p src/.git ../plain; ln -s $PWD/src ../way; git worktree add -q ../linked")
	for folder, want := range map[string]string{
		top + "/src": top, outside + "/way": top, outside + "/plain": outside + "/plain", outside + "/linked/src": outside + "/linked",
	} {
		if got, err := Project(folder); got != want || err != nil {
			t.Errorf("%s: got %s, %v", folder, got, err)
		}
	}
}
