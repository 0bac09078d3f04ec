package lifecycle

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// origin is called outside the loop, since it may ask the hub and git.
func (e *Engine) origin(d *task.Definition, env []task.Text) (task.Remote, error) {
	if d.Input != "" {
		return task.Remote{}, task.Errorf(task.Invalid, "a task on another machine cannot have an input or a terminal; leave out --%s or --on", d.Input)
	}
	if e.peers() == nil {
		return task.Remote{}, task.Errorf(task.Conflict, "this daemon has no link to other machines")
	}
	return e.peers().Origin(e.ctx, d.On, d.Cwd, env)
}

// travelling is all of an environment that leaves this machine: the variables that were named.
func travelling(environment task.Environment, names []string) task.Environment {
	return task.Environment{Env: slices.DeleteFunc(slices.Clone(environment.Env), func(entry task.Text) bool {
		name, _, _ := strings.Cut(string(entry), "=")
		return !slices.Contains(names, name)
	})}
}

func checkOfferSize(d *task.Definition, environment []byte) error {
	if d.On == "" {
		return nil
	}
	definition, err := json.Marshal(d)
	if size := len(definition) + len(environment); err == nil && size > task.MaxOfferBytes {
		return task.Errorf(task.TooLarge, "the command and its variables take %d bytes, and the limit for another machine is %d; put the data in a file that the worker can read", size, task.MaxOfferBytes)
	}
	return err
}

// AllowOffers lets so many more tasks be offered in an epoch of the hub.
func (e *Engine) AllowOffers(epoch int64, count int) {
	s := &e.sharing
	s.mu.Lock()
	defer s.mu.Unlock()
	if count > 0 && (s.starved || s.epoch == 0) {
		e.loop.wake.raise()
	}
	s.epoch, s.offers, s.starved = epoch, count, false
}

// offerReady gives the tasks that may go to a worker their UID. The offer is sent after
// the commit, so a task without one is known not to run anywhere. It comes before
// the claims, and counts its offers in groups.
func (s *step) offerReady(groups []task.Group) (err error) {
	sharing := &s.engine.sharing
	sharing.mu.Lock()
	defer sharing.mu.Unlock()
	if sharing.epoch == 0 {
		return nil
	}
	var ready []storage.Record
	for i := 0; i < len(groups) && err == nil; i++ {
		if groups[i].Queued > 0 && !groups[i].Paused {
			var more []storage.Record
			more, err = s.nextToOffer(&groups[i], sharing.offers)
			ready = append(ready, more...)
		}
	}
	slices.SortFunc(ready, storage.ByStart)
	ready = ready[:min(len(ready), sharing.offers)]
	sharing.offers -= len(ready)
	sharing.starved = sharing.offers == 0
	for i := 0; i < len(ready) && err == nil; i++ {
		r := &ready[i]
		r.UID, r.Remote.V.Epoch, r.Unsettled = rand.Text(), sharing.epoch, true
		s.shared = append(s.shared, r.UID)
		if group := &groups[slices.IndexFunc(groups, func(g task.Group) bool { return g.Name == r.Group })]; !group.Automatic {
			group.Offered++
		}
		err = s.UpdateRemote(r)
	}
	return err
}

// nextToOffer shares a group's room between its tasks for workers and its tasks for this machine, in their order.
func (s *step) nextToOffer(group *task.Group, limit int) ([]storage.Record, error) {
	if group.Automatic {
		return s.ToOffer(group.Name, limit)
	}
	room := max(group.Room(), 0)
	remote, err := s.ToOffer(group.Name, min(room, limit))
	if err != nil || len(remote) == 0 {
		return remote, err
	}
	next, err := s.Ready(group.Name, room)
	next = append(next, remote...)
	slices.SortFunc(next, storage.ByStart)
	return slices.DeleteFunc(next[:min(room, len(next))], func(r storage.Record) bool { return !r.Elsewhere() }), err
}

// origins are found outside the loop. A retry that lacks some is rolled back, and runs again with them.
type origins map[place]*task.Remote

type place struct {
	pool   string
	folder task.Text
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
		remote, err := e.origin(&task.Definition{On: at.pool, Cwd: at.folder}, env)
		if err != nil {
			return err
		}
		o[at] = &remote
	}
	return nil
}

// forWorker completes a task that runs again on another machine, and returns its environment.
func (t *retry) forWorker(r *storage.Record) ([]byte, error) {
	if at := (place{r.On, r.Cwd}); t.origins[at] == nil {
		t.origins[at] = nil
	} else {
		r.Remote.V = *t.origins[at]
	}
	environment, err := json.Marshal(travelling(t.Environment, t.EnvNames))
	if err != nil {
		return nil, err
	}
	return environment, checkOfferSize(&r.Definition, environment)
}
