package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"syscall"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// Arrival is another machine's task, as it is to run here.
type Arrival struct {
	task.Definition
	Environment task.Environment
	UID         string
	Guest       task.Guest
}

// GuestChanges are committed together. The strings are UIDs.
type GuestChanges struct {
	Drop   []string  // their claims have lost
	Hold   []Arrival // they are about to be claimed
	Start  []string  // their claims have won
	Settle []string  // their owners have the results
}

// ChangeGuests commits the changes with the position in the hub's stream that they came from.
func (e *Engine) ChangeGuests(seen task.Position, changes GuestChanges) error {
	return e.do(func(s *step) (err error) {
		each := func(uids []string, change func(uid string) error) {
			for i := 0; i < len(uids) && err == nil; i++ {
				err = change(uids[i])
			}
		}
		each(changes.Drop, s.dropGuest)
		each(changes.Settle, s.Settle)
		each(changes.Start, s.startGuest)
		for i := 0; i < len(changes.Hold) && err == nil; i++ {
			err = s.holdGuest(&changes.Hold[i])
		}
		if err != nil {
			return err
		}
		return s.SaveSeen(seen)
	})
}

// holdGuest stores a task that cannot start. One that has been here before stays as it is.
func (s *step) holdGuest(g *Arrival) error {
	if known, err := s.withUID(g.UID); known != nil || err != nil {
		return err
	}
	r := storage.Record{Definition: g.Definition, UID: g.UID, Unsettled: true, State: task.Queued, Blockers: 1, CreatedAt: s.now}
	r.Guest.V = g.Guest
	r.Guest.V.Held = true
	if _, err := s.Group(r.Group); task.NotFound.Is(err) {
		r.Group = ""
	}
	if err := s.checkMemory(&r.Definition); err != nil && r.Guest.V.Refusal == "" {
		r.Guest.V.Refusal = err.Error()
	}
	environment, err := json.Marshal(g.Environment)
	if err != nil {
		return err
	}
	if r.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	if r.ID, err = s.newIDs(1); err != nil {
		return err
	}
	s.touched = append(s.touched, r.ID)
	return s.Insert(&r)
}

func (s *step) startGuest(uid string) error {
	r, err := s.withUID(uid)
	if err != nil || r == nil || !r.Guest.V.Held {
		return err
	}
	refusal := r.Guest.V.Refusal
	r.Guest.V.Held, r.Guest.V.Refusal, r.Blockers = false, "", 0
	if err := s.saveRemote(r); err != nil || refusal == "" || r.State.Final() {
		return err
	}
	if err := s.move(r, task.Running, task.Reason{}); err != nil {
		return err
	}
	return s.end(r, task.Failed, task.Reason{Code: task.WorkerRefused, Detail: refusal}, s.now)
}

func (s *step) dropGuest(uid string) error {
	r, err := s.withUID(uid)
	if err != nil || r == nil {
		return errors.Join(err, s.Settle(uid))
	}
	dependants, err := s.Dependants(r.ID)
	if err == nil && len(dependants) > 0 && !r.State.Final() {
		err = s.end(r, task.Killed, task.Reason{}, s.now)
	}
	if err != nil {
		return err
	}
	s.releaseEnvironment(r)
	s.touched = append(s.touched, r.ID)
	return s.DropGuest(r.ID)
}

func only(id int64) task.Selection { return task.Selection{Tasks: []task.Ref{task.RefTo(id)}} }

// KillGuest returns once the task has ended.
func (e *Engine) KillGuest(ctx context.Context, id int64, grace time.Duration) error {
	_, err := e.Kill(ctx, only(id), grace)
	return err
}

// PauseGuest stops or continues a task.
func (e *Engine) PauseGuest(ctx context.Context, id int64, paused bool) error {
	_, err := e.SetPaused(ctx, only(id), paused)
	return err
}

// SignalGuest sends one signal to a task's tree.
func (e *Engine) SignalGuest(ctx context.Context, id int64, sig syscall.Signal) error {
	_, err := e.Signal(ctx, only(id), sig)
	return err
}

// RemoveGuests deletes those of the tasks that have finished.
func (e *Engine) RemoveGuests(ctx context.Context, ids []int64) error {
	slices.Sort(ids)
	_, err := e.removeAll(ctx, ids, func(r storage.Record) bool { return !r.State.Final() }, false)
	return err
}

// Refresh adds to records what their keepers know.
func (e *Engine) Refresh(ctx context.Context, records []storage.Record) {
	e.overlayKeepers(ctx, records)
	e.overlayOutputs(ctx, records)
}
