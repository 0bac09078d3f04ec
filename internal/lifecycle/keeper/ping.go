package keeper

import (
	"context"
	"time"
)

// Ping returns nil once the keeper has answered. It asks for the usage, which
// every release of the keeper answers without waiting for a task or the disk.
func (c *Client) Ping(ctx context.Context) error { return c.call(ctx, request{Op: opUsage}) }

// Silence is how long the keeper has owed an answer that takes no time.
func (c *Client) Silence() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.askedAt.IsZero() {
		return 0
	}
	return time.Since(c.askedAt)
}
