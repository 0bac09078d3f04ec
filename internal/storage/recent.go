package storage

import (
	"maps"
	"slices"
	"sync"
)

// recent holds the committed rows of claimed tasks, and of those that the last change
// released. They are read again at their exit and by whoever waits for it, and a read
// costs most just after a commit, which empties the readers' caches.
type recent struct {
	mu       sync.Mutex
	rows     map[int64]Record
	released []int64
}

func (c *recent) get(id int64) (Record, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, found := c.rows[id]
	return r.clone(), found
}

// forget comes before a commit, so that no query can show a newer row than get does.
func (c *recent) forget(tx *Tx) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tx.unknownChanges {
		c.rows, c.released = nil, nil
	}
	for id := range tx.changed {
		delete(c.rows, id)
	}
}

// remember comes after a commit.
func (c *recent) remember(tx *Tx) {
	if tx.unknownChanges || len(tx.changed) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range c.released {
		delete(c.rows, id)
	}
	c.released = c.released[:0]
	if c.rows == nil {
		c.rows = map[int64]Record{}
	}
	maps.Copy(c.rows, tx.changed)
	for id, r := range tx.changed {
		if r.Keeper == "" {
			c.released = append(c.released, id)
		}
	}
}

// knownRow returns a row as the transaction sees it, if that takes no query.
func (tx *Tx) knownRow(id int64) (Record, bool) {
	if tx.unknownChanges {
		return Record{}, false
	}
	if r, found := tx.changed[id]; found {
		return r.clone(), true
	}
	return tx.store.recent.get(id)
}

// writeRow runs a statement after which the task's row is r.
func (tx *Tx) writeRow(r *Record, query string, args ...any) error {
	if err := tx.writeBeside(query, args...); err != nil {
		return err
	}
	if _, known := tx.knownRow(r.ID); known || r.Keeper != "" {
		tx.changed[r.ID] = r.clone()
	}
	return nil
}

// clone copies the parts that are changed in place.
func (r *Record) clone() Record {
	copied := *r
	copied.Attempts.V, copied.Output.V.Gaps = slices.Clone(r.Attempts.V), slices.Clone(r.Output.V.Gaps)
	return copied
}
