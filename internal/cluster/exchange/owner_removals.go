package exchange

import (
	"maps"
	"slices"

	"taskd/internal/cluster/protocol"
)

// Removal names tasks that their owner has removed. It is stored until their worker has too.
type Removal struct {
	UID    string
	Worker string
	Tasks  []string // by UID
}

// removals go through the stream, so that a worker which returns needs no owner that is awake.
// To carry one out again is harmless.
type removals struct {
	open     map[string]Removal // by UID
	inStream map[string]bool
	over     []string // not yet committed
}

// Owe takes the removals that the database holds: after List, and after a commit has added one.
func (o *Owner) Owe(all []Removal) {
	o.idle = false
	for _, removal := range all {
		o.removals.open[removal.UID] = removal
	}
}

func (r *removals) read(m protocol.Message) {
	if m.Kind == protocol.Remove {
		r.inStream[m.UID] = true
	} else {
		r.close(m.UID)
	}
}

func (r *removals) close(uid string) {
	delete(r.open, uid)
	delete(r.inStream, uid)
	r.over = append(r.over, uid)
}

func (o *Owner) sendRemovals() {
	r := &o.removals
	for _, uid := range slices.Sorted(maps.Keys(r.open)) {
		switch removal := r.open[uid]; {
		case o.latest.Revoked[removal.Worker] != "":
			r.close(uid)
		case !r.inStream[uid] && o.latest.Member(removal.Worker) != nil:
			r.inStream[uid] = true
			o.send(o.message(uid, protocol.Remove, removal.Worker, protocol.Order{Tasks: removal.Tasks}))
		}
	}
}
