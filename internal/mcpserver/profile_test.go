package mcpserver_test

import "testing"

func newProfiledAgent(t *testing.T, env ...string) *agent {
	return connect(newHome(t, env...), nil, "--profile", "agent")
}

func TestProfileHasNoLineLimit(t *testing.T) {
	a := newProfiledAgent(t)
	a.Ctl("run", "-c", "seq 300 > file")
	equal(t, a.execute("cat file").view, seq(1, 300))
	equal(t, a.call("task_wait", args{"ids": 2}).view, seq(1, 300))
}
