package api

import (
	"context"

	"taskd/internal/task"
)

// FilesRequest asks for the files that a task wrote in its snapshot.
type FilesRequest struct {
	Globs []task.Text `json:"globs,omitempty"` // none for all
	To    task.Text   `json:"to,omitempty"`    // a folder to copy them into
}

// Files answers FilesRequest.
type Files struct {
	Files  []task.File  `json:"files"`
	Copied *task.Placed `json:"copied,omitempty"`
}

// Files lists a task's files, and copies them if that is asked for.
func (c *Client) Files(ctx context.Context, ref task.Ref, q FilesRequest) (Files, error) {
	return call[Files](ctx, c, since(3, post(taskPath(ref, "/files"), q)))
}
