package history_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"taskd/internal/api"
	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// project is a home whose commands run in a folder beside it.
type project struct{ *testkit.Home }

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{testkit.NewHome(t)}
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOFLAGS=-count=1 -vet=off", "GOTOOLCHAIN=local", "PYTHONDONTWRITEBYTECODE=1")
	work := p.Work
	t.Cleanup(func() { p.Work = work }) // where Close looks for reports of races
	p.Work = filepath.Join(work, "project")
	p.write(".gitignore", "luck\n")
	return p
}

// write returns once the clock of files has moved on, or the edit might be one during the next run.
func (p *project) write(name, text string) {
	p.T.Helper()
	path := filepath.Join(p.Work, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.T.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		p.T.Fatal(err)
	}
	time.Sleep(longestTick)
}

const longestTick = 10 * time.Millisecond

func (p *project) commit() {
	git := exec.CommandContext(p.T.Context(), "sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm files")
	git.Dir, git.Env = p.Work, p.Env
	if said, err := git.CombinedOutput(); err != nil {
		p.T.Fatalf("%v: %s", err, said)
	}
	time.Sleep(longestTick)
}

// answer is a brief view.
type answer struct {
	api.Output
	t testing.TB
}

func (p *project) brief(verb string, args ...string) answer {
	p.T.Helper()
	return answer{testkit.JSON[api.Output](p.Home, verb, append([]string{"--view=brief"}, args...)...), p.T}
}

func (p *project) run(command string, options ...string) answer {
	p.T.Helper()
	return p.brief("run", append(options, "-c", command)...)
}

var greek = regexp.MustCompile(`alpha|beta|gamma|delta`)

// words has one for each failure, for the run compared with, and for each failure that is no more.
func (a answer) words() (words []string) {
	for _, f := range a.Failures {
		word := f.Kind
		if f.Name != nil && greek.MatchString(*f.Name) {
			word = greek.FindString(*f.Name)
		}
		if f.Change != nil {
			word += ":" + *f.Change
		}
		if f.FailedOnHead != nil {
			word += fmt.Sprint(":head", *f.FailedOnHead)
		}
		if f.PassedWithSameFiles != nil {
			word += fmt.Sprint(":flaky", *f.PassedWithSameFiles)
		}
		words = append(words, word)
	}
	if a.Previous != nil {
		words = append(words, fmt.Sprint("since", *a.Previous))
	}
	for _, name := range a.NoLongerFailing {
		words = append(words, "gone:"+greek.FindString(name))
	}
	return words
}

func (a answer) is(want string) answer {
	a.t.Helper()
	if got := strings.Join(a.words(), " "); got != want {
		a.t.Errorf("task %d: got %q, want %q, of:\n%s", a.Task.ID, got, want, a.Content)
	}
	return a
}

func (a answer) says(text string) answer {
	a.t.Helper()
	if !strings.Contains(a.Content, text) {
		a.t.Errorf("task %d does not say %q:\n%s", a.Task.ID, text, a.Content)
	}
	return a
}

// hasNoneGone is about the project's tests, not about an error that kept them from running.
func (a answer) hasNoneGone() answer {
	a.t.Helper()
	if greek.MatchString(strings.Join(a.NoLongerFailing, " ")) {
		a.t.Errorf("task %d calls %q no longer failing:\n%s", a.Task.ID, a.NoLongerFailing, a.Content)
	}
	return a
}
