// Package history_test drives real test runners through taskctl, and holds what is said of earlier runs to what happened.
package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

// A runner's project has the tests alpha, beta and gamma, in this order. Each fails
// with what the file broken says of it, or the ignored file luck.
type runner struct {
	command   string
	one       string // the command for the test %s alone
	failFast  string
	files     map[string]string
	file      string // of the tests
	start     string
	test      string // %[1]s is its name, %[2]s its subject, and %[3]s empty or skip
	skip      string
	breakLoad string // added to the file, it keeps any test from running
}

var (
	goTest = runner{
		command: "go test ./...", one: "go test -run Test_%s .", failFast: "go test -failfast ./...",
		files: map[string]string{"go.mod": "module example.com/shop\n\ngo 1.26\n"}, file: "shop_test.go",
		start: `package shop

import ("os"; "regexp"; "testing")

func fault(subject string) string {
	broken, _ := os.ReadFile("broken")
	luck, _ := os.ReadFile("luck")
	return regexp.MustCompile(subject + "=\\w+").FindString(string(broken) + " " + string(luck))
}
`,
		test: "\nfunc Test_%[1]s(t *testing.T) {\n\t%[3]s\n\tif got := fault(%[2]q); got != \"\" {\n\t\tt.Errorf(\"got %%s\", got)\n\t}\n}\n",
		skip: "t.Skip()", breakLoad: "\nvar _ = undefined\n",
	}
	unittest = runner{
		command: "python3 -m unittest", one: "python3 -m unittest test_shop.Shop.test_%s", failFast: "python3 -m unittest -f", file: "test_shop.py",
		start: `import pathlib, re, unittest

def fault(subject):
    return "".join(re.findall(subject + r"=\w+", pathlib.Path("broken").read_text() + " " + pathlib.Path("luck").read_text()))

class Shop(unittest.TestCase):
`,
		test: "    %[3]s\n    def test_%[1]s(self):\n        self.assertEqual(fault(%[2]q), '')\n",
		skip: "@unittest.skip('later')", breakLoad: "\nimport undefined\n",
	}
	nodeTest = runner{
		command: "node --test", one: "node --test --test-name-pattern=%s", file: "shop.test.js",
		start: `const test = require("node:test"), assert = require("node:assert"), fs = require("node:fs");
const fault = (subject) => (fs.readFileSync("broken") + " " + fs.readFileSync("luck")).match(subject + "=\\w+")?.[0] ?? "";
`,
		test: "\ntest(%[1]q, {%[3]s}, () => {\n  assert.equal(fault(%[2]q), \"\");\n});\n",
		skip: "skip: true", breakLoad: "\nconst = ;\n",
	}
)

func (r runner) with(from, to string) runner {
	r.command, r.one, r.failFast = strings.Replace(r.command, from, to, 1), strings.Replace(r.one, from, to, 1), strings.Replace(r.failFast, from, to, 1)
	return r
}

// source has a test for each word: NAME, NAME=SUBJECT, or -NAME to skip it.
func (r runner) source(tests string) string {
	text := r.start
	for _, word := range strings.Fields(tests) {
		word, skipped := strings.CutPrefix(word, "-")
		name, subject, renamed := strings.Cut(word, "=")
		if !renamed {
			subject = name
		}
		text += fmt.Sprintf(r.test, name, subject, map[bool]string{true: r.skip}[skipped])
	}
	return text
}

func eachRunner(t *testing.T, try func(*project, runner)) {
	t.Parallel()
	runners := map[string]runner{"go": goTest, "unittest": unittest, "node": nodeTest}
	if testkit.IsLong() {
		runners["go -v"], runners["unittest -v"] = goTest.with("test", "test -v"), unittest.with("unittest", "unittest -v")
	}
	for name, r := range runners {
		t.Run(name, func(t *testing.T) {
			if name != "unittest" {
				testkit.Slow(t)
			}
			p := newProject(t)
			for name, text := range r.files {
				p.write(name, text)
			}
			p.write(r.file, r.source("alpha beta gamma"))
			p.write("luck", "")
			try(p, r)
		})
	}
}

