package mcpserver_test

import (
	"strings"
	"testing"
)

func newProfiledAgent(t *testing.T, env ...string) *agent {
	return connect(newHome(t, env...), nil, "--profile", "agent")
}

func TestProfileHasNoLineLimit(t *testing.T) {
	a := newProfiledAgent(t)
	a.Ctl("run", "-c", "seq 300 > file")
	equal(t, a.execute("cat file").view, seq(1, 300))
	equal(t, a.call("task_wait", args{"ids": 2}).view, seq(1, 300))
}

func TestProfileShowsNoEscapeCodes(t *testing.T) {
	a := newProfiledAgent(t)
	answers := []string{a.execute(`printf '\033[31mred\033[0m \033]0;title\007text\n'`).view}
	for _, view := range []string{"tail", "head", "auto"} {
		answers = append(answers, a.call("task_output", args{"id": 1, "view": view}).view)
	}
	page, _ := a.read("cli://logs/commands/1")
	answers = append(answers, page, a.call("task_wait", args{"ids": 1}).view, a.call("get_command_output", args{"executionId": 1}).view)
	for _, got := range answers {
		equal(t, got, "red text\n")
	}
	equal(t, a.call("get_command_output", args{"executionId": 1, "search": "text"}).view, "1:red text\n")
	equal(t, strings.Contains(a.try("execute_command", args{"command": "true", "workingDirectory": "\x1b[31m"}).text, "\x1b"), false)
}

func TestProfileWaitsForNoPerson(t *testing.T) {
	const person = "sleep 999;:"
	a := newProfiledAgent(t, "EDITOR="+person, "VISUAL="+person, "GIT_SEQUENCE_EDITOR="+person, "PAGER="+person, "GIT_ASKPASS=yes")
	a.execute(`git init -q repo && cd repo && git config user.name n && git config user.email n@example.com &&
		git config core.editor '` + person + `' && git config core.pager '` + person + `' && touch a && git add a`)
	git := func(command string, env args) answer {
		return a.try("execute_command", args{"command": command, "workingDirectory": "repo", "env": env})
	}
	contains(t, git("git commit", nil).text, "failed (exit code 1)", "empty commit message")
	contains(t, git("git commit", args{"EDITOR": "echo my message >"}).text, "succeeded", "my message")
	contains(t, git("git rebase -i --root", nil).status, "succeeded")
	contains(t, git("echo url=https://127.0.0.1 | git credential fill", nil).text, "failed", "terminal prompts disabled")
	equal(t, git("echo $PYTHONUNBUFFERED $GIT_PAGER", nil).view, "1 cat\n")
	equal(t, git("echo $PYTHONUNBUFFERED $GIT_PAGER", args{"PYTHONUNBUFFERED": "", "PAGER": "less"}).view, "less\n")

	a.call("task_start", args{"command": "git log", "workingDirectory": "repo", "pty": true})
	contains(t, a.call("task_wait", args{"ids": "last"}).text, "succeeded", "my message")
	equal(t, connect(a.Home, nil).execute(`echo "$EDITOR$GIT_EDITOR"`).view, person+"\n")
}

func TestProfileShowsTheCauseOfAFailure(t *testing.T) {
	const cause = "src/cart.c:41:7: error: 'total' undeclared"
	build := args{"command": `seq -f 'compiling unit %g' 3000; echo "` + cause + `"; seq -f 'compiling unit %g' 3000; exit 2`}
	a := newProfiledAgent(t)
	for _, got := range []answer{a.try("execute_command", build), a.call("task_wait", args{"ids": 1}), a.call("task_output", args{"id": 1})} {
		contains(t, got.view, "[Brief", cause)
		equal(t, chars(got.text) < 3000, true)
	}
	equal(t, strings.Contains(connect(a.Home, nil).try("execute_command", build).text, cause), false)
}

func TestProfileRunsBashUnlessTheConfigNamesAShell(t *testing.T) {
	a := newProfiledAgent(t)
	contains(t, a.try("execute_command", args{"command": "[[ a == a ]] && false &>log"}).text, "task 1 failed (exit code 1)")
	contains(t, a.call("task_list", nil).text, "; [[ a == a ]]")
	equal(t, connect(a.Home, nil).execute("echo $0").view, "/bin/sh\n")

	withoutBash := a.Command("taskd", "mcp", "--profile", "agent")
	withoutBash.Env = append(withoutBash.Env, "PATH=/nowhere")
	equal(t, connectAs("test", a.Home, nil, withoutBash).execute("echo $0").view, "/bin/sh\n")
	a.WriteConfig("[run]\nshell = \"/bin/sh\"\n")
	equal(t, a.execute("echo $0").view, "/bin/sh\n")
}

func TestRetryNeedsOnlyTheCallsOwnVariables(t *testing.T) {
	a := newProfiledAgent(t)
	a.call("execute_command", args{"command": "true", "env": args{"RATE": "3", "A": "1"}})
	equal(t, strings.Join(a.Status("1").EnvNames, " "), "A RATE")
	contains(t, a.Try("retry", "1").Stderr, "RATE")
	a.execute("true")
	a.Ctl("retry", "2")
}

func TestProfileTakesTheNoOfGrepForNoError(t *testing.T) {
	a := newProfiledAgent(t)
	for command, isError := range map[string]bool{
		"grep x /dev/null": false, "echo a | diff - /dev/null": false, "cd / && test -e missing": false,
		"grep x missing": true, "cd missing && grep x /dev/null": true, "sh ./missing 2>&- || exit 1": true, "perl -e 'exit 1' && grep x /dev/null": true,
	} {
		if got := a.try("execute_command", args{"command": command}); got.failed != isError || !strings.Contains(got.status, "exit code") {
			t.Errorf("%s: %+v", command, got)
		}
	}
	equal(t, connect(a.Home, nil).try("execute_command", args{"command": "grep x /dev/null"}).failed, true)
}

func TestProfileNamesTheWayToTheRestOnce(t *testing.T) {
	a := newProfiledAgent(t)
	for _, view := range []string{"brief", "tail"} {
		got := a.call("execute_command", args{"command": "seq -f '--- PASS: Test%g (0.00s)' 9000", "view": view}).text
		equal(t, strings.Count(got, "get_command_output"), 1)
		equal(t, strings.Contains(got, ".output"), false)
	}
}

func TestBesideTheShellItOffersItselfForBackgroundWorkOnly(t *testing.T) {
	h := newHome(t)
	for flag, prefers := range map[string]bool{"--background=false": true, "--background": false} {
		session := connect(h, nil, "--profile", "agent", flag).session
		text := session.InitializeResult().Instructions
		for tool, err := range session.Tools(t.Context(), nil) {
			equal(t, err, nil)
			text += tool.Description
		}
		equal(t, strings.Contains(strings.ToLower(text), "prefer"), prefers)
		equal(t, strings.Contains(text, "only for background work"), !prefers)
	}
}
