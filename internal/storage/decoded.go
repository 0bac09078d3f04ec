package storage

import (
	"encoding/json"
	"sync"

	"taskd/internal/history"
)

// mostDecodedBytes bounds the JSON of the outcomes that are kept decoded.
const mostDecodedBytes = 8 << 20

// decoded holds earlier outcomes, which never change. A run that does not tell of all its
// tests is compared with many, and the next run with nearly the same.
type decoded struct {
	mu    sync.Mutex // guards the fields below
	byID  map[int64]*history.Outcome
	bytes int
}

func (d *decoded) drop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byID, d.bytes = nil, 0
}

// earlierOutcome is nil if the task has none. Nobody may change it.
func (q queries) earlierOutcome(id int64) (*history.Outcome, error) {
	d := &q.store.decoded
	d.mu.Lock()
	o := d.byID[id]
	d.mu.Unlock()
	if o != nil {
		return o, nil
	}
	content, found, err := one[[]byte](q, `SELECT content FROM outcomes WHERE task = ?`, id)
	if !found {
		return nil, err
	}
	if err := json.Unmarshal(content, &o); err != nil {
		return nil, err
	}
	o.ID = id
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bytes += len(content); d.byID == nil || d.bytes > mostDecodedBytes {
		d.byID, d.bytes = map[int64]*history.Outcome{}, len(content)
	}
	d.byID[id] = o
	return o, nil
}