func TestFixBreakAndChange(t *testing.T) {
	eachRunner(t, func(p *project, r runner) {
		p.write("broken", "alpha=1 beta=1")
		p.commit()
		p.run(r.command).is("alpha beta")

		p.write("broken", "alpha=1 beta=2 gamma=1")
		p.write(r.file, "\n\n"+r.source("alpha beta gamma"))
		second := p.run(r.command).is("alpha:same:head1 beta:changed gamma:new since1")
		second.says("[Since task 1: 1 new, 1 changed, 1 as before]\n[Failed on this commit without edits in task 1: ")

		p.write("broken", "gamma=1")
		p.run("cd . && echo testing && " + r.command + " 2>&1 | tail -500").is("gamma:same since2 gone:alpha gone:beta").
			says("[Since task 2: 1 as before, 2 no longer failing]\n")

		p.write("broken", "")
		p.run(r.command).is("since3 gone:gamma").says("[Since task 3: 1 no longer failing]\n")
	})
}

func TestATestThatDidNotRunIsNotFixed(t *testing.T) {
	eachRunner(t, func(p *project, r runner) {
		p.write("broken", "alpha=1 gamma=1")
		p.run(r.command).is("alpha gamma")
		for _, tests := range []string{"alpha beta -gamma", "alpha beta", "alpha beta delta=beta", "alpha beta delta=gamma"} {
			p.write(r.file, r.source(tests))
			p.run(r.command).hasNoneGone()
			p.write(r.file, r.source("alpha beta gamma"))
			if got := p.run(r.command).words(); !slices.Contains(got, "gamma:same") {
				p.T.Errorf("after %s: %s", tests, got)
			}
		}
	})
}

func TestARunThatStopsEarlyTellsNothingOfTheRest(t *testing.T) {
	eachRunner(t, func(p *project, r runner) {
		p.write("broken", "alpha=1 gamma=1")
		p.run(r.command + " 2>&1 | head -2")
		if r.failFast != "" {
			p.run(r.failFast).hasNoneGone()
		}
		if got := p.run(r.command).words(); !slices.Contains(got, "gamma") {
			p.T.Errorf("no earlier run held gamma: %s", got)
		}
		for _, command := range []string{r.failFast, r.command + " 2>&1 | head -3", r.command + " 2>&1 | tail -2", "false && " + r.command} {
			if command != "" {
				p.run(command).hasNoneGone()
			}
		}
		p.write(r.file, r.source("alpha beta gamma")+r.breakLoad)
		p.run(r.command).hasNoneGone()
	})
}

func TestANarrowRunAndAWideOne(t *testing.T) {
	eachRunner(t, func(p *project, r runner) {
		p.write("broken", "alpha=1 gamma=1")
		p.run(fmt.Sprintf(r.one, "alpha")).is("alpha")
		p.run(r.command).is("alpha:same gamma since1").says("[Since task 1: 1 as before, 1 not compared]")
		p.run(fmt.Sprintf(r.one, "beta")).is("since2")
		p.write("broken", "alpha=1 beta=1")
		p.run(fmt.Sprintf(r.one, "gamma")).is("since2 gone:gamma")
		if got := p.run(r.command).hasNoneGone().words(); !slices.Contains(got, "alpha:same") || !slices.Contains(got, "beta:new") {
			p.T.Errorf("got %s", got)
		}
	})
}

func TestFlakes(t *testing.T) {
	eachRunner(t, func(p *project, r runner) {
		p.write("broken", "")
		p.commit()
		p.write("notes", "an edit")
		p.run(r.command).is("")
		p.write("luck", "beta=1")
		p.run(r.command).is("beta:new:flaky1 since1").says("[May be flaky, did not fail with the same files in task 1: ")
		p.run("touch notes; " + r.command).is("beta:same since2")
		p.write("luck", "")
		p.run(r.command).is("since3 gone:beta")
		p.write("luck", "beta=1")
		p.write("notes", "another")
		p.run(r.command).is("beta:new since4")
		p.write("luck", "")
		p.run(r.command).says("[May be flaky, failed with the same files in task 5: ")
	})
}
