package keeper

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// smallestShrink keeps a little of each output, however tight the quota.
const smallestShrink = 1 << 10

// usage holds a keeper to its share of the total quota.
type usage struct {
	shrinking sync.Mutex

	mu   sync.Mutex // guards the fields below; no other lock is taken under it
	now  Usage
	room *Room // nil until the daemon has set it
	told bool
}

func (u *usage) add(change Usage) Usage {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.now.Held += change.Held
	u.now.Growth += change.Growth
	return u.now
}

func (u *usage) becameCrowded() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	crowded := u.room != nil && u.now.Growth > u.room.Growth && !u.told
	u.told = u.told || crowded
	return crowded
}

func (u *usage) exceeded() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.room != nil && u.now.Held > u.room.Held
}

func (k *keeper) setRoom(room *Room) {
	k.usage.mu.Lock()
	k.usage.room, k.usage.told = room, false
	k.usage.mu.Unlock()
	go k.grow(0)
}

// grow is called by the goroutine that wrote the bytes, so a task past the limit
// waits until there is room again.
func (k *keeper) grow(by int64) {
	k.usage.add(Usage{Held: by, Growth: by})
	if k.usage.becameCrowded() {
		k.notify(Notice{Crowded: true})
	}
	if k.usage.exceeded() {
		k.usage.shrinking.Lock()
		defer k.usage.shrinking.Unlock()
		for k.usage.exceeded() && k.halveLargest() {
		}
	}
}

// growing returns the outputs that this keeper may still add to.
func (k *keeper) growing() []*capture {
	k.mu.Lock()
	defer k.mu.Unlock()
	captures := slices.Collect(maps.Values(k.late))
	for _, a := range k.attempts {
		if report := a.report(); report.Tree != nil && report.Exit == nil {
			captures = append(captures, a.output)
		}
	}
	return captures
}

func (k *keeper) halveLargest() bool {
	sizes := map[*capture]int64{}
	for _, c := range k.growing() {
		if size := c.Stored(); size > 2*smallestShrink {
			sizes[c] = size
		}
	}
	largestFirst := func(a, b *capture) int { return cmp.Compare(sizes[b], sizes[a]) }
	// An attempt that is just ending frees nothing, so the next one has to.
	for _, c := range slices.SortedFunc(maps.Keys(sizes), largestFirst) {
		freed := c.Shrink(sizes[c] / 2)
		k.usage.add(Usage{Held: -freed, Growth: -freed})
		if freed > 0 {
			return true
		}
	}
	return false
}
