package reading

import (
	"slices"

	"taskd/internal/task"
)

// keepConfined leaves a group its machine only where that says something: the cause
// has come up more than once, and other tasks have ended elsewhere without it.
func (rd *Reader) keepConfined(selection task.Selection, groups []task.FailureGroup) error {
	isCandidate := func(group task.FailureGroup) bool { return group.Machine != "" && len(group.IDs) > 1 }
	var machines []string
	if slices.ContainsFunc(groups, isCandidate) {
		var err error
		if machines, err = rd.Store.MachinesOf(selection); err != nil {
			return err
		}
	}
	for i := range groups {
		if !isCandidate(groups[i]) || !slices.ContainsFunc(machines, func(name string) bool { return name != groups[i].Machine }) {
			groups[i].Machine = ""
		}
	}
	return nil
}
