package task

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// SlotVariable holds the slot of a task in a group that has slots.
const SlotVariable = "TASKD_SLOT"

// Group limits how many of its tasks run at once.
type Group struct {
	Name     string `json:"name" db:"name"`
	Parallel int    `json:"parallel" db:"parallel"`
	Paused   bool   `json:"paused" db:"paused"`
	Running  int    `json:"running" db:"running"`
	Queued   int    `json:"queued" db:"queued"`
	Ahead    int    `json:"-"` // those of Queued that are claimed ahead; only the scheduler counts them
	Slots    Slots  `json:"slots,omitempty" db:"slots"`
	SlotEnv  string `json:"slot_env,omitempty" db:"slot_env"`
	// Automatic says that taskd chose the limit. It then fits this machine, and does not hold for workers.
	Automatic bool `json:"-" db:"automatic"`
	// Offered counts the tasks that a worker has or may start at any time, unless the limit is automatic.
	Offered int `json:"-" db:"offered"`
	// ExtraSlots is how many more slots its running tasks hold than one each. It may be negative.
	ExtraSlots int `json:"-" db:"extra_slots"`
}

// Room is how many more of the group's tasks may start, here or on a worker.
func (g *Group) Room() int { return g.Parallel - g.Running - g.Offered - g.ExtraSlots }

// CheckSlots refuses a task for this machine that could never get its slots in the group,
// or whose own variables would hide them.
func (g *Group) CheckSlots(d *Definition) error {
	has, wants := len(g.Slots.List()), d.SlotCount()
	switch {
	case d.On != "" || wants == 0:
		return nil
	case has == 0 && d.Slots != nil:
		return Errorf(Invalid, "the task is in no group that has slots; make one with `taskctl group set NAME --slots 0,1`, and name it with --group")
	case has == 0:
		return nil
	case wants > has:
		return Errorf(Invalid, "the task takes %d slots, and group %q has %d; take fewer, or give the group more", wants, g.Name, has)
	}
	return d.CheckSlotVariable(g.SlotEnv)
}

// SlotCount is how many slots the task takes where there are any.
func (d *Definition) SlotCount() int {
	if d.Slots == nil {
		return 1
	}
	return *d.Slots
}

// CheckSlotVariable refuses a task that sets the variable in which it is to get its slots.
func (d *Definition) CheckSlotVariable(slotEnv string) error {
	for _, name := range []string{SlotVariable, slotEnv} {
		if slices.Contains(d.EnvNames, name) || slices.ContainsFunc(d.Params, func(p Param) bool { return p.Name == name }) {
			return Errorf(Invalid, "%s is set to the task's slots, so it cannot be given; leave it out, or take none with --slots 0", name)
		}
	}
	return nil
}

// Slots is a list of names, each ended by NUL. In JSON it is an array.
type Slots string

// List returns the names.
func (s Slots) List() []string {
	names := strings.Split(string(s), "\x00")
	return names[:len(names)-1]
}

// NewSlots checks the names of slots.
func NewSlots(names []string) (Slots, error) {
	if len(names) > MaxParallel {
		return "", Errorf(TooLarge, "a group has at most %d slots, got %d", MaxParallel, len(names))
	}
	var joined strings.Builder
	seen := map[string]bool{}
	for _, name := range names {
		switch {
		case strings.TrimSpace(name) == "" || len(name) > maxLabelBytes || strings.Contains(name, "\x00"):
			return "", Errorf(Invalid, "a slot's name is 1 to %d bytes and not blank, got %.60q", maxLabelBytes, name)
		case seen[name]:
			return "", Errorf(Invalid, "the slot %q is listed twice; no two tasks share a slot, so give each a name of its own", name)
		}
		seen[name] = true
		joined.WriteString(name + "\x00")
	}
	return Slots(joined.String()), nil
}

// MarshalJSON writes an array.
func (s Slots) MarshalJSON() ([]byte, error) { return json.Marshal(s.List()) }

// UnmarshalJSON checks the names.
func (s *Slots) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	if err == nil {
		*s, err = NewSlots(names)
	}
	return err
}

// GroupChange makes a group or changes it. What it leaves out stays as it is.
type GroupChange struct {
	Parallel int     `json:"parallel,omitempty"`
	Slots    *Slots  `json:"slots,omitempty"` // an empty list takes the slots away
	SlotEnv  *string `json:"slot_env,omitempty"`
}

// Apply returns the group after the change.
func (c GroupChange) Apply(g Group) (Group, error) {
	g.Automatic = false
	if c.Slots != nil {
		g.Slots = *c.Slots
		if i := slices.IndexFunc(g.Slots.List(), func(slot string) bool { return strings.Contains(slot, ",") }); i >= 0 {
			return g, Errorf(Invalid, "the slot %.60q has a comma, which separates the slots of a task; list each slot, and submit with --slots N", g.Slots.List()[i])
		}
	}
	if c.SlotEnv != nil {
		g.SlotEnv = *c.SlotEnv
	}
	slots := len(g.Slots.List())
	switch {
	case slots == 0 && c.SlotEnv != nil && g.SlotEnv != "":
		return g, Errorf(Invalid, "group %q has no slots to put in %s; give them with --slots", g.Name, g.SlotEnv)
	case slots == 0:
		g.Parallel, g.SlotEnv = c.Parallel, ""
		_, err := ParseInt("parallel", strconv.Itoa(c.Parallel), 1, MaxParallel)
		return g, err
	case c.Parallel != 0 && c.Parallel != slots:
		return g, Errorf(Invalid, "group %q runs one task in each of its %d slots; change the slots, or drop them with --slots '' --parallel %d", g.Name, slots, c.Parallel)
	}
	g.Parallel = slots
	if g.SlotEnv == "" {
		return g, nil
	}
	return g, CheckVariableName("slot_env", g.SlotEnv)
}
