package mcpserver

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// replies gathers the answers that each line of input is owed, and writes them as one line.
type replies struct {
	write     func([]byte) error
	unwritten sync.WaitGroup

	// mu guards pending and every reply. It is not held for a write, so that a
	// full pipe does not stop the reading.
	mu      sync.Mutex
	pending map[jsonrpc.ID]*pendingCall
}

type reply struct {
	isBatch bool
	missing int // one for each call, and one until the line has been read through
	answers [][]byte
}

type pendingCall struct {
	reply     *reply
	cancelled bool
}

// open starts a reply, which complete must end.
func (r *replies) open(isBatch bool) *reply {
	r.unwritten.Add(1)
	return &reply{isBatch: isBatch, missing: 1}
}

// expect makes a reply wait for the answer to a call. It is false if the id is in use.
func (r *replies) expect(to *reply, id jsonrpc.ID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending[id] != nil {
		return false
	}
	r.pending[id] = &pendingCall{reply: to}
	to.missing++
	return true
}

// cancel drops the answer to a call, which clients would report as an error.
func (r *replies) cancel(id jsonrpc.ID) (found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.pending[id]
	if call != nil {
		call.cancelled = true
	}
	return call != nil
}

func (r *replies) answer(id jsonrpc.ID, data []byte) error {
	r.mu.Lock()
	call := r.pending[id]
	delete(r.pending, id)
	r.mu.Unlock()
	switch {
	case call == nil:
		return r.write(data)
	case call.cancelled:
		return r.complete(call.reply)
	}
	return r.complete(call.reply, data)
}

// complete adds one of the parts that a reply is missing, and writes the reply after the last.
func (r *replies) complete(to *reply, answers ...[]byte) error {
	r.mu.Lock()
	to.answers = append(to.answers, answers...)
	to.missing--
	isWhole := to.missing == 0
	r.mu.Unlock()
	if !isWhole {
		return nil
	}
	defer r.unwritten.Done()
	switch {
	case len(to.answers) == 0:
		return nil
	case to.isBatch:
		return r.write(slices.Concat([]byte("["), bytes.Join(to.answers, []byte(",")), []byte("]")))
	}
	return r.write(to.answers[0])
}

func (r *replies) await(timeout time.Duration) {
	written := make(chan struct{})
	go func() {
		r.unwritten.Wait()
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(timeout):
	}
}
