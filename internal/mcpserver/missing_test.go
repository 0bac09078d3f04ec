package mcpserver_test

import (
	"os"
	"testing"
)

func TestMissingOutputIsNotSaidToHaveNoMatch(t *testing.T) {
	a := newAgent(t)
	a.execute("seq 100")
	if err := os.Truncate(a.Output(1), 4); err != nil {
		t.Fatal(err)
	}
	const doubt = "cannot tell whether it printed a match: 288 bytes"
	contains(t, a.call("get_command_output", args{"executionId": 1, "search": "50"}).status, doubt)
	contains(t, a.call("task_wait", args{"ids": []int{1}, "until": "50"}).status, doubt)
	contains(t, a.call("get_command_output", args{"executionId": 1, "search": "2"}).status, "1 matching line")
}
