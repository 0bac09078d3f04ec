package storage

// DropCaches frees the pages and rows that the writer has cached, and closes the idle readers.
func (tx *Tx) DropCaches() error {
	tx.unknownChanges = true
	tx.store.decoded.drop()
	tx.store.readers.SetMaxIdleConns(0)
	tx.store.readers.SetMaxIdleConns(maxReaders)
	_, err := tx.exec("PRAGMA shrink_memory")
	return err
}
