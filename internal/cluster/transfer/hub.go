package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

// The hub keeps a project's latest snapshot this long, so that the next is quick to send.
const latestLifetime = 24 * time.Hour

// Hub keeps a store for each submitter. A file in its folder leases, named ID.POOL.SNAPSHOT, keeps
// ID there and lets the workers of POOL read it, until the owner says that no task has SNAPSHOT.
type Hub struct {
	Folder string

	mu     sync.Mutex // guards owners
	owners map[string]*account
}

// An account is one submitter's.
type account struct {
	store snapshot.Store

	mu       sync.Mutex // guards the fields below, and the changing of leases
	try      string
	receiver *snapshot.Receiver
	sweptAt  time.Time
}

func (h *Hub) store(owner string) snapshot.Store {
	return snapshot.Store(filepath.Join(h.Folder, owner))
}

// enter returns the account locked.
func (h *Hub) enter(owner string) *account {
	h.mu.Lock()
	if h.owners == nil {
		h.owners = map[string]*account{}
	}
	if h.owners[owner] == nil {
		h.owners[owner] = &account{store: h.store(owner)}
	}
	a := h.owners[owner]
	h.mu.Unlock()
	a.mu.Lock()
	return a
}

// Answer serves a member. A submitter reaches only its own store, and a worker only what is leased to its pools.
func (h *Hub) Answer(ctx context.Context, from *protocol.Member, raw protocol.Raw) (protocol.Raw, error) {
	r, pieces, err := decode(raw)
	if err != nil {
		return nil, err
	}
	if from.Role == task.Worker {
		if r.Owner == "" || strings.ContainsAny(r.Owner, "/.") || !isLeased(h.store(r.Owner), r.ID, from.AllPools()) {
			return nil, task.Errorf(task.NotFound, "the hub has no such snapshot for this machine")
		}
		return serve(ctx, h.store(r.Owner), r)
	}
	a := h.enter(from.ID)
	defer a.mu.Unlock()
	switch r.Op {
	case opNeed:
		return nil, a.keepOnly(r.Needs)
	case opPut:
		at, err := a.put(r, pieces)
		if err != nil || at.Wants == nil {
			a.closeReceiver()
		}
		if snapshot.IsFull(err) {
			return nil, task.Errorf(task.DiskFull, "the hub's disk is full; free some space for %s on its machine", h.Folder)
		} else if err != nil {
			return nil, err
		}
		return json.Marshal(at)
	}
	return nil, task.Errorf(task.Invalid, "a submitter cannot ask for %.40q", r.Op)
}

func poolKey(pool string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(pool))) }

func (n need) ending() string { return "." + poolKey(n.Pool) + "." + n.Snapshot }

func leasesIn(store snapshot.Store) (names []string) {
	entries, _ := os.ReadDir(store.Path("leases")) // there may be none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func isLeased(store snapshot.Store, id string, pools []string) bool {
	return slices.ContainsFunc(leasesIn(store), func(lease string) bool {
		return slices.ContainsFunc(pools, func(pool string) bool { return strings.HasPrefix(lease, id+"."+poolKey(pool)+".") })
	})
}

func (a *account) put(r request, pieces []byte) (at progress, err error) {
	id, idErr := snapshot.ParseHash(r.ID)
	_, baseErr := snapshot.ParseHash(r.For.Snapshot)
	if err := errors.Join(idErr, baseErr); err != nil {
		return at, err
	}
	if a.receiver != nil && a.try == r.Try {
		err = a.receiver.Take(pieces)
	} else {
		err = a.begin(id, r)
	}
	if err != nil {
		return at, err
	}
	if at = (progress{a.receiver.Wants(r.Most), a.receiver.Done, a.receiver.Total}); at.Wants == nil {
		a.store.Pin(snapshot.Key(r.Project), id)
	}
	return at, nil
}

func (a *account) begin(id snapshot.Hash, r request) (err error) {
	a.closeReceiver()
	if a.receiver, err = a.store.Receive(id, hubLane); err != nil {
		return err
	}
	a.try = r.Try
	if err := os.MkdirAll(a.store.Path("leases"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(a.store.Path("leases", id.String()+r.For.ending()), nil, 0o600); err != nil {
		return err
	}
	return snapshot.SyncFolder(a.store.Path("leases"))
}

func (a *account) closeReceiver() {
	if a.receiver != nil {
		a.receiver.Close()
		a.receiver = nil
	}
}

// keepOnly comes between an owner's uploads, so a receiver is of one that it has given up.
func (a *account) keepOnly(needs []need) (err error) {
	a.closeReceiver()
	endings, ended := map[string]bool{}, false
	for _, n := range needs {
		endings[n.ending()] = true
	}
	for _, lease := range leasesIn(a.store) {
		if _, ending, _ := strings.Cut(lease, "."); !endings["."+ending] {
			ended, err = true, errors.Join(err, os.Remove(a.store.Path("leases", lease)))
		}
	}
	if !ended || err != nil {
		return err
	}
	return a.sweep()
}

func (a *account) sweep() error {
	a.sweptAt = time.Now()
	_, err := a.store.Sweep(time.Now().Add(-latestLifetime), func(needs *snapshot.Needs) error {
		for _, lease := range leasesIn(a.store) {
			id, _, _ := strings.Cut(lease, ".")
			needs.Awaited = append(needs.Awaited, id)
		}
		return nil
	})
	if errors.Is(err, snapshot.ErrHeld) {
		return nil
	}
	return err
}

// Tidy removes the stores of machines that are no longer members, and about once an hour what has expired in the others.
func (h *Hub) Tidy(isMember func(id string) bool) (err error) {
	stores, _ := os.ReadDir(h.Folder) // there may be none
	for _, store := range stores {
		a := h.enter(store.Name())
		if !isMember(store.Name()) {
			a.closeReceiver()
			err = errors.Join(err, os.RemoveAll(string(a.store)))
		} else if time.Since(a.sweptAt) > time.Hour {
			err = errors.Join(err, a.sweep())
		}
		a.mu.Unlock()
	}
	return err
}

// Close keeps what has come of each upload.
func (h *Hub) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, a := range h.owners {
		a.mu.Lock()
		a.closeReceiver()
		a.mu.Unlock()
	}
}
