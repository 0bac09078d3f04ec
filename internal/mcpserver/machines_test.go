package mcpserver_test

import (
	"encoding/json"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestAnAgentRunsItsTreeOnAnotherMachine(t *testing.T) {
	laptop, box, hub := newHome(t), testkit.NewHome(t), testkit.StartHub(t)
	offersOn := func(a *agent) int {
		tools, err := a.session.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(tools)
		return strings.Count(string(text), `"on":`)
	}
	equal(t, offersOn(connect(laptop, nil)), 0)
	laptop.Ctl("join", hub.Invite("submitter"), "--name", "laptop")
	box.Ctl("join", hub.Invite("worker"), "--name", "box")
	project := testkit.NewProject(laptop)
	project.Sh("echo edited >main.txt; echo KEY=1 >.env")
	laptop.Work = project.Top
	a := connect(laptop, nil, "--profile", "agent")
	equal(t, offersOn(a), 2)

	ran := a.call("execute_command", args{"command": "cat main.txt", "on": "box"})
	contains(t, ran.view, "edited")
	contains(t, ran.status, "looks like a credential: .env")
	a.try("execute_command", args{"command": "sleep 600", "on": "box", "timeout": 0.1})
	equal(t, box.Status("last").State, task.TimedOut)
	a.call("task_start", args{"command": "echo ready; sleep 600", "on": "box", "until": "ready"})
	a.call("task_kill", args{"ids": []int{3}})
	equal(t, box.Status("last").State, task.Killed)
}
