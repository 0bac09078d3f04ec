package storage

import (
	"crypto/sha256"
)

// StoreEnvironment returns the id under which content is kept.
func (tx *Tx) StoreEnvironment(content []byte) (int64, error) {
	hash := sha256.Sum256(content)
	id, found, err := one[int64](tx.queries, `SELECT id FROM environments WHERE hash = ?`, hash[:])
	if found || err != nil {
		return id, err
	}
	return tx.insert(`INSERT INTO environments (hash, padding, content) VALUES (?, zeroblob(4096), ?)`, hash[:], content)
}

// Environment returns what StoreEnvironment was given, or nil.
func (q queries) Environment(id int64) ([]byte, error) {
	content, _, err := one[[]byte](q, `SELECT content FROM environments WHERE id = ?`, id)
	return content, err
}

// UnusedEnvironments returns those that no task needs.
func (q queries) UnusedEnvironments() ([]int64, error) {
	return all[int64](q, `SELECT id FROM environments e WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE environment = e.id AND environment != 0)`)
}

// EraseEnvironment deletes an environment unless a task needs it. The WAL holds
// it until EmptyWAL.
func (tx *Tx) EraseEnvironment(id int64) (erased bool, err error) {
	_, needed, err := one[int64](tx.queries, `SELECT id FROM tasks WHERE environment = ?1 AND environment != 0
		UNION ALL SELECT id FROM growing_batches WHERE environment = ?1 LIMIT 1`, id)
	if needed || err != nil {
		return false, err
	}
	return true, tx.writeBeside(`DELETE FROM environments WHERE id = ?`, id)
}
