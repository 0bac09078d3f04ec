package hub

import (
	"slices"
	"time"

	"taskd/internal/task"
)

// maxBoots bounds the history. A machine that was away for more runs is believed.
const maxBoots = 1000

// history lets the hub tell whether its stream still has all that a machine saw.
// A sequence alone could not: after a rollback, others' messages reuse the numbers.
type history struct {
	Epoch int64  `json:"epoch"`
	Boots []boot `json:"boots"` // none: the next start begins a new epoch
}

// boot is one run of the stream. Ids and epochs are times, so that a hub that
// was rolled back does not use one again.
type boot struct {
	ID  int64  `json:"id"`
	Seq uint64 `json:"seq"` // the stream's last at its start
}

func (h *history) current() boot { return h.Boots[len(h.Boots)-1] }

func (h *history) begin(seq uint64) {
	id := time.Now().UnixNano()
	if len(h.Boots) > 0 {
		id = max(id, h.current().ID+1)
	}
	h.Boots = append(h.Boots[max(0, len(h.Boots)-maxBoots+1):], boot{id, seq})
}

// lacks reports whether a stream that ends at last has lost what was seen.
func (h *history) lacks(seen task.Position, last uint64) bool {
	if seen.Epoch != h.Epoch {
		return seen.Epoch > h.Epoch
	}
	i := slices.IndexFunc(h.Boots, func(b boot) bool { return b.ID == seen.Boot })
	if i < 0 {
		return len(h.Boots) < maxBoots || seen.Boot > h.Boots[0].ID
	}
	return seen.Seq > last || slices.ContainsFunc(h.Boots[i+1:], func(later boot) bool { return seen.Seq > later.Seq })
}
