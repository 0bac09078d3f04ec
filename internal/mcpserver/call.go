package mcpserver

import (
	"cmp"
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/task"
)

// answerTimeout is the time that a daemon which is at work has beyond the longest
// wait. One that is stopped or hangs has none.
const answerTimeout = 8 * time.Second

// call is one request: the use of a tool, or a look at the logs.
type call struct {
	budget
	ctx         context.Context
	client      *api.Client
	profile     Profile
	project     task.Text // empty where names and lists are those of the whole daemon
	allProjects bool      // an id reaches the tasks of other projects
	limits      clientLimits
	settings    config.Config
	failed      bool    // the answer tells of a command that did not succeed
	subjects    []int64 // the tasks that the answer is about
	batchNote   string  // a line on a batch of which the answer has one task
	endings     *string // the lines on other tasks that have ended; nil until they are looked for
}

// begin reads the config at each call, as the daemon does. The call has a budget
// even after an error, whose message must fit too.
func (s *Server) begin(ctx context.Context, info *mcp.Implementation, meta mcp.Meta) (c *call, end func(), err error) {
	if s.Profile != Agent {
		info = nil
	}
	c = &call{client: s.Client, profile: s.Profile, project: s.project, allProjects: s.AllProjects, limits: limitsOf(info, meta)}
	c.limits.wait = cmp.Or(s.MaxWait, c.limits.wait)
	timeout := c.limits.wait + answerTimeout
	c.ctx, end = context.WithTimeoutCause(api.Within(ctx, c.limits.wait), timeout, task.Errorf(task.Timeout,
		"the daemon did not answer within %v; a task that was started goes on, so look for it with task_list, and run `taskctl doctor` if that fails too", timeout))
	c.settings, err = s.configs.Load(s.Client.Home.Config)
	c.budget = newBudget(s.MaxChars, c.settings.Budget.MaxChars, c.limits)
	c.plain = s.Profile == Agent
	return c, end, err
}

// handler answers in text alone: structured content would reach the model a second time.
func (s *Server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		defer reportProgress(ctx, request)()
		c, end, err := s.begin(ctx, request.ClientInfo(), request.Params.Meta)
		defer end()
		var answer string
		if err == nil {
			answer, err = c.use(t, request)
		}
		if err != nil {
			answer = err.Error()
			c.fail()
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: c.withEndings(answer)}}, IsError: c.failed}, nil
	}
}

func (c *call) use(t tool, request *mcp.CallToolRequest) (string, error) {
	arguments := t.arguments()
	if err := setArguments(request.Params.Arguments, arguments.parameters(c.profile)); err != nil {
		return "", err
	}
	return arguments.run(c)
}

// fail sets isError, with which some clients pass less on.
func (c *call) fail() {
	c.failed = true
	c.lower(task.Chars(c.limits.errorChars))
	c.units = cmp.Or(c.limits.errorChars, c.units)
}

// timeout is the wait that was asked for, or else fallback, within what the client allows.
func (c *call) timeout(asked *time.Duration, fallback time.Duration) time.Duration {
	return min(*cmp.Or(asked, &fallback), c.limits.wait)
}

// viewQuery takes the call's character limit, and fills in the view of the profile.
func (c *call) viewQuery(asked task.Budget, cursor int64) api.OutputQuery {
	c.lower(asked.MaxChars)
	return api.OutputQuery{Budget: task.Budget{View: cmp.Or(asked.View, c.profile.view()), MaxChars: c.asked, MaxLines: asked.MaxLines}, Cursor: cursor}
}
