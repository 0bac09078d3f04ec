package terminal

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"taskd/internal/format"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// zsh's usual Tab expands $(...) by itself, for any command and before any completion.
var shells = map[string]struct {
	command []string
	setUp   string
}{
	"bash":           {bash, `bind 'set show-all-if-ambiguous on'; eval "$(taskctl completion bash)"`},
	"zsh":            {[]string{"zsh", "-f"}, `autoload compinit; compinit -u -D; bindkey '^I' complete-word; eval "$(taskctl completion zsh)"`},
	"zsh from fpath": {[]string{"zsh", "-f"}, `mkdir f; taskctl completion zsh >f/_taskctl; fpath+=($PWD/f); autoload compinit; compinit -u -D; bindkey '^I' complete-word`},
	"fish":           {[]string{"fish", "--no-config", "--private", "-C", "function fish_prompt; echo '" + prompt + " '; end; set fish_autosuggestion_enabled 0"}, `taskctl completion fish | source`},
}

func inEachShell(t *testing.T, test func(*testing.T, *testkit.Home, *terminal)) {
	for name, shell := range shells {
		t.Run(name, func(t *testing.T) {
			if name != "bash" {
				testkit.Slow(t)
			}
			t.Parallel()
			h := testkit.NewHome(t)
			term := openTerminal(t, h, 120, 40, shell.command...)
			term.enter(shell.setUp + "; echo set''up")
			term.sees("^setup$")
			test(t, h, term)
		})
	}
}

// tab types a line afresh, and presses Tab.
func (term *terminal) tab(line string) {
	term.t.Helper()
	term.press("C-e", "C-u")
	term.enter("clear")
	term.sees(`\A` + prompt + `\s*\z`)
	term.write(line)
	term.press("Tab")
}

func TestCompletionFinishesTheWord(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, h *testkit.Home, term *terminal) {
		h.Ctl("group", "set", "builds", "--parallel", "2")
		finished(h, "true", "--name", "website")
		h.Ctl("submit", "--name", "worker", "--", "sleep", "600")
		finished(h, "true", "--name", "lint:css")
		writeFile(h, "jobs.txt", "")
		if err := os.Mkdir(filepath.Join(h.Work, "jobsite"), 0o700); err != nil {
			t.Fatal(err)
		}
		for typed, want := range map[string]string{
			"subm":                    "submit",
			"help subm":               "help submit",
			"group se":                "group set",
			"group rm bu":             "group rm builds",
			"output 1 --fol":          "output 1 --follow",
			"output --view git-d":     "output --view git-diff",
			"output --view=git-l":     "output --view=git-log",
			"list --state lost,ru":    "list --state lost,running",
			"submit --group bu":       "submit --group builds",
			"submit --after we":       "submit --after website",
			"submit --batch jobs.":    "submit --batch jobs.txt",
			"submit --batch=jobs.":    "submit --batch=jobs.txt",
			"submit --cwd jo":         "submit --cwd jobsite/",
			"run -- taskct":           "run -- taskctl",
			"run -- cat --view jobs.": "run -- cat --view jobs.txt",
			"condense jobs.":          "condense jobs.txt",
			"status --json la":        "status --json last",
			"status lint:c":           "status lint:css",
			"kill w":                  "kill worker",
			"retry w":                 "retry website",
			"wait worker w":           "wait worker website",
			"summ":                    "summary",
			"summary work":            "summary worker",
			"run --view br":           "run --view brief",
			"list --order=q":          "list --order=queue",
			"output 1 --baseline we":  "output 1 --baseline website",
			"run --baseline jobs.":    "run --baseline jobs.txt",
			"run --shell taskct":      "run --shell taskctl",
			"completion f":            "completion fish",
		} {
			term.tab("taskctl " + typed)
			term.sees("^" + prompt + " taskctl " + regexp.QuoteMeta(want) + "$")
		}
		term.tab("taskctl status ")
		term.sees(`(^|\s)3\s`, `(^|\s)2\s`, `(^|\s)1\s`, "website", "worker", "last", "!jobs")
	})
}

func TestCompletedNamesStayText(t *testing.T) {
	t.Parallel()
	names := map[string]string{ // by what is typed
		"a":   "a b; touch ran",
		"b":   "b$(touch ran)`touch ran`",
		"'c":  "c it's * $HOME",
		`"d`:  `d "!x" \ $(touch ran)`,
		`e\ `: "e 日本:語=@x",
	}
	inEachShell(t, func(t *testing.T, h *testkit.Home, term *terminal) {
		for typed, name := range names {
			id := finished(h, "true", "--name", name)
			term.tab("taskctl status " + typed)
			term.press("Enter")
			term.sees(`^id +` + id + `$`)
		}
		finished(h, "true", "--name", "title\x1b]2;changed\a")
		finished(h, "echo '\x1b]2;changed\a'", "--name", "tidy")
		term.tab("taskctl status ti")
		term.sees("taskctl status tidy$")
		if exists(h, "ran") {
			t.Error("a name was run")
		}
	})
}

