package lifecycle

import "taskd/internal/storage"

// KeepOutcome stores what the tests of a finished task showed.
func (e *Engine) KeepOutcome(o storage.Outcome) error {
	return e.doAside(func(s *step) error { return s.KeepOutcome(o) })
}
