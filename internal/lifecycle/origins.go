package lifecycle

import (
	"encoding/json"

	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// origins are found outside the loop. A retry that lacks some is rolled back, and runs again with them.
type origins map[place]*task.Remote

type place struct {
	pool, machine string
	input         task.Input
	folder        task.Text
	inPlace       bool
}

var errOriginsMissing = task.Errorf(task.Unavailable, "the pools are yet to be checked")

func (o origins) complete() error {
	for _, remote := range o {
		if remote == nil {
			return errOriginsMissing
		}
	}
	return nil
}

func (o origins) fill(e *Engine, env []task.Text) error {
	for at := range o {
		d := task.Definition{On: at.pool, Machine: at.machine, Settings: task.Settings{Input: at.input}, Cwd: at.folder}
		if !at.inPlace {
			d.Snapshot = &task.Snapshot{}
		}
		remote, err := e.Sharing.Origin(&d, env)
		if err != nil {
			return err
		}
		o[at] = &remote
	}
	return nil
}

// forWorker completes a task that runs again on another machine, and returns its environment.
func (t *retry) forWorker(r *storage.Record) ([]byte, error) {
	if at := (place{r.On, r.Machine, r.Input, r.Cwd, r.Snapshot == nil && !t.Snapshot}); t.origins[at] == nil {
		t.origins[at] = nil
	} else {
		r.Remote.V = *t.origins[at]
	}
	environment, err := json.Marshal(sharing.Travelling(t.Environment, t.EnvNames))
	if err != nil {
		return nil, err
	}
	return environment, sharing.CheckOfferSize(&r.Definition, environment)
}
