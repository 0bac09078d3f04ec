package api

import (
	"context"
	"io"
)

// Compared is what earlier runs tell of one whose output was not stored.
type Compared struct {
	Task  int64    `json:"task"`
	Lines []string `json:"lines"` // as they open a brief view
}

// Compare keeps the outcome of a run, under a task with no output.
func (c *Client) Compare(ctx context.Context, origin Origin, text io.Reader) (Compared, error) {
	r := since(3, once(post("/v1/outcomes", text)))
	r.query = origin.parameters()
	return call[Compared](ctx, c, r)
}
