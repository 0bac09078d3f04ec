package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"taskd/internal/task"
)

// While a group is full and its tasks are short, the next few are claimed ahead, and
// the keeper starts each as another ends. That takes the commit off their path. They
// stay queued, and are recalled before anything that could change their order.
const (
	// AheadLifetime is short, because a power loss leaves the fate of such a claim unknown.
	AheadLifetime = 100 * time.Millisecond
	// As many are claimed as should start within this time.
	aheadSpan = AheadLifetime / 2
	mostAhead = 64
)

// pace is how quickly a group's tasks end.
type pace struct {
	lastEnd int64
	gap     time.Duration // between two ends, as a moving mean
}

// NoteEnd takes in an attempt's start and end, by the clock.
func (p *Planner) NoteEnd(group string, startedAt, endedAt int64) {
	took := time.Duration(max(endedAt-startedAt, 1))
	if group == "" || took > aheadSpan {
		delete(p.paces, group)
		return
	}
	// A longer gap than this is a time in which the group had nothing to do.
	last, longest := p.paces[group], min(8*took, aheadSpan)
	gap := min(time.Duration(max(endedAt-last.lastEnd, 1)), longest)
	if p.paces == nil {
		p.paces = map[string]pace{}
	}
	p.paces[group] = pace{max(endedAt, last.lastEnd), (15*cmp.Or(last.gap, gap) + gap + 15) / 16}
}

// PassTime forgets each group in which nothing has ended lately: it no longer runs short tasks.
func (p *Planner) PassTime(now int64) {
	maps.DeleteFunc(p.paces, func(_ string, p pace) bool { return time.Duration(now-p.lastEnd).Abs() > AheadLifetime })
}

// wantedAhead is how many more of a group's tasks should be claimed ahead. They are topped
// up a good part at a time, which saves queries.
func (p *Planner) wantedAhead(group task.Group) int {
	gap := p.paces[group.Name].gap
	if gap == 0 || group.Paused || group.Running != group.Parallel {
		return 0
	}
	if wanted := min(mostAhead, int(aheadSpan/gap), group.Queued) - group.Ahead; wanted > group.Ahead/4 {
		return wanted
	}
	return 0
}

// ahead returns the claims that follow the first so many ready tasks, which start now.
func (p *Planner) ahead(head Head, started int) (claims []Start) {
	head.Running, head.Queued = head.Running+started, head.Queued-started
	wanted := p.wantedAhead(head.Group)
	// A task that becomes ready later may belong before those that are ready now.
	if wanted == 0 || head.HoldsBack || !head.holdsCurrentSlots() {
		return nil
	}
	for _, t := range head.Ready[started:min(started+wanted, len(head.Ready))] {
		if !t.Plain || t.ExtraSlots != 0 {
			break
		}
		claims = append(claims, Start{Task: t, SlotEnv: head.SlotEnv})
	}
	return claims
}

// holdsCurrentSlots reports whether every running task has a slot that may be passed on
// to its successor. One that started before a change of the list may not.
func (h *Head) holdsCurrentSlots() bool {
	listed := map[string]bool{"": h.Slots == ""}
	for _, slot := range h.Slots.List() {
		listed[slot] = true
	}
	return !slices.ContainsFunc(h.HeldSlots, func(slot string) bool { return !listed[slot] })
}

// HasClaimsAhead reports whether any group has.
func HasClaimsAhead(groups []task.Group) bool {
	return slices.ContainsFunc(groups, func(g task.Group) bool { return g.Ahead > 0 })
}

// MustRecall reports whether a claim ahead is in the way of the queue, or has lapsed.
// The first of them has so much of its lifetime left.
func MustRecall(groups []task.Group, limits Limits, left time.Duration) bool {
	full := Running(groups) >= limits.Running
	lapsed := left <= 0 || left > AheadLifetime // the second is of an earlier boot
	return slices.ContainsFunc(groups, func(g task.Group) bool { return g.Ahead > 0 && (g.Running < g.Parallel || full || lapsed) })
}
