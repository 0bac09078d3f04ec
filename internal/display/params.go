package display

import (
	"slices"

	"taskd/internal/task"
)

// Differences gives, for each task, the parameters that tell it from the others of
// its batch. A task that is the only one of its batch here shows them all.
func Differences(tasks []task.Task) []string {
	type axis struct {
		batch int64
		name  string
	}
	first, varies := map[axis]task.Text{}, map[axis]bool{}
	for i := range tasks {
		for _, param := range tasks[i].Params {
			key := axis{tasks[i].Batch, param.Name}
			if value, seen := first[key]; !seen {
				first[key] = param.Value
			} else if value != param.Value {
				varies[key], varies[axis{batch: key.batch}] = true, true
			}
		}
	}
	cells := make([]string, len(tasks))
	for i := range tasks {
		batch := tasks[i].Batch
		if tasks[i].HookOf == nil {
			cells[i] = slices.DeleteFunc(slices.Clone(tasks[i].Params), func(param task.Param) bool {
				return batch != 0 && varies[axis{batch: batch}] && !varies[axis{batch, param.Name}]
			}).String()
		}
	}
	return cells
}

// merged gives each name once, with the values that it takes in the list.
func merged(list []task.Params) (names []string, values map[string][]string) {
	values = map[string][]string{}
	seen := map[task.Param]bool{}
	for _, params := range list {
		for _, param := range params {
			if values[param.Name] == nil {
				names = append(names, param.Name)
			}
			if !seen[param] {
				seen[param], values[param.Name] = true, append(values[param.Name], task.Quote(string(param.Value)))
			}
		}
	}
	return names, values
}
