package exchange

import (
	"cmp"
	"slices"
	"time"

	"taskd/internal/cluster/protocol"
)

const (
	// TidyDelay lets many tasks share a purge.
	TidyDelay = time.Second
	// Behind an unfinished task, each finished one needs a purge of its own. That
	// costs a sync, so it waits for a quiet moment, but no longer than this.
	longestTidyDelay = time.Minute
	// mostChores bounds the erasures and the purges of one round, so that variables do not wait for them.
	mostChores = 200
	largeBytes = 4 << 10
)

// index is what the stream holds, as far as the hub has read it.
type index struct {
	entries map[protocol.Address]*entry // by Address.Key
	kept    map[protocol.Address]keeping
	mark    Mark
	lastAt  time.Time

	queue     queue
	batches   map[batchKey]*batchRecord
	adviceDue bool
	recalls   map[protocol.Address]Recalled // that are not yet carried out
}

// entry is what the stream holds of one exchange.
type entry struct {
	key      protocol.Address
	seqs     []uint64 // that are not deleted, rising
	lastAt   time.Time
	offer    uint64       // 0 if there is none
	batch    *batchRecord // nil for none
	line     lineKey      // of its offer
	failed   bool         // and its owner has yet to say done
	secret   bool
	taken    bool            // claimed or cancelled
	told     []string        // the workers that were told done
	done     bool            // someone was told so
	workers  map[string]bool // that have yet to be told done, and whether the task runs there
	large    []uint64        // the ends that take long on a slow link
	removeAt string          // the worker, if the exchange is a removal
}

// keeping says when and on which connection the variables of an offer came.
type keeping struct {
	at         time.Time
	connection uint64
}

// Tidying is what the hub is to delete. The Hub counts it as gone, so its Mark must be
// synced first, and the hub must start again if any of it fails.
type Tidying struct {
	Variables []protocol.Address
	Wipe      []uint64 // messages to overwrite
	Recalls   []Recalled
	Floor     uint64 // all before it is purged; 0 for none
	Erase     []uint64
	Purge     []Purge
	More      bool // another round is due after TidyDelay
}

// Deletes reports whether it takes anything from the stream.
func (t *Tidying) Deletes() bool {
	return t.Floor != 0 || len(t.Wipe)+len(t.Recalls)+len(t.Erase)+len(t.Purge) > 0
}

// Purge is an exchange, up to and with a message.
type Purge struct {
	Exchange protocol.Address
	Through  uint64
}

// Mark says what the store must hold from now on.
func (x *index) Mark() Mark { return x.mark }

// Read takes the stream's messages in order.
func (x *index) Read(m protocol.Message, now time.Time) {
	e := x.entries[m.Key()]
	if e == nil {
		// Until a message says otherwise, there is nothing in it to keep.
		e = &entry{key: m.Key(), done: true}
		x.entries[e.key] = e
	}
	x.mark, x.lastAt = Mark{m.Seq, x.mark.Held + 1}, now
	e.seqs, e.lastAt = append(e.seqs, m.Seq), now
	x.queue.remove(e.offer) // no claim's condition holds any more
	x.adviceDue = true
	if e.workers == nil && (m.Kind == protocol.Claim || m.Kind == protocol.End) {
		e.workers = map[string]bool{}
	}
	if ran := e.workers[m.Party]; m.Kind == protocol.Claim || m.Kind == protocol.End || m.Kind == protocol.Done && ran {
		e.batch.noteRun(m.Party, ran, m.Kind == protocol.Claim, m.Passed)
	}
	switch m.Kind {
	case protocol.Offer:
		e.offer, e.secret, e.done = m.Seq, m.Secret, false
		if line := x.queue.open(&m); e.line.pool == "" {
			e.line = line
			x.join(e)
		}
	case protocol.Cancel:
		e.taken = true
	case protocol.Claim:
		e.taken, e.workers[m.Party] = true, true
	case protocol.End:
		e.taken, e.workers[m.Party] = true, false
		if m.Bytes >= largeBytes {
			e.large = append(e.large, m.Seq)
		}
	case protocol.Recall:
		e.done = false
		x.readRecall(&m)
	case protocol.Recalled:
		delete(x.recalls, e.key)
	case protocol.Remove:
		e.done, e.removeAt = false, m.Party
	case protocol.Done, protocol.Removed:
		e.taken, e.done, e.told = true, true, append(e.told, m.Party)
		delete(e.workers, m.Party)
	}
	e.batch.noteFailures(e, &m, now)
}

func (e *entry) batchKey() batchKey {
	return batchKey{e.key.Owner, e.line.batch}
}

func (x *index) join(e *entry) {
	if e.line.batch != 0 {
		e.batch = cmp.Or(x.batches[e.batchKey()], &batchRecord{workers: map[string]*form{}})
		x.batches[e.batchKey()] = e.batch
		e.batch.entries++
	}
}

// Keep notes variables that are on the hub's disk.
func (h *Hub) Keep(key protocol.Address, now time.Time) {
	h.kept[key] = keeping{now, h.Connection(key.Owner)}
}

// Load counts the tasks that each worker has claimed and not ended.
func (x *index) Load() map[string]int {
	load := map[string]int{}
	for _, e := range x.entries {
		for worker, runs := range e.workers {
			if runs {
				load[worker]++
			}
		}
	}
	return load
}

