package protocol

import (
	"slices"
	"strconv"
	"strings"

	"taskd/internal/task"
)

// The hub advises each worker which offers to claim. Advice is not stored, and decides
// nothing: if it is wrong or lost, that costs time.

// Route is what the hub needs of an offer to advise it.
type Route struct {
	ID       int64    `json:"id"` // the owner's, by which the older task goes first
	Priority int      `json:"priority,omitempty"`
	Slots    *int     `json:"slots,omitempty"`
	MaxFails int      `json:"max_fails,omitempty"` // of its batch
	Machine  string   `json:"machine,omitempty"`   // the name of the only worker that may have it
	Avoid    []string `json:"avoid,omitempty"`     // the ids of workers that get it only if no other can
}

// OfferParty spells an offer's pool and its batch, which is 0 for none, so that one subject matches a batch's offers.
func OfferParty(pool string, batch int64) string {
	party := strings.ReplaceAll(pool, ".", "~")
	if batch != 0 {
		party += "+" + strconv.FormatInt(batch, 10)
	}
	return party
}

// ReadOfferParty reads what OfferParty wrote.
func ReadOfferParty(party string) (pool string, batch int64) {
	pool, digits, _ := strings.Cut(party, "+")
	batch, _ = strconv.ParseInt(digits, 10, 64) // 0 for none
	return strings.ReplaceAll(pool, "~", "."), batch
}

// Room is what a worker can start. It says so whenever that changes.
type Room struct {
	Connection uint64 `json:"connection"`
	// Had counts the pieces of advice that it has got, and that are taken into account.
	Had      int      `json:"had"`
	Passed   []uint64 `json:"passed,omitempty"`   // offers for which it had no room after all
	Declined []uint64 `json:"declined,omitempty"` // offers that it could not start

	Draining bool `json:"draining,omitempty"`
	Total    int  `json:"total"` // under max_running
	// Cores are shared by the pools that have no group. A paused task keeps its core only from its own submitter.
	Cores  int              `json:"cores"`
	Paused map[string]int   `json:"paused,omitempty"` // by owner
	Groups map[string]Group `json:"groups,omitempty"` // by pool; the worker's name is one too
}

// Group is a worker's group of a pool's name.
type Group struct {
	Free    int    `json:"free"`
	Slots   int    `json:"slots,omitempty"`
	SlotEnv string `json:"slot_env,omitempty"`
	Paused  bool   `json:"paused,omitempty"`
}

// GroupFor returns the group whose room a task of the pool takes on this worker, or "" for a core.
// It reports false if the worker lacks the slots.
func (m *Member) GroupFor(groups map[string]Group, pool string, slots *int) (name string, possible bool) {
	if _, own := groups[pool]; !own && pool == m.Name && len(m.Pools) == 1 && groups[m.Pools[0]].Slots > 0 {
		pool = m.Pools[0]
	}
	switch group, found := groups[pool]; {
	case slots != nil && *slots > group.Slots:
		return "", false
	case !found || group.Slots > 0 && slots != nil && *slots == 0:
		return "", true
	}
	return pool, true
}

// CheckPlace refuses a task that no worker of its pool could ever start. A worker that has
// not been online since the hub started may be able to.
func (r *Roster) CheckPlace(d *task.Definition) error {
	workers := r.Workers(d.On)
	if d.Machine != "" {
		var names []string
		for _, m := range workers {
			names = append(names, m.Name)
		}
		if workers = slices.DeleteFunc(workers, func(m *Member) bool { return m.Name != d.Machine }); len(workers) == 0 {
			return task.Errorf(task.NotFound, "pool %s has no machine %.80q; its machines are: %s", d.On, d.Machine, ListOrNone(names))
		}
	}
	possible, most := len(workers) == 0, 0
	for _, m := range workers {
		usual, _ := m.GroupFor(m.Groups, d.On, nil)
		name, fits := m.GroupFor(m.Groups, d.On, d.Slots)
		possible, most = possible || fits || m.Groups == nil, max(most, m.Groups[usual].Slots)
		if group := m.Groups[name]; group.Slots > 0 {
			if err := d.CheckSlotVariable(group.SlotEnv); err != nil {
				return err
			}
		}
	}
	if !possible {
		return task.Errorf(task.Invalid, "the task takes %d slots, and no machine of %s has more than %d; take fewer, or give a worker more with `taskctl group set`", d.SlotCount(), d.On, most)
	}
	return nil
}

// AdviceTo is the subject on which a connection gets an offer. With last, no other worker
// could have it, so one that cannot start it is to fail it.
func AdviceTo(machine string, connection uint64, last bool) string {
	return StreamReplies(machine, connection) + "advice." + strconv.FormatBool(last)
}

// StreamReplies starts the subjects on which a connection hears from the stream. The
// number keeps what is meant for an earlier session from reaching this one.
func StreamReplies(machine string, connection uint64) string {
	return Replies(machine) + ".stream" + strconv.FormatUint(connection, 10) + "."
}
