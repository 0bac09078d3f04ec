package status

import (
	"context"
	"os"
	"slices"
	"sort"

	"taskd/internal/storage"
	"taskd/internal/task"
)

const (
	// So many tasks of one answer say how many are ahead in their pool.
	mostPlaces = 1000
	// Fewer ids in a row than this are read as quickly one by one.
	shortestRun = 50
)

// Each visits those of the tasks that still exist, oldest first, and holds only a few at a time.
// With runs, one may stand for those that follow it and are alike; see task.Task.Through.
func (ts *Tasks) Each(ctx context.Context, ids []int64, runs bool, visit func(*task.Task) error) error {
	var singlyThrough int64
	for done := 0; done < len(ids); {
		rest, places := ids[done:], done < mostPlaces
		if places {
			rest = ids[done:min(mostPlaces, len(ids))]
		}
		var part part
		var err error
		if n := inARow(rest); runs && n >= shortestRun && rest[0] > singlyThrough {
			if part, err = ts.readRuns(rest[:n], places); !part.runs {
				singlyThrough = rest[part.size-1]
			}
		}
		if err == nil && !part.runs {
			part.size = min(len(rest), storage.ChunkSize)
			part.records, err = ts.Store.Records(rest[:part.size])
			slices.Reverse(part.records)
		}
		if err != nil {
			return err
		}
		tasks, err := ts.describe(ctx, part.records, places)
		for i := 0; i < len(tasks) && err == nil; i++ {
			through := rest[part.size-1]
			if i+1 < len(tasks) {
				through = tasks[i+1].ID - 1
			}
			if part.runs && through > tasks[i].ID {
				tasks[i].Through = through
			}
			err = visit(&tasks[i])
		}
		if err != nil {
			return err
		}
		done += part.size
	}
	return nil
}

// part is what is read of the next so many tasks.
type part struct {
	size    int
	records []storage.Record
	runs    bool // each record stands for all tasks up to the next
}

// inARow counts the first ids that ascend without a gap.
func inARow(ids []int64) int {
	return sort.Search(len(ids), func(i int) bool { return ids[i] != ids[0]+int64(i) })
}

// readRuns finds none where a task has been removed or has lost output, which no other can tell of.
func (ts *Tasks) readRuns(ids []int64, places bool) (part, error) {
	heads, through, err := ts.Store.Runs(ids[0], ids[len(ids)-1], !places)
	p := part{size: int(through-ids[0]) + 1, records: heads}
	if err != nil {
		return p, err
	}
	existing, err := ts.Store.CountExisting(ids[:p.size])
	if p.runs = existing == p.size; p.runs && err == nil && slices.ContainsFunc(heads, func(r storage.Record) bool { return r.State.Final() }) {
		err = ts.Store.EachFileSize(ids[0], through, func(id, size int64) {
			info, err := os.Stat(ts.Home.Output(id))
			p.runs = p.runs && err == nil && info.Size() >= size
		})
	}
	return p, err
}
