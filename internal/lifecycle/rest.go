package lifecycle

import (
	"time"

	"taskd/internal/lifecycle/keeper"
	"taskd/internal/lifecycle/proc"
)

// keeperIdle is shorter than proc.RestDelay, so that the keeper is settled by then.
const keeperIdle = proc.RestDelay - time.Second

// rest shrinks a daemon that has nothing to do. Each timer fires once after work,
// and never otherwise.
type rest struct{ keeper, memory *time.Timer }

func (e *Engine) planRest() {
	e.rest = rest{time.AfterFunc(keeperIdle, e.retireIdleKeeper), time.AfterFunc(proc.RestDelay, e.returnMemory)}
}

// PutOffRest is called after a request, which may have taken memory.
func (e *Engine) PutOffRest() { e.rest.memory.Reset(proc.RestDelay) }

func (r rest) tasksChanged() {
	r.keeper.Reset(keeperIdle)
	r.memory.Reset(proc.RestDelay)
}

// retireIdleKeeper leaves it to the next task to start a keeper.
func (e *Engine) retireIdleKeeper() {
	_ = e.do(func(s *step) error {
		idle := e.loop.current
		if idle.client == nil {
			return nil
		}
		// One that has to stay may as well take the next task, if it has the descriptors.
		if late := idle.client.LateOutputs(); late > 0 && late < keeper.Capacity()/2 {
			return nil
		}
		claims, err := s.Claims(idle.id)
		if err == nil && len(claims) == 0 {
			e.loop.current = connection{}
			s.undo = append(s.undo, func() { e.loop.current = idle })
			s.then(idle.client.Retire)
		}
		return err
	})
}

func (e *Engine) returnMemory() {
	_ = e.do(func(s *step) error { return s.DropCaches() })
	proc.ReturnMemory()
}
