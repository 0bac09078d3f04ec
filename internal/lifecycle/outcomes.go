package lifecycle

import (
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
)

// KeepOutcome stores what the tests of a finished task showed.
func (e *Engine) KeepOutcome(o storage.Outcome) error {
	return e.ledger.DoAside(func(s *ledger.Step) error { return s.KeepOutcome(o) })
}
