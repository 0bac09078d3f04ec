package storage

import (
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"hash/fnv"
	"sync"

	"modernc.org/sqlite"

	"taskd/internal/task"
)

// Baseline returns the newest earlier task that passed with the same command in the
// same folder, and still has its output. For a guest it is one of the same owner.
func (q queries) Baseline(r *Record) (Record, bool, error) {
	if len(r.Argv) == 0 {
		return Record{}, false, nil
	}
	return q.record(`INDEXED BY tasks_passed WHERE command_hash = ? AND exit_code = 0 AND id < ?
		AND state IN ('succeeded', 'imported') AND output_removed = 0 AND cwd = ? AND pool = ''
		AND iif(remote = '', '', remote ->> 'peer') = ? AND (stored_bytes > 0 OR NOT wrapped)
		AND NOT EXISTS (SELECT 1 FROM outcomes WHERE task = id AND failed) ORDER BY id DESC LIMIT 1`,
		hashCommand(&r.Definition), r.ID, string(r.Cwd), r.Guest.V.Owner)
}

// hashCommand goes by the command as it is typed, so that it is the same in any shell.
// It is stored, so it never changes.
func hashCommand(d *task.Definition) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(string(d.Cwd) + "\x00" + d.CommandLine()))
	return int64(hash.Sum64())
}

// defineHashCommand gives migrations hashCommand. It takes argv and cwd in hex,
// since the driver ends a text at a NUL.
var defineHashCommand = sync.OnceValue(func() error {
	return sqlite.RegisterDeterministicScalarFunction("hash_command", 2, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		words, wordsErr := hex.DecodeString(args[0].(string))
		cwd, cwdErr := hex.DecodeString(args[1].(string))
		d := task.Definition{Cwd: task.Text(cwd)}
		err := errors.Join(wordsErr, cwdErr, (*argv)(&d.Argv).Scan(words))
		return hashCommand(&d), err
	})
})
