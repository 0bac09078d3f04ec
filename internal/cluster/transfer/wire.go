// Package transfer moves snapshots from an owner through the hub to workers, and returned files
// from a worker to their owner. It works by requests of a bounded size, each of which may be lost
// or repeated, and imports no NATS.
package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

// An Ask puts a request to the hub or to a worker.
type Ask func(ctx context.Context, request protocol.Raw) (protocol.Raw, error)

// The kinds of request.
const (
	opPut    = "put"    // to the hub, with the pieces that it last wanted; a progress
	opNeed   = "need"   // to the hub: all that the owner's tasks still need
	opGet    = "get"    // pieces
	opVerify = "verify" // after pieces that were garbled
	opFiles  = "files"  // to a worker; a listing
)

// A request is a line of JSON. Pieces follow it.
type request struct {
	Op    string          `json:"op"`
	ID    string          `json:"id,omitempty"`
	Owner string          `json:"owner,omitempty"`
	Wants []snapshot.Want `json:"wants,omitempty"`
	Most  int             `json:"most,omitempty"` // bytes of the pieces that are to come next

	Try     string `json:"try,omitempty"` // the same in all puts of one go
	For     need   `json:"for,omitzero"`
	Project string `json:"project,omitempty"`
	Needs   []need `json:"needs,omitempty"`

	UID    string      `json:"uid,omitempty"`
	Globs  []task.Text `json:"globs,omitempty"`
	Gather bool        `json:"gather,omitempty"`
}

// A need is that of the tasks for a pool that have one snapshot, with whatever inputs.
type need struct {
	Snapshot string `json:"snapshot"`
	Pool     string `json:"pool"`
}

type progress struct {
	Wants []snapshot.Want `json:"wants,omitempty"`
	Done  int64           `json:"done,omitempty"`
	Total int64           `json:"total,omitempty"`
}

type listing struct {
	Files    []task.File `json:"files"`
	Gathered string      `json:"gathered,omitempty"`
}

func (r request) encode() protocol.Raw {
	line, _ := json.Marshal(r) // it holds nothing that JSON lacks
	return append(line, '\n')
}

func decode(raw protocol.Raw) (r request, pieces []byte, err error) {
	line, pieces, _ := bytes.Cut(raw, []byte("\n"))
	if err := json.Unmarshal(line, &r); err != nil {
		return r, nil, task.Errorf(task.Invalid, "the request cannot be read: %v", err)
	}
	r.Most = min(max(r.Most, leastBytes), mostBytes)
	return r, pieces, nil
}

func (ask Ask) into(ctx context.Context, request protocol.Raw, answer any) error {
	raw, err := ask(ctx, request)
	if err != nil {
		return err
	}
	return json.Unmarshal(raw, answer)
}

// serve answers what fetch asks of a store.
func serve(ctx context.Context, store snapshot.Store, r request) (protocol.Raw, error) {
	id, err := snapshot.ParseHash(r.ID)
	switch {
	case err != nil:
		return nil, err
	case r.Op == opVerify:
		return nil, store.Verify(ctx, r.ID)
	case r.Op != opGet:
		return nil, task.Errorf(task.Invalid, "the request %.40q is not known", r.Op)
	}
	return store.Serve(nil, id, r.Wants, r.Most)
}

// passes reports whether a failure may be over by itself, or once a disk has room.
func passes(err error) bool {
	_, away := errors.AsType[*task.Away](err)
	return away || task.Unavailable.Is(err) || snapshot.IsFull(err)
}
