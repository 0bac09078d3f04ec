package storage

import (
	"maps"
	"slices"
	"sync"
)

const (
	mostRecent = 512
	// A task with a longer command is read each time.
	longestRecent = 16 << 10
)

// recent holds the committed rows that the latest transactions have written or read. A task is
// read again at each step of its life, and a read costs most just after a commit, which empties
// the readers' caches.
type recent struct {
	mu   sync.Mutex // guards the fields below
	rows map[int64]*row
	// ids may be wrong, since a UID can change and a transaction may be rolled back.
	ids map[string]int64
}

// row is never changed.
type row struct {
	record Record
	stored *stored
}

func (c *recent) get(id int64) *row {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rows[id]
}

func (c *recent) likelyID(uid string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ids[uid]
}

func (c *recent) noteUID(r *Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ids == nil || len(c.ids) > 2*mostRecent {
		c.ids = map[string]int64{}
	}
	c.ids[r.UID] = r.ID
}

// forget comes before a commit, so that no query can show a newer row than get does.
func (c *recent) forget(tx *Tx) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tx.unknownChanges {
		c.rows, c.ids = nil, nil
	}
	for id := range tx.rows {
		delete(c.rows, id)
	}
}

// remember comes after a commit.
func (c *recent) remember(tx *Tx) {
	if tx.unknownChanges || len(tx.rows) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rows == nil || len(c.rows) > mostRecent {
		c.rows = map[int64]*row{}
	}
	maps.Copy(c.rows, tx.rows)
}

// knownRow returns a row as the transaction sees it, or nil if that takes a query.
func (tx *Tx) knownRow(id int64) *row {
	if tx.unknownChanges {
		return nil
	}
	if known, found := tx.rows[id]; found {
		return known
	}
	return tx.store.recent.get(id)
}

// keepRow notes that the task's row is r. Without values, they are taken from r.
func (tx *Tx) keepRow(r *Record, values *stored) {
	if tx.unknownChanges = tx.unknownChanges || len(tx.rows) > mostRecent; tx.unknownChanges {
		return
	}
	length := 0
	for _, word := range r.Argv {
		length += len(word)
	}
	var err error
	if values == nil {
		values, err = r.stored()
	}
	if tx.rows[r.ID] = nil; length <= longestRecent && err == nil {
		tx.rows[r.ID] = &row{r.clone(), values}
	}
	if r.UID != "" {
		tx.store.recent.noteUID(r)
	}
}

// clone copies the parts that are changed in place.
func (r *Record) clone() Record {
	copied := *r
	copied.Attempts.V, copied.Output.V.Gaps = slices.Clone(r.Attempts.V), slices.Clone(r.Output.V.Gaps)
	return copied
}
