package sharing

import (
	"encoding/json"
	"errors"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/plan"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Admit commits a worker's changes, with the position in the hub's stream that they came from.
func (sh *Sharing) Admit(changes exchange.Admit) error {
	return sh.Ledger.Commit(ledger.Change{Priority: ledger.AnyPriority, NewTasks: len(changes.Hold), Apply: func(s *ledger.Step) error {
		if err := admit(s, changes); err != nil {
			return err
		}
		return s.SaveSeen(changes.Seen)
	}})
}

func admit(s *ledger.Step, changes exchange.Admit) (err error) {
	each := func(uids []string, change func(uid string) error) {
		for i := 0; i < len(uids) && err == nil; i++ {
			err = change(uids[i])
		}
	}
	each(changes.Drop, func(uid string) error { return dropGuest(s, uid) })
	each(changes.Settle, s.Settle)
	each(changes.PassOn, func(uid string) error { return passOn(s, uid) })
	each(changes.Start, func(uid string) error { return startGuest(s, uid) })
	for i := 0; i < len(changes.Hold) && err == nil; i++ {
		err = holdGuest(s, &changes.Hold[i])
	}
	return err
}

// holdGuest stores a task that cannot start. One that has been here before stays as it is.
func holdGuest(s *ledger.Step, g *exchange.Arrival) error {
	if known, err := withUID(s, g.UID); known != nil || err != nil {
		return err
	}
	r := storage.Record{Definition: g.Definition, UID: g.UID, Unsettled: true, State: task.Queued, Blockers: 1, CreatedAt: s.Now}
	r.Guest.V = g.Guest
	if _, exists, err := s.IsPaused(r.Group); err != nil {
		return err
	} else if !exists {
		r.Group = ""
	}
	environment, err := json.Marshal(g.Environment)
	if err != nil {
		return err
	}
	if r.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	if r.ID, err = s.NewIDs(1); err != nil {
		return err
	}
	s.Touch(r.ID)
	if err := s.Insert(&r); err != nil || g.Attempts == nil {
		return err
	}
	r.Attempt, r.Attempts.V = len(g.Attempts), g.Attempts
	_, r.Output.V = Seed(g.Output)
	r.Due.At = s.Now + int64(plan.RetryDelay(r.Attempt))
	return s.Save(&r)
}

// Seed returns how the output of a guest begins that has had attempts on other workers.
func Seed(earlier *protocol.EarlierOutput) (file []byte, layout output.Layout) {
	if earlier == nil {
		return nil, layout
	}
	return output.Seed(output.Layout{Bytes: earlier.Bytes, Newlines: earlier.Newlines, OpenLine: earlier.OpenLine}, earlier.Tail)
}

func passOn(s *ledger.Step, uid string) error {
	r, err := withUID(s, uid)
	if r == nil || r.Phase != task.Waiting {
		return err
	}
	if end := exchange.PassedOn(r.Guest.V, r.State, r.Attempt); end != nil {
		return s.End(r, end.State, end.Reason, s.Now)
	}
	return nil
}

// CheckMemory says why this machine cannot give a task its limit on memory, if it cannot.
func (sh *Sharing) CheckMemory(d *task.Definition) error {
	if d.Memory == 0 {
		return nil
	}
	return sh.Ledger.DoAside(func(s *ledger.Step) error { return s.CheckMemory(d) })
}

// Refuse has a held guest fail instead of starting.
func (sh *Sharing) Refuse(uid, why string) error {
	return sh.Ledger.Do(func(s *ledger.Step) error {
		r, err := withUID(s, uid)
		if r == nil || !r.Guest.V.Held {
			return err
		}
		r.Guest.V.Refusal = why
		return s.Save(r)
	})
}

func startGuest(s *ledger.Step, uid string) error {
	r, err := withUID(s, uid)
	if err != nil || r == nil || !r.Guest.V.Held {
		return err
	}
	var refused *exchange.Move
	r.Guest.V, refused = exchange.Release(r.Guest.V, r.State)
	r.Blockers = 0
	if err := s.Save(r); err != nil || refused == nil {
		return err
	}
	return s.End(r, refused.State, refused.Reason, s.Now)
}

func dropGuest(s *ledger.Step, uid string) error {
	r, err := withUID(s, uid)
	if err != nil || r == nil {
		return errors.Join(err, s.Settle(uid))
	}
	dependants, err := s.Dependants(r.ID)
	if err == nil && len(dependants) > 0 && !r.State.Final() {
		err = s.End(r, task.Killed, task.Reason{}, s.Now)
	}
	if err != nil {
		return err
	}
	s.ReleaseEnvironment(r)
	s.Touch(r.ID)
	return s.DropGuest(r.ID)
}
