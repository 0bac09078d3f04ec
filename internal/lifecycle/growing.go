package lifecycle

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// A batch or a retry of more than a slice is accepted in one commit, with all that is needed to make
// its tasks, and these are stored a slice at a time. So it is all or nothing, and holds up nobody.

// recipe is what the tasks of one request are made from. It has either a spec or a retry, without their environment.
type recipe struct {
	Spec      *task.Spec     `json:"spec"`
	Snapshot  *task.Snapshot `json:"snapshot,omitempty"` // of the spec, whose JSON has no place for it
	Retry     *retry         `json:"retry,omitempty"`
	Remote    task.Remote    `json:"remote"`
	Edges     []storage.Edge `json:"edges"`
	Due       storage.Due    `json:"due"`
	CreatedAt int64          `json:"created_at"`
}

func (m *recipe) count() int {
	if m.Retry != nil {
		return len(m.Retry.Old)
	}
	return m.Spec.Count()
}

// store adds a slice of the tasks from the one with this number on, and returns how many are then stored.
func (m *recipe) store(s *ledger.Step, first int64, from int, environment []byte) (stored int, err error) {
	if m.Retry != nil {
		return m.Retry.store(s, first, from, m.CreatedAt, environment)
	}
	return m.storeOfSpec(s, first, from, environment)
}

// countAhead has so many more of a batch's tasks count as queued than are stored.
func (m *recipe) countAhead(s *ledger.Step, n int) error {
	if m.Retry != nil { // they may be of any group
		return nil
	}
	return s.CountAsQueued(m.Spec.Group, n)
}

// begin stores the first slice, and commits to the rest. packed is the large part of the recipe.
func (m recipe) begin(s *ledger.Step, first int64, packed, environment []byte) error {
	stored, err := m.store(s, first, 0, environment)
	if err != nil || stored == m.count() {
		return err
	}
	if err := m.countAhead(s, m.count()-stored); err != nil {
		return err
	}
	m.Spec, m.Retry = nil, nil
	rest, err := pack(m)
	if err != nil {
		return err
	}
	g := storage.Growing{ID: first, Stored: stored, Content: slices.Concat(packed, rest)}
	if g.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	return s.StartGrowing(g)
}

// pack returns one member of a gzip file. Those of a recipe follow each other, and add up.
// It is slow for the large part, so that is done outside the loop.
func pack(part recipe) ([]byte, error) {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	err := errors.Join(json.NewEncoder(writer).Encode(part), writer.Close())
	return packed.Bytes(), err
}

func unpack(content []byte) (m recipe, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return m, err
	}
	decoder := json.NewDecoder(reader)
	var large recipe
	err = errors.Join(decoder.Decode(&large), decoder.Decode(&m))
	if m.Spec, m.Retry = large.Spec, large.Retry; m.Spec != nil {
		m.Spec.Snapshot = large.Snapshot
	}
	return m, err
}

// finishGrowing is for the caller whose count tasks were just accepted.
func (e *Engine) finishGrowing(first int64, count int) error {
	err := e.grow(first)
	if err == nil || task.Unavailable.Is(err) { // the daemon is stopping, and the caller asks the next one
		return err
	}
	e.growInBackground(first)
	return task.Errorf(task.AsError(err).Code, "the batch was accepted as tasks %d to %d, so do not submit it again; "+
		"the rest of them are stored once this is over: %v", first, first+int64(count)-1, err)
}

// grow stores the rest of a batch, if there is any.
func (e *Engine) grow(first int64) error {
	e.growing.Lock()
	defer e.growing.Unlock()
	g, found, err := e.store.GrowingBatch(first)
	if !found {
		return err
	}
	m, err := unpack(g.Content)
	if err != nil {
		return err
	}
	priority := ledger.AnyPriority
	if m.Spec != nil {
		priority = m.Spec.Priority
	}
	environment, err := e.store.Environment(g.Environment)
	for total := m.count(); g.Stored < total && err == nil; {
		var stored int
		err = e.ledger.Commit(ledger.Change{Priority: priority, Apply: func(s *ledger.Step) (err error) {
			if stored, err = m.store(s, first, g.Stored, environment); err != nil {
				return err
			}
			if err := m.countAhead(s, g.Stored-stored); err != nil {
				return err
			}
			if stored < total {
				return s.SetStored(first, stored)
			}
			s.ReleaseEnvironment(&storage.Record{Environment: g.Environment})
			return s.EndGrowing(first)
		}})
		g.Stored = stored
		crashpoint.Reach("daemon-growing")
	}
	return err
}

// growInBackground finishes batches that a crash or a full disk has left unfinished.
func (e *Engine) growInBackground(batches ...int64) {
	if len(batches) == 0 {
		return
	}
	open := e.store.Whole.Shut()
	e.growers.Go(func() {
		defer open()
		for len(batches) > 0 {
			err := e.grow(batches[0])
			if err == nil {
				batches = batches[1:]
				continue
			}
			open() // or nobody could clean up
			select {
			case <-time.After(ledger.TroubleRetry):
			case <-e.closed:
				return
			}
		}
	})
}
