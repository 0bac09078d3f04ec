package cluster

import (
	"errors"
	"runtime"
	"slices"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// maxPull keeps what can arrive unasked within a session's channel.
const maxPull = 64

// room is how many more tasks a worker can start.
type room struct {
	total   int            // under max_running
	byGroup map[string]int // the pools without a group of their name share the cores, under ""
}

func (r *room) groupOf(pool string) string {
	if _, found := r.byGroup[pool]; found {
		return pool
	}
	return ""
}

func (r *room) left(pool string) int { return min(r.total, r.byGroup[r.groupOf(pool)]) }

func (r *room) take(group string) {
	r.total--
	r.byGroup[group]--
}

func (w *worker) measureRoom() (r *room, err error) {
	if commits := w.link.commitCount(); w.groups == nil || commits != w.groupsAt {
		w.groups, err = w.link.store.Groups()
		w.groupsAt = commits
	}
	r = &room{total: w.link.Engine.Sharing.MaxRunning(), byGroup: map[string]int{"": runtime.NumCPU()}}
	for _, g := range w.groups {
		r.total -= g.Running
		if g.Name != "" && g.Paused {
			r.byGroup[g.Name] = 0
		} else if g.Name != "" {
			r.byGroup[g.Name] = g.Parallel - g.Running
		}
	}
	for _, seat := range w.busy {
		if !seat.started {
			r.take(seat.group)
		} else if seat.group == "" {
			r.byGroup[""]--
		}
	}
	return r, err
}

func (w *worker) pools() []string { return append(slices.Clone(w.member.Pools), w.member.Name) }

// pullOffers asks each pool for all the room, since any may be the one that has work.
func (w *worker) pullOffers(r *room) error {
	for _, pool := range w.pools() {
		party := protocol.PoolParty(pool)
		if more := min(r.left(pool), maxPull) - w.asked[party]; more > 0 {
			w.asked[party] += more
			if err := w.pull(protocol.Pull(w.stream(), protocol.PoolConsumer(pool)), more, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// taken is an offer that is to be claimed after the next commit.
type taken struct {
	message
	checkout *task.Checkout
}

// takeOffers hands back those for which there is no room by now.
func (w *worker) takeOffers(r *room) (offers []taken, err error) {
	checkouts := map[task.Text]*task.Checkout{}
	for _, m := range w.offers {
		pool := protocol.PartyPool(m.Party)
		switch g := w.guests[m.UID]; {
		case g != nil && g.claiming:
		case g != nil:
			err = errors.Join(err, m.raw.Ack())
		case r.left(pool) <= 0:
			err = errors.Join(err, m.raw.Nak())
		default:
			guest := w.readOffer(m, checkouts)
			guest.Group = r.groupOf(pool)
			r.take(guest.Group)
			w.guest(m.UID, m.Owner).claiming = true
			w.busy[m.UID] = seat{group: guest.Group}
			w.changes.Hold = append(w.changes.Hold, guest)
			offers = append(offers, taken{m, guest.Guest.Checkout})
		}
	}
	w.offers = nil
	return offers, err
}
