package keeper

import "context"

// Ping returns nil once the keeper has answered. It asks for the usage, which
// every release of the keeper answers without waiting for a task or the disk.
func (c *Client) Ping(ctx context.Context) error { return c.call(ctx, request{Op: opUsage}) }
