package transfer

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/worktree/snapshot"
)

const (
	hubLane = "hub"
	// The hub hears at most this often of the snapshots that it may forget.
	needInterval = 2 * time.Second
)

// OwnerOptions set up an Owner.
type OwnerOptions struct {
	Tasks  *storage.Store
	Store  snapshot.Store
	Hub    Ask
	Worker func(*storage.Record) Ask
	// Changed has the session load these tasks again.
	Changed func(uids []string)
	// Returned ends a task with its result.
	Returned func(uid string, result task.Report) error
}

// Owner is a submitter's side, for one session.
type Owner struct {
	OwnerOptions
	*lanes
	talking sync.Mutex // held through an upload, and while the hub is told of the needs

	// The lanes' mu guards the fields below.
	uploads   map[string]*upload // by key
	uploadOf  map[string]string  // the keys, by the UID of a task that waits
	needTimer *time.Timer        // nil unless it runs
	needPause time.Duration
}

// An upload is that of one snapshot with its inputs, for one pool.
type upload struct {
	need
	id      string // at the hub; empty until it is there
	used    bool   // by an offer, since the needs were last looked for
	waiting []string
}

// NewOwner begins a session's transfers, which end with ctx or Close.
func NewOwner(ctx context.Context, options OwnerOptions) *Owner {
	o := &Owner{OwnerOptions: options, lanes: newLanes(ctx), uploads: map[string]*upload{}, uploadOf: map[string]string{}, needPause: needInterval}
	o.Ended()
	return o
}

// Offerable returns the snapshot for a task's offer. Until the hub has it, it is nil, and is being sent.
func (o *Owner) Offerable(r *storage.Record) (*task.Snapshot, error) {
	whole, err := o.Tasks.SnapshotOf(r)
	if err != nil {
		return nil, err
	}
	key, uid := fmt.Sprint(whole.ID, whole.Inputs, r.On), r.UID
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.uploads[key] == nil {
		o.uploads[key] = &upload{need: need{whole.ID, r.On}}
	}
	u := o.uploads[key]
	if u.used = true; u.id != "" && (u.waiting == nil || o.uploadOf[uid] != "") {
		o.release(u)
		return &task.Snapshot{ID: u.id, Commit: whole.Commit, Top: whole.Top, Dir: whole.Dir}, nil
	}
	if o.uploadOf[uid] == "" {
		o.uploadOf[uid], u.waiting = key, append(u.waiting, uid)
	}
	if u.id != "" { // the older tasks that have waited for it go first
		o.Changed([]string{uid})
		return nil, nil
	}
	o.add(hubLane, &job{key: key, doing: "sending its snapshot to the hub", run: func(ctx context.Context, tell func(done, total int64)) error {
		return o.upload(ctx, u, whole, tell)
	}})
	return nil, nil
}

func (o *Owner) upload(ctx context.Context, u *upload, whole *task.Snapshot, tell func(done, total int64)) error {
	o.talking.Lock()
	defer o.talking.Unlock()
	id, err := o.send(ctx, u.need, whole, tell)
	if task.Damaged.Is(err) || task.NotFound.Is(err) {
		// It cannot be had here. No hub has this one, so the worker refuses the task, and says what to do.
		id, err = snapshot.Hash{}, nil
	}
	if err != nil {
		return err
	}
	crashpoint.Reach("owner-sent-snapshot")
	o.mu.Lock()
	defer o.mu.Unlock()
	u.id = id.String()
	o.Changed(u.waiting)
	return nil
}

// release needs o.mu.
func (o *Owner) release(u *upload) {
	for _, uid := range u.waiting {
		delete(o.uploadOf, uid)
	}
	u.waiting = nil
}

func (o *Owner) send(ctx context.Context, n need, whole *task.Snapshot, tell func(done, total int64)) (id snapshot.Hash, err error) {
	hold, err := o.Store.Hold()
	if err != nil {
		return id, err
	}
	defer hold.Close()
	if id, err = o.withInputs(whole); err != nil {
		return id, snapshot.Explain(err, string(o.Store))
	}
	put := request{Op: opPut, ID: id.String(), Try: rand.Text(), For: n, Project: snapshot.Key(string(whole.Top))}
	var at progress
	for p := newPace(1); ; {
		put.Most = p.piece()
		message, began := put.encode(), time.Now()
		if at.Wants != nil {
			if message, err = o.Store.Serve(message, id, at.Wants, put.Most); err != nil {
				return id, err
			}
		}
		at = progress{}
		if err = o.Hub.into(ctx, message, &at); task.Damaged.Is(err) {
			if own := o.Store.Verify(ctx, put.ID); own != nil {
				return id, own
			}
		}
		if err != nil {
			return id, fmt.Errorf("%v", err) //nolint:errorlint // the hub's kind of error must not pass for the store's
		}
		if tell(at.Done, at.Total); at.Wants == nil {
			return id, nil
		}
		p.moved(len(message), time.Since(began))
	}
}

func (o *Owner) withInputs(whole *task.Snapshot) (id snapshot.Hash, err error) {
	if len(whole.Inputs) == 0 {
		return snapshot.ParseHash(whole.ID)
	}
	entries, err := o.Store.WithInputs(whole.ID, whole.Inputs)
	if err != nil {
		return id, err
	}
	batch := o.Store.Batch()
	defer batch.Discard()
	if id, err = batch.AddSnapshot(entries); err != nil {
		return id, err
	}
	return id, batch.Commit()
}

// Ended is told that a task may no longer need its snapshot.
func (o *Owner) Ended() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.needTimer != nil {
		return
	}
	o.needTimer = time.AfterFunc(o.needPause, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.needTimer = nil; o.ctx.Err() == nil {
			o.running.Go(o.tellNeeds)
		}
	})
}

// tellNeeds has the hub forget all other snapshots, and ends their uploads.
func (o *Owner) tellNeeds() {
	if _, err := o.findNeeds(); err != nil { // first without the lock, which such an upload holds
		o.Ended()
		return
	}
	o.talking.Lock()
	defer o.talking.Unlock()
	needs, err := o.findNeeds()
	if err == nil {
		_, err = o.Hub(o.ctx, request{Op: opNeed, Needs: needs}.encode())
	}
	if err != nil {
		o.Ended()
	}
}

func (o *Owner) findNeeds() ([]need, error) {
	o.mu.Lock()
	for _, u := range o.uploads {
		u.used = false
	}
	o.mu.Unlock()
	needed, began := map[need]bool{}, time.Now()
	ids, err := o.Tasks.OfferedWithSnapshots()
	if err == nil {
		err = o.Tasks.Each(ids, func(r *storage.Record) error {
			needed[need{r.Snapshot.ID, r.On}] = true
			return o.ctx.Err()
		})
	}
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.needPause = max(needInterval, 50*time.Since(began))
	for key, u := range o.uploads {
		if u.used { // by a task that came after the look
			needed[u.need] = true
		} else if !needed[u.need] {
			o.release(u)
			o.drop(key)
			delete(o.uploads, key)
		}
	}
	return slices.Collect(maps.Keys(needed)), nil
}

// Explain says which transfer a task waits for, if any.
func (o *Owner) Explain(uid string) task.Reason {
	o.mu.Lock()
	defer o.mu.Unlock()
	if key := o.uploadOf[uid]; key != "" {
		return o.explain(key)
	}
	return o.explain(uid)
}
