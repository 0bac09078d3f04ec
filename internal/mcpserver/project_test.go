package mcpserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// connectIn starts the agent profile in a folder below the home's, which it makes.
func connectIn(h *testkit.Home, folder string, flags ...string) *agent {
	server := h.Command("taskd", append([]string{"mcp", "--profile", "agent"}, flags...)...)
	server.Dir = filepath.Join(server.Dir, folder)
	if err := os.MkdirAll(server.Dir, 0o700); err != nil {
		h.T.Fatal(err)
	}
	return connectAs("test", h, nil, server)
}

func TestNamesAndListsAreThoseOfTheProject(t *testing.T) {
	h := newHome(t)
	shop, blog := connectIn(h, "shop", "--all-projects"), connectIn(h, "shop2")
	contains(t, shop.try("task_output", args{"id": "last"}).text, "shop has no task yet")
	shop.call("task_start", args{"command": "echo shop; cat", "name": "dev", "stdin": true, "until": "shop", "workingDirectory": "/"})
	contains(t, blog.try("task_kill", args{"ids": "dev"}).text, `shop2 has no task named "dev"`)
	contains(t, blog.call("task_list", nil).text, "no tasks in this project")
	blog.call("task_start", args{"command": "echo blog; cat", "name": "dev", "stdin": true, "until": "blog"})

	for _, ref := range []string{"dev", "last"} {
		equal(t, shop.call("task_output", args{"id": ref}).view, "shop\n")
		equal(t, shop.call("task_wait", args{"ids": ref, "until": "."}).view, "shop\n")
		equal(t, shop.call("get_command_output", args{"executionId": ref}).view, "shop\n")
		contains(t, shop.call("task_send", args{"id": ref, "text": "", "newline": false}).text, "task 1 ")
		page, _ := shop.read("cli://logs/commands/" + ref)
		equal(t, page, "shop\n")
	}
	equal(t, shop.call("task_list", nil).view, "")
	equal(t, shop.call("task_summary", nil).text, "1 task: 1 running\n")
	logs, err := shop.session.ListResources(t.Context(), nil)
	equal(t, err == nil && len(logs.Resources) == 1, true)
	all := shop.call("task_list", args{"all": true})
	contains(t, all.status, "task 2 running", "/shop2; echo blog")
	equal(t, strings.Contains(all.view, "; in "), false)

	contains(t, shop.call("task_start", args{"command": "true", "after": "dev"}).text, "waiting for task 1")
	contains(t, shop.call("task_kill", args{"ids": "dev"}).text, "task 1 killed")
	equal(t, h.Status("2").State, task.Running)
	contains(t, shop.call("task_kill", args{"ids": 2}).text, "task 2 killed")
	equal(t, connect(h, nil).call("task_output", args{"id": "dev"}).view, "blog\n")
}

func TestNoToolReachesAnotherProject(t *testing.T) {
	h := newHome(t)
	shop, blog := connectIn(h, "shop"), connectIn(h, "shop2")
	shop.call("task_start", args{"command": "echo hunter2; cat", "name": "dev", "key": "k", "stdin": true, "until": "hunter2"})
	h.Ctl("run", "--cwd", "shop", "--", "echo", "hunter2")
	blog.execute("true")
	for _, id := range []any{1, "2", "dev"} {
		for tool, arguments := range map[string]args{
			"get_command_output": {"executionId": id, "search": "."},
			"task_output":        {"id": id},
			"task_wait":          {"ids": []any{3, id}, "timeout": 0},
			"task_summary":       {"ids": id},
			"task_kill":          {"ids": id},
			"task_send":          {"id": id, "eof": true},
			"task_start":         {"command": "true", "after": id},
		} {
			if got := blog.try(tool, arguments); !got.failed || !strings.Contains(got.text, "project") || strings.Contains(got.text, "hunter2") {
				t.Errorf("%s %v: %s", tool, arguments, got.text)
			}
		}
		if page, err := blog.read(fmt.Sprint("cli://logs/commands/", id)); err == nil {
			t.Errorf("the log of %v: %s", id, page)
		}
	}
	for _, got := range []answer{
		blog.try("task_list", args{"all": true}),
		blog.try("task_start", args{"command": "echo hunter2; cat", "key": "k", "workingDirectory": "../shop", "until": "."}),
	} {
		equal(t, got.failed && !strings.Contains(got.text, "hunter2"), true)
	}
	equal(t, h.Status("1").State, task.Running)
	equal(t, shop.call("task_output", args{"id": 2}).view, "hunter2\n")
}

