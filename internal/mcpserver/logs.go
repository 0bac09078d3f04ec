package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

const (
	logPrefix = "cli://logs/commands/"
	plainText = "text/plain"
)

func logTemplates() []*mcp.ResourceTemplate {
	return []*mcp.ResourceTemplate{
		{Name: "log", URITemplate: logPrefix + "{id}", MIMEType: plainText, Description: "A task's output from its start. A page that is cut names the next."},
		{Name: "log-page", URITemplate: logPrefix + "{id}{?cursor}", MIMEType: plainText, Description: "A task's output from a cursor on."},
	}
}

// listLogs answers resources/list, for which the SDK has only a fixed list.
func (s *Server) listLogs(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		listing, isListing := request.(*mcp.ListResourcesRequest)
		if !isListing {
			return next(ctx, method, request)
		}
		var cursor string
		if listing.Params != nil {
			cursor, listing.Params.Cursor = listing.Params.Cursor, "" // the SDK refuses any but its own
		}
		result, err := next(ctx, method, request)
		list, isList := result.(*mcp.ListResourcesResult)
		if err != nil || !isList {
			return result, err
		}
		c, end, _ := s.begin(ctx, listing.ClientInfo(), nil) // a list needs no config
		defer end()
		if err := c.addLogs(list, cursor); err != nil {
			return nil, protocolError(err)
		}
		return list, nil
	}
}

// addLogs adds a page of logs. Its cursor is the id below which the next starts.
func (c *call) addLogs(list *mcp.ListResourcesResult, cursor string) error {
	before, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 63)
	if err != nil {
		return task.Errorf(task.Invalid, "the cursor %.60q is not a nextCursor of this server; leave it out to start again", cursor)
	}
	page, err := c.client.List(c.ctx, api.ListQuery{Selector: task.Selector{Project: c.project}, Limit: defaultListed, Before: int64(before)})
	if err != nil {
		return err
	}
	for i := range page.Tasks {
		t := &page.Tasks[i]
		list.Resources = append(list.Resources, &mcp.Resource{
			URI: fmt.Sprint(logPrefix, t.ID), Name: fmt.Sprint("task-", t.ID), Title: commandOf(t), MIMEType: plainText,
			Description: statusLine(t, label("name", t.Name), display.Count(t.OutputLines, "line")),
		})
	}
	if page.Next != nil {
		list.NextCursor = fmt.Sprint(*page.Next)
	}
	return nil
}

func (s *Server) readLog(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	c, end, err := s.begin(ctx, request.ClientInfo(), request.Params.Meta)
	defer end()
	if err != nil {
		return nil, protocolError(err)
	}
	page, err := c.logPage(request.Params.URI)
	if task.NotFound.Is(err) {
		return nil, mcp.ResourceNotFoundError(request.Params.URI)
	} else if err != nil {
		return nil, protocolError(err)
	}
	// The SDK leaves an empty text out, and clients refuse contents that have none.
	contents := &mcp.ResourceContents{Text: cmp.Or(page, "[No output]")}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

func (c *call) logPage(uri string) (string, error) {
	address, err := url.Parse(uri)
	if err != nil {
		return "", task.Errorf(task.Invalid, "%.200s", err)
	}
	ref, err := c.one(task.Ref(strings.TrimPrefix(address.Path, "/commands/")))
	if err != nil {
		return "", err
	}
	cursor, err := task.ParseInt("cursor", cmp.Or(address.Query().Get("cursor"), "0"), 0, task.Unbounded)
	if err != nil {
		return "", err
	}
	query := api.OutputQuery{Budget: task.Budget{View: "head", MaxChars: task.Chars(c.chars), MaxLines: task.HighestMaxLines}, Cursor: cursor}
	output, err := c.client.Output(c.ctx, ref, query)
	if err != nil {
		return "", err
	}
	page, err := c.fitView(query, output, nameNextPage)
	if chars(page) > c.chars {
		return "", task.Errorf(task.Invalid, "a page and the address of the next do not fit in %d characters; raise %s", c.chars, task.CharLimitVariable)
	}
	return page, err
}

// nameNextPage puts an address in place of the marker that names a flag of taskctl.
func nameNextPage(output api.Output) string {
	if !output.Truncated || output.Cursor >= output.Task.OutputBytes {
		return output.Content
	}
	page := strings.TrimSuffix(output.Content, format.HeadTrailer(output.Cursor))
	return fmt.Sprintf("%s\n[Truncated. Continue with %s%d?cursor=%d]", page, logPrefix, output.Task.ID, output.Cursor)
}

func protocolError(err error) error {
	if task.Invalid.Is(err) {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
}
