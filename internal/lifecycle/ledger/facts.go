package ledger

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// facts are what a step knows of the world outside the database. The likely ones are found
// before it begins. A step that lacks another is rolled back, and runs again with it.
type facts struct {
	hasOutput    map[int64]bool // by id
	hasAllOutput bool           // any other id has no file
	missedAnID   bool
	layouts      map[int64]output.Layout // of files that were measured
	memory       *error                  // of enabling the cgroup's controller
	recalled     bool                    // the keepers were asked to give back their claims ahead
}

var errLacksFacts = errors.New("the step lacks a fact from outside the database")

const (
	// For more ids than this, one look at the folder is quicker than one for each.
	mostLookups = 1000
	// spareLookups are for the hooks of the tasks that a step ends.
	spareLookups = 16
)

// look finds the facts that these changes and the keepers' reports are likely to need.
func (l *Ledger) look(changes []*Change) *facts {
	known, wanted := &facts{}, 0
	for _, c := range changes {
		wanted += c.NewTasks
	}
	if l.limits.Load().OnEnd != "" {
		wanted += len(l.loop.reports)
	}
	l.lookAtOutputs(known, l.loop.lastID+1, wanted)
	return known
}

func (l *Ledger) lookAtOutputs(known *facts, first int64, n int) {
	if known.hasOutput == nil && n > 0 {
		known.hasOutput = map[int64]bool{}
	}
	if n > mostLookups {
		for _, id := range l.outputIDs() {
			known.hasOutput[id] = true
		}
		known.hasAllOutput = true
		return
	}
	for id := first; id < first+int64(n); id++ {
		_, err := os.Lstat(l.options.Home.Output(id))
		known.hasOutput[id] = err == nil
	}
}

func (l *Ledger) outputIDs() (ids []int64) {
	entries, _ := os.ReadDir(l.options.Home.Outputs())
	for _, entry := range entries {
		number, isOutput := strings.CutSuffix(entry.Name(), ".output")
		if id, err := strconv.ParseInt(number, 10, 48); err == nil && isOutput {
			ids = append(ids, id)
		}
	}
	return ids
}

// skipOutputsOfAnotherDatabase keeps the files of one that was moved away from being overwritten.
func (l *Ledger) skipOutputsOfAnotherDatabase() {
	highest := slices.Max(append(l.outputIDs(), 0))
	l.settle(func(s *Step) error { return s.SkipIDs(highest) })
}

// NewIDs returns the first of n ids in a row. It passes over those that have an output
// file, which is a stranger's, or of a task that a restored database has forgotten.
func (s *Step) NewIDs(n int) (first int64, err error) {
	last, err := s.LastID()
	if err != nil {
		return 0, err
	}
	l, known := s.ledger, s.known
	first = last + 1
	for id := first; id < first+int64(n); id++ {
		taken, seen := known.hasOutput[id]
		if !seen && !known.hasAllOutput {
			count := n + spareLookups
			if known.missedAnID {
				count = mostLookups + 1
			}
			known.missedAnID = true
			s.lookups = append(s.lookups, func() { l.lookAtOutputs(known, id, count) })
			return 0, errLacksFacts
		}
		if taken {
			first = id + 1
		}
	}
	l.loop.lastID = first + int64(n) - 1
	return first, nil
}

// measure returns the layout of a task's file as it is on the disk.
func (s *Step) measure(r *storage.Record) output.Layout {
	layout, found := s.known.layouts[r.ID]
	if !found {
		id, prior := r.ID, r.Output.V
		s.lookups = append(s.lookups, func() { s.known.measure(s.ledger, id, prior) })
		return prior
	}
	return layout
}

func (f *facts) measure(l *Ledger, id int64, prior output.Layout) {
	layout, err := output.Measure(l.options.Home.Output(id), prior)
	if err != nil {
		layout = prior
		layout.OpenAt = ""
	}
	if f.layouts == nil {
		f.layouts = map[int64]output.Layout{}
	}
	f.layouts[id] = layout
}

// CheckMemory refuses a limit that this machine would have to ignore.
func (s *Step) CheckMemory(d *task.Definition) error {
	l := s.ledger
	switch {
	case d.Memory == 0 || d.On != "" || l.loop.limitsMemory:
		return nil
	case s.known.memory != nil:
		return *s.known.memory
	}
	s.lookups = append(s.lookups, func() {
		s.known.memory = new(proc.EnableMemory(l.options.Cgroup))
		l.loop.limitsMemory = *s.known.memory == nil
	})
	return errLacksFacts
}

// hasUnknownRun reports whether a task's file shows a run that the database does not
// know of, as after a restore. So many attempts have written what the layout holds.
func (l *Ledger) hasUnknownRun(id int64, attempts int, prior *output.Layout) bool {
	info, err := os.Lstat(l.options.Home.Output(id))
	return err == nil && (attempts == 0 || info.Size() > prior.Stored && prior.OpenAt == "")
}
