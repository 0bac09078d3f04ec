package main

import (
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/task"
)

var (
	mcpExecute = &row{"mcp/execute", "`execute_command` of `true`", "the same call on the API", inSeconds, ratioAtMost(2)}

	mcpFamily = family{"mcp", []*row{mcpExecute}, measureMCP}
)

func measureMCP(l *lab) error {
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	server := program{l, l.program("taskd"), d.ctl.env}.command("mcp")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(l.ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	spec, calls := d.shell("true"), 0
	throughMCP := timed(func() error {
		calls++
		answer, err := session.CallTool(l.ctx, &mcp.CallToolParams{Name: "execute_command", Arguments: map[string]any{"command": "true"}})
		if err != nil {
			return err
		}
		return expect("the answer's isError", answer.IsError, false)
	})
	throughAPI := timed(func() error {
		calls++
		return d.run(spec)
	})
	return errors.Join(l.compare(mcpExecute, shortRounds, throughMCP, throughAPI), d.expectTasks(task.Succeeded, calls))
}
