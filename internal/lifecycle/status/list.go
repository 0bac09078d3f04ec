package status

import (
	"context"
	"slices"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Page is a part of the list of tasks.
type Page struct {
	Tasks []task.Task
	Total int64
	Next  int64 // 0 on the last page
	Seq   int64 // the events after this one are not yet certain to show in Tasks
}

// List returns the newest tasks that pass the filter.
func (ts *Tasks) List(ctx context.Context, filter storage.Filter, limit int) (Page, error) {
	return ts.page(ctx, filter, func(page *Page) (records []storage.Record, err error) {
		var ids []int64
		if ids, page.Total, err = ts.Store.IDs(filter, limit+1); err != nil {
			return nil, err
		}
		if len(ids) > limit {
			ids, page.Next = ids[:limit], ids[limit-1]
		}
		return ts.Store.Records(ids)
	})
}

// Queue returns the unfinished tasks that pass the filter, in the order of their start.
func (ts *Tasks) Queue(ctx context.Context, filter storage.Filter, limit int) (Page, error) {
	return ts.page(ctx, filter, func(page *Page) (records []storage.Record, err error) {
		records, page.Total, err = ts.Store.Queue(filter, limit)
		return records, err
	})
}

func (ts *Tasks) page(ctx context.Context, filter storage.Filter, find func(*Page) ([]storage.Record, error)) (page Page, err error) {
	if page.Seq, err = ts.Store.LastEvent(); err != nil {
		return page, err
	}
	records, err := find(&page)
	if err == nil && page.Total == 0 {
		err = ts.Store.CheckKnown(filter.Selector)
	}
	if err != nil {
		return page, err
	}
	page.Tasks, err = ts.describe(ctx, records, true)
	if filter.InStates != nil {
		page.Tasks = slices.DeleteFunc(page.Tasks, func(t task.Task) bool { return !slices.Contains(filter.InStates, t.State) })
	}
	return page, err
}
