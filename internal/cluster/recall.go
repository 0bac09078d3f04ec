package cluster

import (
	"context"
	"slices"
	"time"

	"taskd/internal/task"
)

const (
	// Fewer offers than this are cancelled one by one as quickly.
	leastRecall = 64
	// A kill waits no longer for its recall, and then cancels what is left.
	recallTimeout = time.Minute
)

// recallRequest is for the session.
type recallRequest struct {
	ids  []int64
	done chan struct{}
}

// Recall withdraws the offers of tasks that are about to be killed, where that is quicker
// than to cancel each. Nothing is offered until resume is called. The ids are sorted.
func (l *Link) Recall(ids []int64) (resume func()) {
	if len(ids) < leastRecall || l.now().member.Role != task.Submitter {
		return func() {}
	}
	if offered, _ := l.store.AnyOffered(ids[0], ids[len(ids)-1]); !offered {
		return func() {}
	}
	c := l.settled(context.Background()).conn
	if c == nil {
		return func() {}
	}
	request := recallRequest{ids, make(chan struct{})}
	l.mu.Lock()
	l.recalls = append(l.recalls, request)
	l.mu.Unlock()
	l.recalling.Add(1)
	l.raise()
	select {
	case <-request.done:
	case <-c.ctx.Done():
	case <-time.After(recallTimeout):
	}
	return func() {
		l.mu.Lock()
		l.recalls = slices.DeleteFunc(l.recalls, func(other recallRequest) bool { return other.done == request.done })
		l.mu.Unlock()
		l.recalling.Add(-1)
		l.noteChanged(nil)
	}
}

func (o *owner) takeRecalls() {
	if !o.wire.drained {
		return // the session does not know all offers yet
	}
	o.link.mu.Lock()
	requests := o.link.recalls
	o.link.recalls = nil
	o.link.mu.Unlock()
	for _, request := range requests {
		o.link.Engine.Sharing.AllowOffers(o.epoch, 0)
		o.machine.Recall(func(id int64) bool {
			_, found := slices.BinarySearch(request.ids, id)
			return found
		}, leastRecall)
		o.awaitRecall = append(o.awaitRecall, request.done)
	}
}

// allow ends each of the owner's rounds.
func (o *owner) allow(count int) {
	if !o.machine.Recalling() {
		for _, done := range o.awaitRecall {
			close(done)
		}
		o.awaitRecall = nil
	}
	if o.link.recalling.Load() > 0 {
		count = 0
	}
	o.link.Engine.Sharing.AllowOffers(o.epoch, count)
}
