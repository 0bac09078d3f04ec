package exchange

import (
	"cmp"
	"maps"
	"slices"

	"taskd/internal/cluster/protocol"
)

// Recalled asks for the offers that a recall covers to be deleted, and then for the answer to be published.
type Recalled struct {
	Recall protocol.Address
	Before uint64 // its sequence
}

// Offers matches those offers.
func (r Recalled) Offers() protocol.Address {
	return protocol.Address{Owner: r.Recall.Owner, UID: "*", Kind: protocol.Offer, Party: r.Recall.Party}
}

// Answer is what follows their deletion.
func (r Recalled) Answer() protocol.Publish {
	r.Recall.Kind = protocol.Recalled
	return protocol.Publish{Message: protocol.Message{Address: r.Recall}}
}

func (r Recalled) covers(key lineKey) bool {
	pool, batch := protocol.ReadOfferParty(r.Recall.Party)
	return key.owner == r.Recall.Owner && key.pool == pool && key.batch == batch
}

// readRecall stops the advice at once.
func (x *index) readRecall(m *protocol.Message) {
	r := Recalled{m.Address, m.Seq}
	x.recalls[m.Key()] = r
	for key, line := range x.queue.lines {
		if r.covers(key) {
			for _, w := range line {
				delete(x.queue.bySeq, w.seq)
			}
			delete(x.queue.lines, key)
			x.queue.sorted = nil
		}
	}
}

// tidyRecalls waits until the owner has been handed all that a recall covers.
func (h *Hub) tidyRecalls(t *Tidying, inboxes Inboxes) {
	for _, r := range slices.SortedFunc(maps.Values(h.recalls), func(a, b Recalled) int { return cmp.Compare(a.Before, b.Before) }) {
		if read, open := inboxes[h.Connection(r.Recall.Owner)]; open && read < r.Before {
			t.More = true
			continue
		}
		t.Recalls = append(t.Recalls, r)
		delete(h.recalls, r.Recall.Key())
		for _, e := range h.entries {
			if e.offer == 0 || e.offer > r.Before || !r.covers(e.line) {
				continue
			}
			if _, kept := h.kept[e.key]; kept {
				t.Variables = append(t.Variables, e.key)
				delete(h.kept, e.key)
			}
			if e.secret {
				t.Wipe = append(t.Wipe, e.offer)
			}
			h.drop(e, only(e.offer))
		}
	}
}
