package transfer

import (
	"context"
	"errors"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/worktree/snapshot"
)

// On a quick link, so many pieces of a long file are on their way at once.
const piecesAtOnce = 4

// A round is a request for at most so many bytes, and once done is closed its answer.
type round struct {
	most   int
	began  time.Time
	done   chan struct{}
	pieces protocol.Raw
	err    error
}

func (ask Ask) begin(ctx context.Context, r request) *round {
	next := &round{most: r.Most, began: time.Now(), done: make(chan struct{})}
	go func() {
		defer close(next.done)
		next.pieces, next.err = ask(ctx, r.encode())
	}()
	return next
}

// fetch brings a snapshot into a store. The owner is named only to the hub.
func fetch(ctx context.Context, ask Ask, store snapshot.Store, owner, id, lane string, tell func(done, total int64)) error {
	hash, err := snapshot.ParseHash(id)
	if err != nil {
		return err
	}
	receiver, err := store.Receive(hash, lane)
	if err != nil {
		return snapshot.Explain(err, string(store))
	}
	defer receiver.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var rounds []*round
	for p, asked := newPace(piecesAtOnce), 0; ; {
		for asked+p.piece() <= p.bytes {
			wants := receiver.Beyond(asked)
			if asked == 0 {
				wants = receiver.Wants(p.piece())
			}
			if wants == nil {
				break
			}
			rounds, asked = append(rounds, ask.begin(ctx, request{Op: opGet, Owner: owner, ID: id, Wants: wants, Most: p.piece()})), asked+p.piece()
		}
		if len(rounds) == 0 {
			return nil
		}
		first := rounds[0]
		if <-first.done; first.err != nil {
			return first.err
		}
		rounds[0], rounds, asked = nil, rounds[1:], asked-first.most
		p.moved(len(first.pieces), time.Since(first.began))
		if err := receiver.Take(first.pieces); errors.Is(err, snapshot.ErrGarbled) {
			_, _ = ask(ctx, request{Op: opVerify, Owner: owner, ID: id}.encode()) // it is for the next transfer
			return err
		} else if err != nil {
			return snapshot.Explain(err, string(store))
		}
		tell(receiver.Done, receiver.Total)
	}
}
