package task

import (
	"maps"
	"slices"
)

// enoughFiles keeps the limits of editors and service managers, which differ far
// above any need, from being reported on every task.
const enoughFiles = 1 << 16

// Ceilings bound what a daemon can give its tasks: without privilege, a process
// neither raises a hard limit nor lowers its niceness.
type Ceilings struct {
	Nice    int               `json:"nice"`              // the lowest
	Rlimits map[string]uint64 `json:"rlimits,omitempty"` // only those that have a ceiling
}

// Shortfall is a limit that a task got tighter than its caller had it.
type Shortfall struct {
	Name   string `json:"name"`   // "nice", or a key of Environment.Rlimits
	Caller *int64 `json:"caller"` // nil is unlimited
	Task   int64  `json:"task"`
}

// Nice is the name of a Shortfall in niceness.
const Nice = "nice"

// unlimited is RLIM_INFINITY on macOS. On Linux that is higher still.
const unlimited = 1<<63 - 1

// Shortfalls compares the caller's soft limits and niceness with the ceilings.
func (c Ceilings) Shortfalls(caller Environment) (list []Shortfall) {
	for _, name := range slices.Sorted(maps.Keys(c.Rlimits)) {
		want, ceiling := caller.Rlimits[name][0], c.Rlimits[name]
		if want <= ceiling || name == "nofile" && ceiling >= enoughFiles {
			continue
		}
		short := Shortfall{Name: name, Task: int64(ceiling)}
		if want < unlimited {
			short.Caller = new(int64(want))
		}
		list = append(list, short)
	}
	if caller.Nice != nil && *caller.Nice < c.Nice {
		list = append(list, Shortfall{Name: Nice, Caller: new(int64(*caller.Nice)), Task: int64(c.Nice)})
	}
	return list
}
