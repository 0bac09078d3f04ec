package storage

import (
	"cmp"

	"taskd/internal/task"
)

// noteRemovedNeeds comes before these tasks are removed, and has their edges keep what a retry of a dependant needs to know.
func (tx *Tx) noteRemovedNeeds(ids []int64) error {
	needed, err := tx.ids(`SELECT value AS id FROM json_each(?) WHERE EXISTS (SELECT 1 FROM dependencies WHERE needed = value)`, asJSON(ids))
	if err != nil {
		return err
	}
	passesFilesOn := map[int64]bool{} // by dependant
	return tx.Each(needed, func(r *Record) error {
		latest, err := tx.latestRunOf(r)
		if err != nil || !r.State.Final() {
			return err
		}
		key := cmp.Or(-r.SharesNeeds, r.ID)
		if _, known := passesFilesOn[key]; !known {
			if passesFilesOn[key], err = tx.getsFiles(r); err != nil {
				return err
			}
		}
		unmet, lostFiles := latest.State != task.Succeeded && latest.State != task.Imported, r.Returned() || passesFilesOn[key]
		if !unmet && !lostFiles {
			return nil
		}
		return tx.writeBeside(`UPDATE dependencies SET unmet = ? AND NOT any_end, lost_files = ? WHERE needed = ?`, unmet, lostFiles, r.ID)
	})
}

func (q queries) latestRunOf(r *Record) (Record, error) {
	if r.RetriedAs == 0 {
		return *r, nil
	}
	id, err := q.LatestRun(r.ID)
	if err != nil {
		return *r, err
	}
	return q.Get(id)
}

// getsFiles reports whether a task before this one has returned files.
func (q queries) getsFiles(r *Record) (bool, error) {
	whole, err := q.SnapshotOf(r)
	if whole == nil || err != nil || len(whole.Inputs) > len(r.Snapshot.Inputs) {
		return whole != nil, err
	}
	return q.HasLostInputs(r)
}

// HasLostInputs reports whether a task that returned files for this one has been removed, and the files with it.
func (q queries) HasLostInputs(r *Record) (bool, error) {
	if r.Snapshot == nil || r.Needs == 0 {
		return false, nil
	}
	ids, err := q.before(`?`, r.ID)
	if err != nil {
		return false, err
	}
	_, found, err := one[int64](q, `SELECT needed FROM dependencies WHERE lost_files AND dependant IN (
		SELECT `+dependantOf+` FROM tasks WHERE id IN (SELECT value FROM json_each(?))) LIMIT 1`, asJSON(append(ids, r.ID)))
	return found, err
}
