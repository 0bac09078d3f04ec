package api

import (
	"context"
	"time"

	"taskd/internal/task"
)

// JoinRequest presents a token to its hub.
type JoinRequest struct {
	Token string    `json:"token"`
	Name  string    `json:"name,omitempty"`
	Pools []string  `json:"pools,omitempty"`
	Path  task.Text `json:"path,omitempty"` // the PATH of the tasks that a worker runs for others
}

// LeaveRequest gives a membership up.
type LeaveRequest struct {
	Force bool `json:"force,omitempty"`
}

// DrainRequest has a worker take nothing new.
type DrainRequest struct {
	Off bool `json:"off,omitempty"` // it takes tasks again
}

// Left tells which membership has ended.
type Left struct {
	Name       string `json:"name"`
	Hub        string `json:"hub"`
	HubWasTold bool   `json:"hub_was_told"`
}

// Machines are the members of this machine's hub.
type Machines struct {
	Link     *Link          `json:"link"` // nil on a machine that has not joined
	Machines []task.Machine `json:"machines"`
}

// Link is this machine's connection to its hub.
type Link struct {
	Hub       string    `json:"hub"`
	Name      string    `json:"name"`
	Role      task.Role `json:"role"`
	Connected bool      `json:"connected"`
	Fault     string    `json:"fault,omitempty"` // why it is not
	Since     time.Time `json:"since,omitzero"`  // and since when
}

// Join makes this machine a member of a hub.
func (c *Client) Join(ctx context.Context, request JoinRequest) (Machines, error) {
	return call[Machines](ctx, c, since(2, once(post("/v1/join", request))))
}

// Leave ends that.
func (c *Client) Leave(ctx context.Context, request LeaveRequest) (Left, error) {
	return call[Left](ctx, c, since(2, once(post("/v1/leave", request))))
}

// Drain has a worker finish what runs and take nothing new, or ends that.
func (c *Client) Drain(ctx context.Context, request DrainRequest) (Machines, error) {
	return call[Machines](ctx, c, since(3, post("/v1/drain", request)))
}

// Machines describes the link and the hub's members.
func (c *Client) Machines(ctx context.Context) (Machines, error) {
	return call[Machines](ctx, c, since(2, get("/v1/machines", nil)))
}
