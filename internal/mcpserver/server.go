// Package mcpserver offers the daemon to agents over MCP. It is a client of the
// HTTP API and keeps no state, so tasks outlive it. tools.go lists the tools.
package mcpserver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/task"
	"taskd/internal/version"
	"taskd/internal/worktree"
)

// Server serves one client.
type Server struct {
	Client   *api.Client
	Profile  Profile
	MaxChars task.Chars    // from the environment; zero leaves it to the config
	MaxWait  time.Duration // the longest that a call waits for a task; zero leaves it to the client
	Log      *slog.Logger
	// These two are for the agent profile.
	AllProjects bool // the tasks of other projects can be reached
	Background  bool // the client's own shell is wrapped, and is to run all but background work

	configs config.Cache
	project task.Text
}

// Serve answers the messages on in until it ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	if s.Profile == Agent {
		project, err := worktree.Project(".")
		if err != nil {
			return task.Errorf(task.Invalid, "the server's folder cannot be used (%v); start it in a project", err)
		}
		s.project = task.Text(project)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "taskd", Version: version.String()}, &mcp.ServerOptions{
		Instructions: s.instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	_, alone := os.Stat(s.Client.Home.Membership())
	for _, t := range s.tools() {
		server.AddTool(t.definition(s.Profile, alone == nil), s.handler(t))
	}
	for _, template := range logTemplates() {
		server.AddResourceTemplate(template, s.readLog)
	}
	server.AddReceivingMiddleware(s.survivePanics, s.listLogs)
	return server.Run(ctx, newStdio(in, out))
}

// survivePanics keeps a fault in one call from taking the agent's shell away.
func (s *Server) survivePanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				s.Log.Error("request failed", "method", method, "panic", fault, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprint("internal error: ", fault)}
			}
		}()
		return next(ctx, method, request)
	}
}
