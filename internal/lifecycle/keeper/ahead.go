package keeper

import (
	"slices"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/clock"
)

const (
	// While this many claims wait in a group, the daemon need not hear of each exit at
	// once. It hears of them together, which lets them share a commit.
	ampleAhead  = 12
	reportDelay = 15 * time.Millisecond
)

// waiting is a claim ahead, which starts when an attempt of its group ends.
type waiting struct {
	key   Key
	start *Start
}

// hold needs k.mu.
func (k *keeper) hold(key Key, start *Start) {
	k.ahead[start.Group] = append(k.ahead[start.Group], waiting{key, start})
}

// giveBack returns every claim ahead. The keeper says so until that is acknowledged.
// It needs k.mu.
func (k *keeper) giveBack() {
	for _, claims := range k.ahead {
		for _, claim := range claims {
			k.returned[claim.key] = true
			k.tell(Report{Key: claim.key, Returned: true})
		}
	}
	clear(k.ahead)
}

// successorOf returns the claim that takes the place of an attempt that has ended, or
// nil. It needs k.mu.
func (k *keeper) successorOf(a *attempt) *waiting {
	claims := k.ahead[a.group]
	if len(claims) == 0 || a.report().Declined() {
		return nil
	}
	// Another daemon may have heard of this exit in a hello, and given the place away.
	if next := claims[0]; clock.Uptime() < next.start.AheadUntil && connectionOf(next.key.Claim) == connectionOf(a.key.Claim) {
		return &next
	}
	return nil
}

// publishExit journals an exit, starts the next claim in its place, and tells the
// daemon of both as one. It needs k.mu.
func (k *keeper) publishExit(a *attempt) {
	next := k.successorOf(a)
	if next != nil {
		a.setNext(&next.key)
	}
	k.journal.append(a.report(), k.reports)
	crashpoint.Reach("keeper-journaled-exit")
	k.running--
	// A claim that the journal does not name must never have started.
	if next == nil || k.journal.torn {
		a.setNext(nil)
		k.tell(a.report())
		return
	}
	k.ahead[a.group] = slices.Delete(k.ahead[a.group], 0, 1)
	next.start.Slot = a.slot
	k.admit(next.key, next.start)
	if len(k.ahead[a.group]) < ampleAhead {
		k.tell(a.report())
	} else {
		k.daemon.sendWithin(reportDelay, message{Notice: Notice{Report: new(a.report())}})
	}
}

func (a *attempt) setNext(key *Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state.Next = key
}
