package exchange

import (
	"hash/fnv"
	"strconv"
	"strings"
)

// NewUID names one offer of a task. It is committed with the epoch before the offer is
// sent, so a task without one is known not to run anywhere.
func NewUID(id int64, random string) string { return strconv.FormatInt(id, 10) + "-" + random }

// TaskOf returns the id that NewUID was given, or 0.
func TaskOf(uid string) int64 {
	digits, _, _ := strings.Cut(uid, "-")
	if id, err := strconv.ParseUint(digits, 10, 48); err == nil && digits != uid {
		return int64(id)
	}
	return 0
}

// Trace is what an owner keeps of a task's latest offer outside its database, under the
// task's id. By it, a database that was restored from a backup does not offer the task again.
type Trace struct {
	CreatedAt int64  // of the task, since a restored database gives ids out again
	Offer     uint32 // a hash of its UID
	Before    uint16 // the attempts that the task had had by then
	Stage     Stage
}

// Stage is how far an offer has come.
type Stage uint16

// The stages of an offer.
const (
	Withdrawn Stage = iota // or never made. It must be on the disk before the database says so.
	Sent                   // it may not have arrived, and the stream tells whether it has
	Taken                  // the stream may forget it
)

// Note is a step of one offer.
type Note struct {
	UID   string
	Stage Stage
	// These are only with Sent.
	CreatedAt int64
	Before    int
}

// Traces asks for each task's trace to be replaced by what After makes of it.
type Traces []Note

func (Traces) action() {}

// After returns the trace with a step in it.
func (t Trace) After(n Note) Trace {
	switch {
	case n.Stage == Sent:
		return Trace{n.CreatedAt, hashUID(n.UID), uint16(n.Before), Sent}
	case t.Offer == hashUID(n.UID) && t.Stage == Sent:
		t.Stage = n.Stage
	}
	return t
}

// showsMore reports whether the task may have run by an offer that its record does not show.
func (t Trace) showsMore(than *Task) bool {
	if t.CreatedAt != than.CreatedAt || int(t.Before) < than.Attempt {
		return false
	}
	return int(t.Before) > than.Attempt || t.Stage == Taken || t.Stage == Sent && t.Offer != hashUID(than.UID)
}

func hashUID(uid string) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(uid))
	return hash.Sum32()
}
