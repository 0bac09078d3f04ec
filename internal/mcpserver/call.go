package mcpserver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/task"
)

const progressInterval = 2 * time.Second

// call is one use of a tool.
type call struct {
	arguments
	budget
	ctx     context.Context
	client  *api.Client
	profile Profile
	maxWait time.Duration
	failed  bool // the answer tells of a command that did not succeed
}

// handler answers in text alone: structured content would reach the model a second time.
func (s *Server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		defer reportProgress(ctx, request)()
		c := &call{ctx: ctx, client: s.Client, profile: s.Profile, maxWait: s.MaxWait}
		answer, err := s.run(t, c, request)
		if err != nil {
			answer, c.failed = err.Error(), true
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: c.clip(answer)}}, IsError: c.failed}, nil
	}
}

func (s *Server) run(t tool, c *call, request *mcp.CallToolRequest) (answer string, err error) {
	if c.budget, err = s.budget(); err != nil {
		return "", err
	}
	if c.arguments, err = parseArguments(request.Params.Arguments, t.parameters); err != nil {
		return "", err
	}
	if c.has("maxOutputChars") {
		c.limit = int(min(int64(c.limit), c.integer("maxOutputChars")))
		c.asked = task.Chars(c.limit)
	}
	return t.run(c)
}

// reportProgress tells a client that asked for it that the call is still waiting.
// No notification follows the return of stop.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for waited := progressInterval; ; waited += progressInterval {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressInterval):
			}
			progress := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: waited.Seconds(), Message: fmt.Sprint("waited ", waited)}
			_ = request.Session.NotifyProgress(ctx, progress) // the answer meets the same failure
		}
	})
	return func() {
		cancel()
		reporter.Wait()
	}
}

// timeout is the named wait, within what the client will bear.
func (c *call) timeout(name string, fallback time.Duration) time.Duration {
	if c.has(name) {
		return min(c.duration(name), c.maxWait)
	}
	return min(fallback, c.maxWait)
}

// viewQuery asks for the view that the call's arguments describe.
func (c *call) viewQuery() api.OutputQuery {
	budget := task.Budget{View: c.text("view"), MaxChars: c.asked, MaxLines: task.Lines(c.integer("maxOutputLines"))}
	if c.profile == Agent && budget.View == "" {
		budget.View = "auto"
	}
	return api.OutputQuery{Budget: budget, Cursor: c.integer("cursor")}
}

func (c *call) defaultLines() task.Lines {
	if c.profile == Agent {
		return 0
	}
	return defaultLines
}
