package api

import "taskd/internal/task"

// Ranges are ids in ascending runs, each from its first to its last.
type Ranges [][2]int64

// RangesOf takes ids that ascend.
func RangesOf(ids []int64) Ranges {
	ranges := Ranges{}
	for _, id := range ids {
		if n := len(ranges); n > 0 && ranges[n-1][1] == id-1 {
			ranges[n-1][1] = id
		} else {
			ranges = append(ranges, [2]int64{id, id})
		}
	}
	return ranges
}

// Count is the number of ids.
func (r Ranges) Count() (n int64) {
	for _, run := range r {
		n += run[1] - run[0] + 1
	}
	return n
}

// IDs refuses ranges that do not ascend, or that pass the highest id which was given out.
func (r Ranges) IDs(highest int64) ([]int64, error) {
	var last int64
	for _, run := range r {
		if run[0] <= last || run[1] < run[0] || run[1] > highest {
			return nil, task.Errorf(task.Invalid, "ranges must ascend from 1 to at most %d, got %v; take them from /v1/select", highest, run)
		}
		last = run[1]
	}
	ids := make([]int64, 0, r.Count())
	for _, run := range r {
		for id := run[0]; id <= run[1]; id++ {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