func TestCompletionRunsNothing(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, h *testkit.Home, term *terminal) {
		for _, line := range []string{"run -- touch ran ", "run -c 'touch ran' ", "submit -- touch ran --", "status $(touch ran) ", `status "$(touch ran)`, "rm --force ", "group rm "} {
			term.tab("taskctl " + line)
		}
		term.tab("taskctl subm")
		term.sees("taskctl submit$")
		if exists(h, "ran") || exists(h, "home/"+filepath.Base(h.Database())) {
			t.Error("a Tab ran the line or started a daemon")
		}
	})
}

func TestCompletionOfAnUnknownShellIsRefused(t *testing.T) {
	result := testkit.NewHome(t).Try("completion", "tcsh")
	if result.Code != task.ExitOwnFailure || result.Stdout != "" || !strings.Contains(result.Stderr, "bash, zsh or fish") {
		t.Errorf("got %+v", result)
	}
}

// offered returns the words that a Tab at the end of the line would offer.
func offered(h *testkit.Home, line string) (words []string) {
	for _, row := range strings.Split(h.Ctl("__complete", "taskctl "+line), "\n")[1:] {
		word, _, _ := strings.Cut(row, "\t")
		words = append(words, word)
	}
	return words
}

func TestALongQueueHidesNoRunningTaskFromCompletion(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Ctl("submit", "--name", "server", "--", "sleep", "600")
	h.Ctl("submit", "--", "sleep", "600")
	h.Ctl("pause", "2")
	finished(h, "true")
	writeFile(h, "jobs", strings.Repeat("true\n", 1100))
	h.Ctl("submit", "--batch", "jobs", "--after", "server")
	for line, want := range map[string][]string{"kill ": {"server", "1", "2", "1103"}, "output ": {"server", "1", "2", "3", "1103"}} {
		got := offered(h, line)
		if slices.ContainsFunc(want, func(word string) bool { return !slices.Contains(got, word) }) || slices.Contains(got, "3") != slices.Contains(want, "3") {
			t.Errorf("%sgets %q, want %q among them", line, got, want)
		}
	}
}

func TestASlowDaemonHidesNoTaskFromCompletion(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	finished(h, "true", "--name", "done")
	h.Ctl("submit", "--name", "server", "--", "sleep", "600")
	h.Ctl("submit", "--name", "client", "--after", "server", "--", "true")
	got := offered(delayedBy(h, time.Second), "output ")
	if want := []string{"server", "2", "client", "3", "done", "1", "last"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// delayedBy returns a home whose socket passes each request on to h's daemon after a delay.
func delayedBy(h *testkit.Home, delay time.Duration) *testkit.Home {
	front := testkit.NewHome(h.T)
	if err := os.Mkdir(front.Dir, 0o700); err != nil {
		h.T.Fatal(err)
	}
	listener, err := home.Listen(front.Socket())
	if err != nil {
		h.T.Fatal(err)
	}
	relay := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			time.Sleep(delay)
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "taskd"
		},
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return home.Dial(h.Socket())
		}},
	}}}
	relay.Start()
	h.T.Cleanup(relay.Close)
	front.Env = append(front.Env, "TASKD_CONFIG="+h.Config)
	return front
}

func TestAStoppedDaemonDoesNotFreezeATab(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	finished(h, "true")
	defer testkit.Suspend(t, h.Info().Pid)()
	if got := h.Try("__complete", "taskctl output "); got != (testkit.Result{Stdout: "words\n"}) {
		t.Errorf("got %+v, want no offer and no complaint", got)
	}
}

func TestCompletionOffersWhatAVerbOrOptionTakes(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Ctl("group", "set", "gpu", "--parallel", "1")
	finished(h, "true", "--name", "passed")
	finished(h, "false", "--name", "broke")
	h.Ctl("submit", "--name", "runs", "--", "sleep", "600")
	h.Ctl("submit", "--name", "waits", "--after", "runs", "--", "true")
	for line, want := range map[string]string{
		"move ":              "waits 4 last",
		"move --to-group ":   "gpu",
		"kill ":              "runs 3 waits 4 last",
		"kill --name ":       "runs waits",
		"retry --name ":      "broke passed",
		"summary runs 4 ":    "3 waits broke 2 passed 1 last",
		"run --after-any ":   "runs 3 waits 4 broke 2 passed 1 last",
		"run --baseline ":    "passed 1 none",
		"setup ":             "claude-code codex gemini-cli opencode",
		"list --order ":      "newest queue",
		"submit --each ":     "",
		"group set --slots ": "",
	} {
		if got := strings.Join(offered(h, line), " "); got != want {
			t.Errorf("%sgets %q, want %q", line, got, want)
		}
	}
	for _, verb := range []string{"list", "wait", "kill", "retry", "rm", "pause", "resume", "move", "summary"} {
		if got := offered(h, verb+" --state "); !slices.Contains(got, "timed_out") {
			t.Errorf("%s --state gets %q", verb, got)
		}
	}
	for _, verb := range []string{"submit", "run", "output", "search"} {
		names := offered(h, verb+" --encoding ")
		if !slices.Contains(names, "gbk") {
			t.Errorf("%s --encoding gets %q", verb, names)
		}
		for _, name := range names {
			if _, err := format.CheckEncoding(name); err != nil {
				t.Error(err)
			}
		}
	}
}
