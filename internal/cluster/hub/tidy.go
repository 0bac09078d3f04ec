package hub

import (
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
)

// signal wakes one goroutine. Raising it twice is the same as once.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// follow keeps the Hub and the mark up with the stream.
func (b *broker) follow() {
	b.fail("cannot read the stream", b.reader.Read(b.ctx, true, func(m protocol.Message, more uint64) {
		b.with(func(h *exchange.Hub) {
			if h.Read(m, time.Now()); more == 0 {
				_ = b.mark.write(h.Mark()) // the one before is true too
			}
		})
		b.untidy.raise()
	}))
}

// fail starts the server again, which reads the store anew.
func (b *broker) fail(what string, err error) {
	if err != nil && b.ctx.Err() == nil {
		b.log.Error(what, "error", err)
		b.restart()
	}
}

func (b *broker) keepTidy() {
	b.untidy.raise()
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-b.untidy:
		}
		select {
		case <-b.ctx.Done():
			return
		case <-time.After(exchange.TidyDelay):
		}
		b.tidy()
	}
}

func (b *broker) tidy() {
	b.tidying.Lock()
	defer b.tidying.Unlock()
	var last uint64
	b.with(func(h *exchange.Hub) { last = h.Mark().Last })
	inboxes, err := b.stream.Inboxes(b.ctx, last)
	b.fail("cannot look at the inboxes", err)
	b.delete(func(h *exchange.Hub) exchange.Tidying { return h.Tidy(inboxes, time.Now()) })
}

// delete is called under the lock tidying.
func (b *broker) delete(choose func(*exchange.Hub) exchange.Tidying) {
	if b.ctx.Err() != nil {
		return
	}
	var t exchange.Tidying
	var err error
	b.keeping.Lock()
	b.with(func(h *exchange.Hub) {
		if t = choose(h); t.Deletes() {
			err = b.mark.write(h.Mark())
		}
	})
	if err := b.folder.variables().erase(t.Variables); err != nil {
		b.log.Error("cannot erase variables", "error", err)
	}
	b.keeping.Unlock()
	if t.Deletes() && err == nil {
		if err = b.mark.Sync(); err == nil {
			err = b.stream.Delete(b.ctx, t)
		}
	}
	b.fail("cannot purge", err)
	if t.More {
		b.untidy.raise()
	}
}
