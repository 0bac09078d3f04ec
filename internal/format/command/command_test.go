package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRuns(t *testing.T) {
	for script, want := range map[string]string{
		"sudo -u ci make -j4": "build . make -j4",
		"CI=1 timeout -s KILL 60 env A=b npx --yes jest a.js":   "test . jest a.js",
		"uv run --with rich python -m pytest -q 'a b.py'":       "test . pytest -q a b.py",
		"cd x && sed -i s/a/b/ f && pytest -q a.py | tail -30":  "test x pytest -q a.py filtered",
		"(cd a; cd ../b && go vet ./...); go test | tee log":    "build b go vet ./...; test . go test",
		"go test | tee log | grep FAIL":                         "test . go test filtered",
		"cd \"$D\" && cargo +nightly test >log 2>&1":            "test  cargo +nightly test filtered",
		"bash -euo pipefail -c 'cd /w && npm run test:unit'":    "test /w npm run test:unit",
		"eval 'pnpm --filter web build' 2>/dev/null":            "build . pnpm --filter web build",
		"./tests/runtests.py a; python3 manage.py test":         "test . runtests.py a; test . python3 manage.py test",
		"for p in a b; do go test ./$p; done":                   "test . go test ./$p",
		"cat <<EOF >t.py\nmake test\nEOF\npython reproduce.py":  "",
		"git add . && git commit -m test && echo $(make build)": "",
		"grep -r test . | head; pytest --version; npm run dev":  "",
		"make 'unclosed": "",
	} {
		var runs []string
		for _, s := range ParseText(script).Runs() {
			run := fmt.Sprint(map[Kind]string{Build: "build", Test: "test"}[s.Kind], " ", s.Dir, " ", strings.Join(s.Words, " "))
			if s.Filtered {
				run += " filtered"
			}
			runs = append(runs, run)
		}
		if got := strings.Join(runs, "; "); got != want || Parse([]string{"/bin/sh", "-c", script}).Builds() != (want != "") {
			t.Errorf("%q runs %q, want %q", script, got, want)
		}
	}
}

func TestQuestions(t *testing.T) {
	for name, c := range map[string]struct {
		ask     func(Line) bool
		yes, no []string
	}{
		"OnlyPrints": {
			Line.OnlyPrints,
			[]string{"cd a && git -C b diff | head", "find . -exec cat {} +", "sudo cat f; echo done", "go --help"},
			[]string{"", "cat >f <<EOF\nx\nEOF", "git status && go test", "make | tail", "sed -i s/a/b/ f", "cat log; exit 1"},
		},
		"Selects": {
			Line.Selects,
			[]string{"make 2>&1 | grep -i error", "./x | tail -5; echo $?", "go test | head | tee f", "make >log 2>&1; echo $?; tail -40 log"},
			[]string{"make | tee log", "make | cat", "ls | head; make", "grep x f", "cat f | python x.py", "make; grep x f", "make >log; cat log"},
		},
		"ExitOneIsAnswer": {
			Line.ExitOneIsAnswer,
			[]string{"grep x f", "cd a && diff b c", "[[ -f x ]]", "[ -f x ]", "make | grep x", "make; rg x", "git diff --quiet"},
			[]string{"", "make && grep x f", "grep x f | wc", "grep x f; make", "! grep x f", "git diff", "cat f"},
		},
		"WantsPlain": {
			Line.WantsPlain,
			[]string{"TASKD_PLAIN=1 make", "cd a && env TASKD_PLAIN=1 make", "export TASKD_PLAIN='1'; make", "/bin/taskctl output 3 --lines 1-9 | cat"},
			[]string{"TASKD_PLAIN=0 make", "echo TASKD_PLAIN=1", "taskctl list", "echo taskctl output"},
		},
	} {
		for _, script := range slices.Concat(c.yes, c.no) {
			if got := c.ask(ParseText(script)); got != slices.Contains(c.yes, script) {
				t.Errorf("%s of %q is %v", name, script, got)
			}
		}
	}
}

func TestWithoutValues(t *testing.T) {
	for script, want := range map[string]string{
		"PGPASSWORD='a b' psql  -c 'set x=1'":                  "PGPASSWORD=… psql  -c 'set x=1'",
		`export X=y "Z=w" P; A=(1 2) B=$(C=d e)`:               "export X=… Z=… P; A=… B=…",
		"sudo env -i X=y make --jobs=2 V=1":                    "sudo env -i X=… make --jobs=2 V=1",
		`sh -c "T=s3 curl 'u'"`:                                `sh -c 'T=… curl '\''u'\'''`,
		"docker run -e K=v --env=L=w i; echo $(M=n o)":         "docker run -e K=… --env=L=… i; echo $(M=… o)",
		"K='s 3' run 'unclosed":                                "K=… run 'unclosed",
		`ssh h "K=s make" && ssh h L=t make`:                   `ssh h 'K=… make' && ssh h L=… make`,
		"docker exec c sh -c 'cd a; K=s make'":                 "docker exec c sh -c 'cd a; K=… make'",
		"kubectl exec p -- env K=s make":                       "kubectl exec p -- env K=… make",
		"su ci -c 'export K=s; make'":                          "su ci -c 'export K=…; make'",
		"bash <<EOF\nK=s make $V\nL=$(m) n\nEOF\nls":           "bash <<EOF\nK=… make $V\nL=… n\nEOF\nls",
		"cat >.env <<'E' && make\nK=s\nE":                      "cat >.env <<'E' && make\nK=…\nE",
		"sh <<<'K=s make'":                                     "sh <<<'K=… make'",
		"make test PKG=cart DB_PASS='a b' API_KEY=k":           "make test PKG=cart DB_PASS=… API_KEY=…",
		"mvn -Ddb.password=s --token s --secret -v":            "mvn -Ddb.password=… --token … --secret -v",
		"psql postgres://me:s@p@db:5432/x http://h:80/@a":      "psql postgres://me:…@db:5432/x http://h:80/@a",
		"curl -H 'Authorization: Bearer s' 'u?access_token=s'": "curl -H 'Authorization: …' u?access_token=…",
		"git clone https://tok@h/a https://tok:x@h/b git@h:c":  "git clone https://…@h/a https://…@h/b git@h:c",
		`curl -u me:s -d '{"a":1,"api_key": "s"}' u`:           `curl -u … -d '{"a":1,"api_key": …' u`,
		"mysql -uroot -ps; sshpass -p s ssh h":                 "mysql -uroot …; sshpass -p … ssh h",
		"aws configure set aws_secret_access_key s":            "aws configure set aws_secret_access_key …",
		"tool 'Server=h;Pwd=s' 'u:s@tcp(h)/d' --auth s":        "tool 'Server=h;Pwd=…' 'u:…@tcp(h)/d' --auth …",
		"pytest -k test_token a/ --no-auth b/ pkg:test@1":      "pytest -k test_token a/ --no-auth b/ pkg:test@1",
		"ssh h curl --api-key s":                               "ssh h curl --api-key …",
		"pytest -k token --max-tokens=9 --bypass=1 t.py":       "pytest -k token --max-tokens=9 --bypass=1 t.py",
		"env K=v": "env K=…",
	} {
		if got := WithoutValues(script); got != want {
			t.Errorf("%q became %q, want %q", script, got, want)
		}
	}
	for script, want := range map[string]bool{"make test V=1": true, "V=1 make test": false, "make test TOKEN=s": false} {
		if got := Parse([]string{"sh", "-c", WithoutValues(script)}).Steps[0].KnowsVariables(); got != want {
			t.Errorf("the values of %q are known: %v", script, got)
		}
	}
}
