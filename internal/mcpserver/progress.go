package mcpserver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const progressInterval = 2 * time.Second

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
