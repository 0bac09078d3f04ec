package lifecycle

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// For more ids than this, one look at the folder is quicker than one for each.
const mostLookups = 1000

// newIDs returns the first of n ids in a row. It passes over those that have an output
// file, which is a stranger's, or of a task that a restored database has forgotten.
func (s *step) newIDs(n int) (first int64, err error) {
	last, err := s.LastID()
	if err != nil {
		return 0, err
	}
	taken := func(id int64) bool {
		_, err := os.Lstat(s.engine.options.Home.Output(id))
		return err == nil
	}
	if n > mostLookups {
		ids := s.engine.outputIDs()
		slices.Sort(ids)
		taken = func(id int64) bool {
			_, found := slices.BinarySearch(ids, id)
			return found
		}
	}
	first = last + 1
	for id := first; id < first+int64(n); id++ {
		if taken(id) {
			first = id + 1
		}
	}
	return first, nil
}

func (e *Engine) outputIDs() (ids []int64) {
	entries, _ := os.ReadDir(e.options.Home.Outputs())
	for _, entry := range entries {
		number, isOutput := strings.CutSuffix(entry.Name(), ".output")
		if id, err := strconv.ParseInt(number, 10, 48); err == nil && isOutput {
			ids = append(ids, id)
		}
	}
	return ids
}
