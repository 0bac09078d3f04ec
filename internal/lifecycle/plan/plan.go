// Package plan decides which tasks start next. The head of the queue, the limits and the
// time go in, and decisions come out. It has no I/O and no clock.
package plan

import (
	"cmp"
	"slices"
	"strings"

	"taskd/internal/task"
)

// Task is one that waits only for room.
type Task struct {
	ID       int64
	Priority int
	// Plain says that this is the first attempt of a task of this machine, which no failure can stop.
	Plain bool
	// ExtraSlots is how many more slots it takes than one. It may be -1.
	ExtraSlots int
}

func byStart(a, b Task) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
}

// Limits hold over all groups.
type Limits struct {
	Running int // on this machine
	Offers  int // that may still be made to workers
}

// Head is the front of a group's queue. Its lists are in the order of their start.
type Head struct {
	task.Group
	Ready     []Task   // for this machine
	ToOffer   []Task   // for workers
	HeldSlots []string // of each claimed task, joined by commas
	// HoldsBack says that a queued task waits for a time or for other tasks.
	HoldsBack bool
}

// Reach says how much of a Head a decision needs.
type Reach struct {
	Ready, ToOffer       int
	HeldSlots, HoldsBack bool
}

// Start is a task to claim.
type Start struct {
	Task
	Slot, SlotEnv string
}

// Decisions are in the order in which they are to be made.
type Decisions struct {
	Offers []Task
	Starts []Start
	Ahead  []Start // each gets the slot of the task that it follows
}

// A Planner remembers how quickly each group's tasks end. Its zero value is ready.
type Planner struct{ paces map[string]pace }

// Running counts the claimed tasks.
func Running(groups []task.Group) (n int) {
	for _, group := range groups {
		n += group.Running
	}
	return n
}

// Reach returns what Decide needs of each group. It does not grow with the queue.
func (p *Planner) Reach(groups []task.Group, limits Limits) []Reach {
	free, reaches := max(limits.Running-Running(groups), 0), make([]Reach, len(groups))
	for i, group := range groups {
		if group.Paused || group.Queued == 0 {
			continue
		}
		starts := min(free, max(group.Room(), 0))
		full := group
		full.Running += starts
		ahead := p.wantedAhead(full)
		reaches[i] = Reach{Ready: starts + ahead, ToOffer: limits.Offers, HeldSlots: ahead > 0 || starts > 0 && group.Slots != "", HoldsBack: ahead > 0}
		if group.Slots != "" && starts < free { // the next may take none
			reaches[i].Ready, reaches[i].HeldSlots = max(reaches[i].Ready, starts+1), true
		}
		if !group.Automatic {
			reaches[i].ToOffer = min(limits.Offers, max(group.Room(), 0))
		}
	}
	return reaches
}

// candidate is a task for which its group has room.
type candidate struct {
	Task
	head   int
	remote bool
}

func sortCandidates(list []candidate) {
	slices.SortFunc(list, func(a, b candidate) int { return byStart(a.Task, b.Task) })
}

// Decide fills the room that there is, by priority and then by age.
func (p *Planner) Decide(heads []Head, limits Limits) (d Decisions) {
	free := limits.Running
	for i := range heads {
		free -= heads[i].Running
	}
	var candidates []candidate
	for i := range heads {
		candidates = append(candidates, heads[i].candidates(i, free, limits.Offers)...)
	}
	sortCandidates(candidates)
	started, slots, uneven := make([]int, len(heads)), make([][]string, len(heads)), make([]bool, len(heads))
	for _, c := range candidates {
		switch head := &heads[c.head]; {
		case c.remote && len(d.Offers) < limits.Offers:
			d.Offers = append(d.Offers, c.Task)
		case !c.remote && len(d.Starts) < free:
			start := Start{Task: c.Task, SlotEnv: head.SlotEnv}
			if head.Slots != "" {
				if started[c.head] == 0 {
					slots[c.head] = head.freeSlots()
				}
				n := 1 + c.ExtraSlots
				start.Slot, slots[c.head], uneven[c.head] = strings.Join(slots[c.head][:n], ","), slots[c.head][n:], uneven[c.head] || n != 1
			}
			d.Starts = append(d.Starts, start)
			started[c.head]++
		}
	}
	// With the machine full, the place that an exit leaves may be another group's.
	for i := 0; i < len(heads) && len(d.Starts) < free; i++ {
		if !uneven[i] {
			d.Ahead = append(d.Ahead, p.ahead(heads[i], started[i])...)
		}
	}
	return d
}

// candidates shares a group's room between its tasks for this machine and those for workers.
// None passes one that does not fit yet, which would else starve.
func (h *Head) candidates(index, free, offers int) (list []candidate) {
	if h.Paused {
		return nil
	}
	for _, t := range h.Ready[:min(len(h.Ready), max(free, 0))] {
		list = append(list, candidate{t, index, false})
	}
	for _, t := range h.ToOffer[:min(len(h.ToOffer), offers)] {
		list = append(list, candidate{t, index, true})
	}
	sortCandidates(list)
	room, full := max(h.Room(), 0), false
	if h.Slots != "" {
		room = min(room, len(h.freeSlots()))
	}
	return slices.DeleteFunc(list, func(c candidate) bool {
		if c.remote && h.Automatic {
			return false
		}
		size := 1
		if !c.remote && h.Slots != "" {
			size += c.ExtraSlots
		}
		room -= size
		full = full || room < 0
		return full
	})
}

func (h *Head) freeSlots() []string {
	held := map[string]bool{}
	for _, joined := range h.HeldSlots {
		held[joined] = true // a stored name may have a comma of its own
		for slot := range strings.SplitSeq(joined, ",") {
			held[slot] = true
		}
	}
	return slices.DeleteFunc(h.Slots.List(), func(slot string) bool { return held[slot] })
}
