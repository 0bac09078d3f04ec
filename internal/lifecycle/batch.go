package lifecycle

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// A batch of more than a slice is accepted in one commit, with all that is needed to make its
// tasks, and these are stored a slice at a time. So it is all or nothing, and holds up nobody.

// recipe is what the tasks of one submit are made from.
type recipe struct {
	Spec      *task.Spec     `json:"spec"`               // without its environment
	Snapshot  *task.Snapshot `json:"snapshot,omitempty"` // of the spec, whose JSON has no place for it
	Remote    task.Remote    `json:"remote"`
	Edges     []storage.Edge `json:"edges"`
	Due       storage.Due    `json:"due"`
	CreatedAt int64          `json:"created_at"`
}

// store adds the tasks from the one with this number on, and returns how many are then stored.
func (m *recipe) store(s *ledger.Step, first int64, from int, environment []byte) (stored int, err error) {
	spec, r := m.Spec, storage.Record{Due: m.Due}
	r.Remote.V = m.Remote
	if err := s.Prepare(&r, m.Edges, environment); err != nil {
		return 0, err
	}
	r.CreatedAt = m.CreatedAt
	if spec.IsBatch() {
		r.Batch, r.Template = first, first
	}
	// Each edge is a row too.
	stored = min(spec.Count(), from+max(storage.SliceSize/(1+len(m.Edges)), 1))
	r.ID, r.Definition, r.Key = first+int64(from), spec.DefinitionAt(from), spec.Key
	if from == 0 {
		r.RequestID = spec.RequestID
	}
	if err = s.Add(&r, m.Edges); err == nil && stored > from+1 {
		err = s.InsertAfter(r.ID, spec.DefinitionsBetween(from+1, stored))
	}
	for i := from + 1; i < stored && err == nil; i++ {
		err = s.AddEdges(first+int64(i), m.Edges)
	}
	if err != nil {
		return 0, err
	}
	s.Touch(first + int64(from))
	// The ids of the whole batch are taken before those of the hooks.
	if stored < spec.Count() {
		err = s.SkipIDs(first + int64(spec.Count()) - 1)
	}
	for r.ID = first + int64(from); r.State == task.Skipped && r.ID < first+int64(stored) && err == nil; r.ID++ {
		err = s.AddHook(&r)
	}
	return stored, err
}

func mayGrow(spec *task.Spec) bool {
	return spec.Count() > storage.SliceSize || spec.Count() > 1 && len(spec.After)+len(spec.AfterAny) > 0
}

// packSpec is slow for a large one, so it is done outside the loop.
func packSpec(spec task.Spec) ([]byte, error) {
	spec.Environment = task.Environment{}
	return pack(recipe{Spec: &spec, Snapshot: spec.Snapshot})
}

// pack returns one member of a gzip file. Those of a recipe follow each other, and add up.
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
	var spec recipe
	err = errors.Join(decoder.Decode(&spec), decoder.Decode(&m))
	if m.Spec = spec.Spec; err == nil {
		m.Spec.Snapshot = spec.Snapshot
	}
	return m, err
}

// startGrowing commits the batch to the tasks that are not stored yet.
func (m recipe) startGrowing(s *ledger.Step, first int64, stored int, packedSpec, environment []byte) error {
	spec := m.Spec
	m.Spec = nil
	rest, err := pack(m)
	if err != nil {
		return err
	}
	g := storage.Growing{ID: first, Stored: stored, Content: append(packedSpec[:len(packedSpec):len(packedSpec)], rest...)}
	if g.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	return s.StartGrowing(g, spec.Group, spec.Count()-stored)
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
	environment, err := e.store.Environment(g.Environment)
	for total := m.Spec.Count(); g.Stored < total && err == nil; {
		var stored int
		err = e.ledger.Commit(ledger.Change{Priority: m.Spec.Priority, Apply: func(s *ledger.Step) (err error) {
			if stored, err = m.store(s, first, g.Stored, environment); err != nil {
				return err
			}
			if stored == total {
				s.ReleaseEnvironment(&storage.Record{Environment: g.Environment})
			}
			return s.Grow(first, stored, m.Spec.Group, stored-g.Stored, stored == total)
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
