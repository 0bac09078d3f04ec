package hub

import (
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster/protocol"
)

const (
	// purgeDelay lets machines read their last messages, and many tasks share a purge.
	purgeDelay = time.Second
	// Behind an unfinished task, each finished one needs a purge of its own. That
	// costs a sync, so it waits for a quiet moment, but no longer than this.
	longestPurgeDelay = time.Minute
)

// purger follows the stream, erases each offer once it is taken, and purges what is done.
type purger struct {
	secrets chan struct{} // an offer with variables is to be erased
	changed chan struct{}

	mu        sync.Mutex // guards the fields below, and is not held while the store works
	exchanges map[protocol.Address]*exchange
	last      uint64    // the newest message that was read
	lastAt    time.Time // when it was read
}

// exchange is what the stream holds of one task.
type exchange struct {
	first, last uint64
	lastAt      time.Time
	offer       uint64 // 0 if there is none
	secret      bool
	taken       bool            // claimed or cancelled
	done        bool            // the owner has said so to someone
	running     map[string]bool // by each worker that has not been told done
}

func newPurger() *purger {
	return &purger{secrets: make(chan struct{}, 1), changed: make(chan struct{}, 1), exchanges: map[protocol.Address]*exchange{}}
}

func raise(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (p *purger) wake() { raise(p.changed) }

func (p *purger) read(message jetstream.Msg) {
	meta, err := message.Metadata()
	address, valid := protocol.ParseAddress(message.Subject())
	if err != nil || !valid {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last, p.lastAt = meta.Sequence.Stream, time.Now()
	key := protocol.Address{Owner: address.Owner, UID: address.UID}
	e := p.exchanges[key]
	if e == nil {
		// Until a message says otherwise, there is nothing in it to keep.
		e = &exchange{first: p.last, done: true, running: map[string]bool{}}
		p.exchanges[key] = e
	}
	e.last, e.lastAt = p.last, p.lastAt
	if mark := message.Headers().Get(protocol.Header); mark != "" {
		e.note(address, mark)
	}
	p.wake()
	if e.secret && e.taken {
		raise(p.secrets)
	}
}

func (e *exchange) note(address protocol.Address, mark string) {
	switch address.Kind {
	case protocol.Offer:
		e.offer, e.secret, e.done = e.last, mark == protocol.Secret, false
	case protocol.Cancel:
		e.taken = true
	case protocol.Claim, protocol.End:
		e.taken, e.running[address.Party] = true, address.Kind == protocol.Claim
	case protocol.Done:
		e.taken, e.done = true, true
		delete(e.running, address.Party)
	}
}

// load counts the tasks that each worker has claimed and not ended.
func (p *purger) load() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	load := map[string]int{}
	for _, e := range p.exchanges {
		for worker, running := range e.running {
			if running {
				load[worker]++
			}
		}
	}
	return load
}

func (b *broker) runPurger() {
	consumer, err := b.stream.OrderedConsumer(b.ctx, jetstream.OrderedConsumerConfig{HeadersOnly: true})
	var reading jetstream.ConsumeContext
	if err == nil {
		reading, err = consumer.Consume(b.purger.read)
	}
	if err != nil {
		b.log.Error("cannot read the stream", "error", err)
		b.restart()
		return
	}
	defer reading.Stop()
	var due <-chan time.Time
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-b.purger.changed:
			if due == nil {
				due = time.After(purgeDelay)
			}
		case <-b.purger.secrets:
			err = b.eraseOffers(func(_ protocol.Address, e *exchange) bool { return e.secret && e.taken })
		case <-due:
			due, err = nil, b.purge()
		}
		if err != nil && b.ctx.Err() == nil {
			b.log.Error("cannot purge", "error", err)
			err, due = nil, time.After(10*purgeDelay)
		}
	}
}

// choose returns copies of the exchanges that pass the test.
func (p *purger) choose(test func(protocol.Address, *exchange) bool) map[protocol.Address]exchange {
	p.mu.Lock()
	defer p.mu.Unlock()
	chosen := map[protocol.Address]exchange{}
	for key, e := range p.exchanges {
		if test(key, e) {
			chosen[key] = *e
		}
	}
	return chosen
}

// eraseOffers also keeps a store that loses a claim from handing its offer out again.
func (b *broker) eraseOffers(test func(protocol.Address, *exchange) bool) error {
	for key, e := range b.purger.choose(func(key protocol.Address, e *exchange) bool { return e.offer != 0 && test(key, e) }) {
		erase := b.stream.DeleteMsg
		if e.secret {
			erase = b.stream.SecureDeleteMsg
		}
		if err := erase(b.ctx, e.offer); err != nil {
			if _, getErr := b.stream.GetMsg(b.ctx, e.offer); !errors.Is(getErr, jetstream.ErrMsgNotFound) {
				return err
			}
		}
		b.purger.mu.Lock()
		b.purger.exchanges[key].offer, b.purger.exchanges[key].secret = 0, false
		b.purger.mu.Unlock()
	}
	return nil
}

func (b *broker) purge() error {
	p, state, now := b.purger, b.snapshot(), time.Now()
	abandoned := func(key protocol.Address) bool {
		owner := state.Machines[key.Owner]
		return owner != nil && owner.Revoked
	}
	if err := b.eraseOffers(func(key protocol.Address, e *exchange) bool { return e.secret && (e.taken || abandoned(key)) }); err != nil {
		return err
	}
	over := func(key protocol.Address, e *exchange) bool {
		return !e.secret && (e.done && len(e.running) == 0 || abandoned(key))
	}
	floor := p.floor(over, now)
	if err := b.stream.Purge(b.ctx, jetstream.WithPurgeSequence(floor)); err != nil {
		return err
	}
	quiet := p.forget(floor, now)
	if err := b.eraseOffers(func(key protocol.Address, e *exchange) bool {
		return abandoned(key) || e.taken && now.Sub(e.lastAt) >= purgeDelay
	}); err != nil {
		return err
	}
	delay := longestPurgeDelay
	if quiet {
		delay = purgeDelay
	}
	for key, e := range p.choose(func(key protocol.Address, e *exchange) bool { return over(key, e) && now.Sub(e.lastAt) >= delay }) {
		if time.Since(now) > purgeDelay {
			break // offers with variables must not wait for this
		}
		if err := b.stream.Purge(b.ctx, jetstream.WithPurgeSubject(key.Exchange()), jetstream.WithPurgeSequence(e.last+1)); err != nil {
			return err
		}
		p.mu.Lock()
		if p.exchanges[key].last == e.last {
			delete(p.exchanges, key)
		}
		p.mu.Unlock()
	}
	if len(p.choose(func(key protocol.Address, e *exchange) bool { return over(key, e) || e.taken && e.offer != 0 })) > 0 {
		p.wake()
	}
	return nil
}

// floor returns the first message that is still needed. The offer of a task that has
// just ended is not, but its last message is.
func (p *purger) floor(over func(protocol.Address, *exchange) bool, now time.Time) uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	floor := p.last + 1
	for key, e := range p.exchanges {
		if !over(key, e) {
			floor = min(floor, e.first)
		} else if now.Sub(e.lastAt) < purgeDelay {
			floor = min(floor, e.last)
		}
	}
	return floor
}

// forget drops what was purged, and reports whether the stream has been quiet.
func (p *purger) forget(floor uint64, now time.Time) (quiet bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, e := range p.exchanges {
		if e.last < floor {
			delete(p.exchanges, key)
		} else if e.offer < floor {
			e.offer = 0
		}
	}
	return now.Sub(p.lastAt) >= purgeDelay
}
