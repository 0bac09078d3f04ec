package simulation_test

import (
	"cmp"

	"taskd/internal/cluster/protocol"
)

// advised is what one run of the hub has advised so far.
type advised struct {
	offers map[uint64]bool
	owner  string // of the latest
	// turns has, for each pool in which that owner has had a turn since any other had one, the newest message that the hub had read by then.
	turns map[string]uint64
}

// checkOrder holds a piece of advice against the open offers that the hub has read and never advised. It compares
// only tasks that are fit for the same workers, and none once a failure may have a worker pass over some.
func (h *hub) checkOrder(offer *protocol.Message) {
	j := h.jobOf[offer.UID]
	if h.advised.owner != offer.Owner {
		clear(h.advised.turns)
	}
	before := h.advised.turns[j.pool]
	h.advised.offers[offer.Seq], h.advised.owner, h.advised.turns[j.pool] = true, offer.Owner, h.read
	for _, other := range h.store.messages {
		if other.Kind != protocol.Offer || other.Seq > h.read || h.advised.offers[other.Seq] || h.store.lastOf(other.Key()) != other.Seq || h.isRecalled(other) {
			continue
		}
		k := h.jobOf[other.UID]
		if k.pool != j.pool || k.only != j.only || (k.slots == nil) != (j.slots == nil) || k.failed || k.metBroken || k.batch != 0 && h.failures > 0 {
			continue
		}
		if other.Owner == offer.Owner {
			h.compared["order"]++
			h.require(cmp.Or(cmp.Compare(other.Route.Priority, offer.Route.Priority), cmp.Compare(j.number, k.number)) < 0, "%s is advised before %s", j, k)
		} else if !h.hadPause[other.Owner] { // a paused task keeps a seat from its own submitter
			h.compared["turns"]++
			h.require(other.Seq > before, "%s has two turns in a row in %s, while %s waits", offer.Owner, j.pool, k)
		}
	}
}
