package exchange

import (
	"fmt"
	"slices"

	"taskd/internal/task"
)

// maxBoots bounds the history. A machine that was away for more runs is believed.
const maxBoots = 1000

// History lets the hub tell whether its stream still has all that a machine saw.
// A sequence alone could not: after a rollback, others' messages reuse the numbers.
type History struct {
	Epoch int64  `json:"epoch"`
	Boots []Boot `json:"boots"` // none: the next start begins a new epoch
	// Files tells the hub's own files from copies of them. It is empty until the epoch has a Mark.
	Files string `json:"files,omitempty"`
}

// Boot is one run of the stream. Ids and epochs are times, so that a hub that
// was rolled back does not use one again.
type Boot struct {
	ID  int64  `json:"id"`
	Seq uint64 `json:"seq"` // the stream's last at its start
}

// Mark is kept outside the store, and says what the store must at least hold.
type Mark struct {
	Last uint64 // the newest message that the hub has read
	Held uint64 // how many of those up to Last it has not chosen to delete
}

// Store is what a hub finds at its start.
type Store struct {
	Missing bool
	Damaged bool // it says itself that it has lost something, or cannot give a message that it counts
	Last    uint64
	Held    uint64 // the messages up to the mark that can be read
	Mark    Mark
	Files   string
}

// Doubt says why the epoch cannot go on with this store. It is empty if it can.
func (h *History) Doubt(s Store) string {
	switch {
	case len(h.Boots) == 0:
		return "the last epoch has ended"
	case s.Missing:
		return "the store is gone"
	case s.Damaged:
		return "the store is damaged"
	case s.Last < h.current().Seq || s.Last < s.Mark.Last:
		return fmt.Sprintf("the store ends at message %d, and had reached %d", s.Last, max(h.current().Seq, s.Mark.Last))
	case s.Held < s.Mark.Held:
		return fmt.Sprintf("the store lacks %d of its messages", s.Mark.Held-s.Held)
	case h.Files != "" && h.Files != s.Files:
		return "the hub's files are copies, as from a backup"
	}
	return ""
}

// NextEpoch returns the history of a stream that starts afresh.
func (h *History) NextEpoch(now int64) History { return History{Epoch: max(now, h.Epoch+1)} }

// Begin returns the history with a run in it, of a stream that ends at last.
func (h History) Begin(last uint64, files string, now int64) History {
	if len(h.Boots) > 0 {
		now = max(now, h.current().ID+1)
	}
	h.Boots, h.Files = append(slices.Clone(h.Boots[max(0, len(h.Boots)-maxBoots+1):]), Boot{now, last}), files
	return h
}

func (h *History) current() Boot { return h.Boots[len(h.Boots)-1] }

// lacks reports whether a stream that ends at last has lost what was seen.
func (h *History) lacks(seen task.Position, last uint64) bool {
	if seen.Epoch != h.Epoch {
		return seen.Epoch > h.Epoch
	}
	i := slices.IndexFunc(h.Boots, func(b Boot) bool { return b.ID == seen.Boot })
	if i < 0 {
		return len(h.Boots) < maxBoots || seen.Boot > h.Boots[0].ID
	}
	return seen.Seq > last || slices.ContainsFunc(h.Boots[i+1:], func(later Boot) bool { return seen.Seq > later.Seq })
}
