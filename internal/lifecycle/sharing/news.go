package sharing

import (
	"maps"
	"slices"

	"taskd/internal/cluster/exchange"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Record commits what an owner has learned, with the position in the hub's stream that it came from.
func (sh *Sharing) Record(record exchange.Record) error {
	return sh.Ledger.Do(func(s *ledger.Step) error {
		uids, err := withdrawPlain(s, record.News)
		if err != nil {
			return err
		}
		// Each is read when its turn comes: one task's end can change another's record.
		for _, uid := range uids {
			r, err := withUID(s, uid)
			if err == nil && r != nil && r.Offered() {
				err = hear(s, r, record.News[uid])
			}
			if err != nil {
				return err
			}
		}
		if err := s.EndRemovals(record.Removals); err != nil {
			return err
		}
		return s.SaveSeen(record.Seen)
	})
}

// withdrawPlain does in one statement what hear would do with the many tasks of a recall. It returns the other UIDs.
func withdrawPlain(s *ledger.Step, news map[string]*exchange.News) ([]string, error) {
	uids := slices.Sorted(maps.Keys(news))
	withdrawn := slices.DeleteFunc(slices.Clone(uids), func(uid string) bool {
		return !news[uid].Withdrawn || news[uid].Reports != nil || news[uid].Lost != nil
	})
	if len(withdrawn) <= 1 {
		return uids, nil
	}
	if err := s.Withdraw(withdrawn); err != nil {
		return nil, err
	}
	left, err := s.KnownUIDs(uids)
	slices.Sort(left)
	return left, err
}

// Returned ends a task that has waited for its files, with the result that Remote.Returning held.
func (sh *Sharing) Returned(uid string, result task.Report) error {
	return sh.Ledger.Do(func(s *ledger.Step) error {
		r, err := withUID(s, uid)
		if r == nil || r.Phase != task.AtWorker {
			return err
		}
		return hear(s, r, new(r.AsOwned()).Returned(result))
	})
}

func hear(s *ledger.Step, r *storage.Record, news *exchange.News) (err error) {
	owned := r.AsOwned()
	if owned.Worker == "" && news.Reports != nil && r.Group != "" {
		owned.GroupPaused, _, _ = s.IsPaused(r.Group) // one that cannot be read is not paused
	}
	change := owned.Hear(news, s.Now)
	r.UID, r.Remote.V, r.Unsettled = change.UID, change.Remote, change.UID != "" && change.End == nil
	if change.Progress != nil {
		r.TakeProgress(change.Progress)
	}
	if change.Again != nil && change.Progress.Copy != nil {
		_, err = s.SaveCopy(r.ID, change.Progress.Copy) // for the next worker
	}
	if result := change.Result; result != nil {
		if r.ExitCode, r.Signal = result.ExitCode, result.Signal; result.Copy != nil {
			r.Output.V.Stored, err = s.SaveCopy(r.ID, result.Copy)
		}
	}
	if err != nil {
		return err
	}
	return follow(s, r, &change)
}

func follow(s *ledger.Step, r *storage.Record, change *exchange.Change) (err error) {
	if change.Claimed != nil {
		if r.Retries == 0 { // or another worker may need it
			s.ReleaseEnvironment(r)
		}
		err = s.Move(r, task.AtWorker, change.Claimed.State, change.Claimed.Reason)
	}
	switch {
	case err != nil || change.End != nil:
	case change.Again != nil:
		err = s.Move(r, task.Waiting, change.Again.State, change.Again.Reason)
	case change.UID == "":
		err = s.Move(r, task.Waiting, r.State, r.Reason.V)
	case change.Claimed == nil:
		err = s.Save(r)
	}
	if err != nil || change.End == nil {
		return err
	}
	return s.End(r, change.End.State, change.End.Reason, change.EndedAt)
}