func TestProjectIsTheWorkTreeByAnyWayIn(t *testing.T) {
	h := newHome(t)
	h.Ctl("run", "-c", "git init -q repo && mkdir -p repo/src/.git repo/linked && echo gitdir: elsewhere > repo/linked/.git && ln -s repo/src link")
	connectIn(h, "repo/src").execute("echo first")
	equal(t, connectIn(h, "repo").call("task_output", args{"id": "last"}).view, "first\n")
	equal(t, connectIn(h, "link").call("task_output", args{"id": "last"}).view, "first\n")
	equal(t, connectIn(h, "repo/linked").try("task_output", args{"id": "last"}).failed, true)
	h.Ctl("run", "--cwd", "repo/src", "--", "echo", "by hand")
	equal(t, connectIn(h, "repo").call("task_output", args{"id": "last"}).view, "by hand\n")
}

func TestNameIsExactAndPrefersTheRunningTask(t *testing.T) {
	a := newProfiledAgent(t)
	a.call("task_start", args{"command": "echo up; sleep 999", "name": "[!d]e*", "until": "up"})
	a.call("task_start", args{"command": "echo port in use; exit 1", "name": "[!d]e*", "until": "up"})
	a.call("task_start", args{"command": "sleep 999", "name": "web"})
	a.call("task_start", args{"command": "true", "name": "[!d]e*", "after": "web"})
	equal(t, a.try("task_kill", args{"ids": "*"}).failed, true)
	contains(t, a.call("task_kill", args{"ids": "[!d]e*"}).text, "task 1 killed")
	equal(t, a.call("task_kill", args{"ids": "[!d]e*"}).text, "task 4 killed")
	contains(t, a.call("task_output", args{"id": "[!d]e*"}).text, "task 4 killed")
}

func TestNameOfABatchMeansAllOfIt(t *testing.T) {
	t.Parallel()
	for _, profile := range []string{"", "agent"} {
		t.Run(profile, func(t *testing.T) {
			a := connect(newHome(t), nil, "--profile", profile)
			a.Ctl("run", "--name", "sw", "--", "true")
			a.Ctl("submit", "--name", "sw", "--each", "code=3,0", "-c", "echo oops; exit $code")
			equal(t, a.call("task_wait", args{"ids": "sw"}).text, "task 2 failed (exit code 3)\ntask 3 succeeded (exit code 0)\n\ntask 2 failed (exit code 3)\noops")
			contains(t, a.call("task_wait", args{"ids": "sw", "until": "oops"}).status, "task 3 ")
			contains(t, a.call("task_start", args{"command": "true", "after": "sw"}).text, "task 4 skipped")
			a.Ctl("retry", "2")
			equal(t, strings.Contains(a.call("task_wait", args{"ids": "sw"}).text, "task 2"), false)

			a.Ctl("group", "set", "one", "--parallel", "1")
			a.Ctl("submit", "--name", "slow", "--group", "one", "--each", "n=1,2", "-c", "echo up; sleep 999")
			a.Ctl("wait", "6", "--until", "up")
			equal(t, a.call("task_kill", args{"ids": "slow", "signal": "CONT"}).text, "task 6 running")
			equal(t, a.call("task_kill", args{"ids": "slow"}).text, "task 6 killed (signal SIGTERM)\ntask 7 killed")
		})
	}
}

func TestSummaryGroupsFailuresWithinTheLimit(t *testing.T) {
	h := newHome(t)
	shop, blog := connectIn(h, "shop"), connectIn(h, "blog")
	const command = `case $n in 1) ;; 2) echo "error: no such table"; exit 1;; *) echo "fatal: out of range at $n"; exit 1;; esac`
	h.Ctl("submit", "--cwd", "shop", "--name", "sw", "--each", "n=1..5", "-c", command)
	h.Ctl("submit", "--cwd", "blog", "--name", "sw", "--each", "n=1..2", "-c", "true")
	h.Try("wait", "--all")
	for _, arguments := range []args{nil, {"ids": "sw"}, {"group": "batch"}} {
		got := shop.call("task_summary", arguments)
		equal(t, got.status, "5 tasks: 1 succeeded, 4 failed")
		contains(t, got.view, "3-5", "n=3..5", "out of range", "no such table")
		equal(t, blog.call("task_summary", arguments).text, "2 tasks: 2 succeeded\n")
	}
	equal(t, connectIn(h, "blog", "--all-projects").call("task_summary", args{"ids": []int{1, 6}}).text, "2 tasks: 2 succeeded\n")
	equal(t, connect(h, nil).call("task_summary", nil).text, h.Ctl("summary")+"\n")
	tight := shop.call("task_summary", args{"maxOutputChars": 160}).text
	contains(t, tight, "5 tasks", "1 more cause")
	equal(t, chars(tight) <= 160, true)
}
