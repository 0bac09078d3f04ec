package exchange

import (
	"fmt"
	"maps"
	"slices"
	"time"
	"unique"

	"taskd/internal/cluster/protocol"
)

// A recall withdraws all open offers of one batch with one message. The hub deletes them, which
// fails the condition of any later claim, and then says so. A task with no claim before that is withdrawn.
type recall struct {
	party     string
	seq       uint64 // 0 while it is on its way
	answered  bool
	withdrawn []string // the UIDs that are yet to be noted so
	waiting   []string // tasks whose offers it may have deleted before this session
}

// withdrawSize bounds the tasks of one commit.
const withdrawSize = 2000

// Recall is for tasks that are about to be killed. It recalls each batch of which they are at least
// so many offers, and at least half. The others of such a batch are offered anew.
func (o *Owner) Recall(isDoomed func(id int64) bool, least int) {
	open, doomed := map[string]int{}, map[string]int{}
	for uid, x := range o.exchanges {
		if x.party != (unique.Handle[string]{}) && len(x.claims) == 0 {
			if open[x.party.Value()]++; isDoomed(TaskOf(uid)) {
				doomed[x.party.Value()]++
			}
		}
	}
	for _, party := range slices.Sorted(maps.Keys(doomed)) {
		if doomed[party] >= least && 2*doomed[party] >= open[party] {
			o.recallCount++
			uid := fmt.Sprint(o.markers, "recall-", o.recallCount)
			o.recalls[uid] = &recall{party: party}
			o.send(o.message(uid, protocol.Recall, party, protocol.Order{}))
		}
	}
	o.idle = false
}

// Recalling reports whether a recall has yet to be committed.
func (o *Owner) Recalling() bool { return len(o.recalls) > 0 }

func (o *Owner) readRecall(m protocol.Message) {
	r := o.recalls[m.UID]
	switch {
	case m.Kind == protocol.Recall:
		if r == nil {
			r = &recall{party: m.Party}
		}
		r.seq, o.recalls[m.UID] = m.Seq, r
	case m.Kind == protocol.Done:
		delete(o.recalls, m.UID) // an earlier session has committed it
	case r != nil && !r.answered:
		r.answered = true
		o.agenda.add(r.waiting...)
		left := map[string]*exchange{} // a map keeps the room that it once needed
		r.withdrawn = make([]string, 0, len(o.exchanges))
		for uid, x := range o.exchanges {
			if x.offer != 0 && x.party.Value() == r.party && x.offer < r.seq && len(x.claims) == 0 && !x.cancelled {
				r.withdrawn = append(r.withdrawn, uid)
			} else {
				left[uid] = x
			}
		}
		o.exchanges = left
		slices.Sort(r.withdrawn)
	}
}

// recallOf returns a recall that may have deleted the task's offer, if there is one. It prefers one that is not yet answered.
func (o *Owner) recallOf(t *Task) (found *recall) {
	for _, uid := range slices.Sorted(maps.Keys(o.recalls)) {
		if r := o.recalls[uid]; r.party == protocol.OfferParty(t.Pool, t.Batch) && (found == nil || !r.answered) {
			found = r
		}
	}
	return found
}

// noteRecalled reports whether it has made news.
func (o *Owner) noteRecalled() bool {
	for _, uid := range slices.Sorted(maps.Keys(o.recalls)) {
		r := o.recalls[uid]
		n := min(len(r.withdrawn), withdrawSize)
		for _, uid := range r.withdrawn[:n] {
			o.note(uid, time.Time{}).Withdrawn = true
		}
		if r.withdrawn = r.withdrawn[n:]; n > 0 {
			return true
		}
	}
	return false
}

// closeRecalls is for the end of a round, when all that follows from them is committed.
func (o *Owner) closeRecalls() {
	for _, uid := range slices.Sorted(maps.Keys(o.recalls)) {
		if o.recalls[uid].answered {
			delete(o.recalls, uid)
			o.send(o.message(uid, protocol.Done, protocol.Nobody, protocol.Order{}))
		}
	}
}
