package keepers

import (
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// LeftTrees are those of the attempts that left processes behind. Their keeper has
// forgotten them, and may be gone.
func LeftTrees(r *storage.Record) (trees []*proc.Tree) {
	if r.Facts.V.LeftBehind != nil && !r.Elsewhere() {
		for _, encoded := range r.Facts.V.LeftBehind.Trees {
			if tree, err := proc.Decode(encoded); err == nil {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}

// SurvivorsOf returns the processes that are still there.
func SurvivorsOf(trees []*proc.Tree) (processes []task.Process) {
	for _, tree := range trees {
		processes = append(processes, tree.Survivors()...)
	}
	return processes
}