// drop counts the chosen messages of an exchange as deleted.
func (x *index) drop(e *entry, chosen func(seq uint64) bool) {
	before := len(e.seqs)
	e.seqs, e.large = slices.DeleteFunc(e.seqs, chosen), slices.DeleteFunc(e.large, chosen)
	x.mark.Held -= uint64(before - len(e.seqs))
	if chosen(e.offer) {
		x.queue.remove(e.offer)
		e.offer, e.secret = 0, false
	}
	if len(e.seqs) > 0 {
		return
	}
	if delete(x.entries, e.key); e.batch != nil {
		if e.batch.entries--; e.batch.entries == 0 {
			delete(x.batches, e.batchKey())
		}
	}
}

func only(seq uint64) func(uint64) bool { return func(other uint64) bool { return other == seq } }

func (h *Hub) abandoned(key protocol.Address) bool { return h.members.Revoked[key.Owner] != "" }

// over reports whether no machine needs the exchange.
func (h *Hub) over(e *entry) bool {
	return e.done && len(e.workers) == 0 || h.abandoned(e.key) || h.members.Revoked[e.removeAt] != ""
}

// Inboxes says up to which message each connection's inbox has been handed out.
type Inboxes map[uint64]uint64

// unread reports whether a machine that is connected has yet to get the end of an exchange. One
// that is not finds nothing in its next session, and knows by that.
func (h *Hub) unread(e *entry, inboxes Inboxes) bool {
	isBehind := func(machine string) bool {
		read, open := inboxes[h.Connection(machine)]
		return open && read < e.seqs[len(e.seqs)-1]
	}
	return isBehind(e.key.Owner) || slices.ContainsFunc(e.told, isBehind)
}

// Tidy is due TidyDelay after a Read, a Keep or a change of the members. No inbox may be
// made from the look at inboxes until the tidying is done.
func (h *Hub) Tidy(inboxes Inboxes, now time.Time) (t Tidying) {
	h.tidyVariables(&t, now)
	h.tidyRecalls(&t, inboxes)
	floor := h.mark.Last + 1
	for _, e := range h.entries {
		if e.secret && (e.taken || h.abandoned(e.key)) {
			t.Wipe = append(t.Wipe, e.offer)
			h.drop(e, only(e.offer))
		}
		if len(e.seqs) > 0 && (!h.over(e) || h.unread(e, inboxes)) {
			floor = min(floor, e.seqs[0])
		}
	}
	var left []*entry
	for _, e := range h.entries {
		if e.seqs[0] < floor {
			t.Floor = floor
			h.drop(e, func(seq uint64) bool { return seq < floor })
		}
		if len(e.seqs) > 0 && (h.over(e) || e.taken && e.offer != 0) {
			left = append(left, e)
		}
	}
	slices.Sort(t.Wipe)
	slices.SortFunc(left, func(a, b *entry) int { return cmp.Compare(a.seqs[0], b.seqs[0]) })
	for _, e := range left {
		h.tidyEntry(&t, e, h.over(e) && !h.unread(e, inboxes), now)
	}
	// Advice that is not followed runs out, and so does a stop.
	for _, b := range h.batches {
		t.More = t.More || b.isStopped(now) && b.unheard == 0
	}
	for _, w := range h.queue.bySeq {
		t.More = t.More || len(w.with) > 0
	}
	t.More, h.adviceDue = t.More || left != nil, true
	return t
}

func (h *Hub) tidyEntry(t *Tidying, e *entry, unneeded bool, now time.Time) {
	switch age, quiet := now.Sub(e.lastAt), now.Sub(h.lastAt) >= TidyDelay; {
	case len(t.Erase)+len(t.Purge) >= mostChores && !h.abandoned(e.key):
	case unneeded && (quiet || age >= longestTidyDelay):
		t.Purge = append(t.Purge, Purge{e.key, e.seqs[len(e.seqs)-1]})
		h.drop(e, func(uint64) bool { return true })
	case e.offer != 0 && (age >= TidyDelay || h.abandoned(e.key)):
		// A store that loses the claim cannot hand the offer out again.
		t.Erase = append(t.Erase, e.offer)
		h.drop(e, only(e.offer))
	}
}

// tidyVariables chooses those whose offer was taken, or can no longer come.
func (h *Hub) tidyVariables(t *Tidying, now time.Time) {
	for key, kept := range h.kept {
		e := h.entries[key]
		unoffered := e == nil && (kept.connection == 0 || kept.connection != h.Connection(key.Owner))
		if e != nil && e.taken || h.abandoned(key) || unoffered && now.Sub(kept.at) >= longestTidyDelay {
			t.Variables = append(t.Variables, key)
			delete(h.kept, key)
		} else if e == nil {
			t.More = true
		}
	}
}

// Shed chooses the results that an owner has committed, which its next inbox would bring once more.
func (h *Hub) Shed(owner string) (t Tidying) {
	for _, e := range h.entries {
		if large := slices.Clone(e.large); e.key.Owner == owner && h.over(e) {
			t.Erase = append(t.Erase, large...)
			h.drop(e, func(seq uint64) bool { return slices.Contains(large, seq) })
		}
	}
	slices.Sort(t.Erase)
	return t
}
