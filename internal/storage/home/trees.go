package home

import (
	"cmp"
	"path/filepath"
)

// OwnTrees names the store of this machine's own snapshots. The others have the id of their submitter.
const OwnTrees = "local"

// Trees holds a store of snapshots for each submitter.
func (h Home) Trees() string { return filepath.Join(h.Dir, "trees") }

// TreesOf is the store of a submitter, or with "" that of this machine.
func (h Home) TreesOf(owner string) string { return filepath.Join(h.Trees(), cmp.Or(owner, OwnTrees)) }
