package keeper

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"taskd/internal/lifecycle/proc"
)

// The files in a keeper's folder.
const (
	lockName    = "lock"
	socketName  = "socket"
	journalName = "journal"
	// closedName is the journal of a keeper that ended in order. Only that can
	// prove that an attempt never started.
	closedName = "closed"
)

const minJournalRewrite = 1 << 20

// journal holds a line for each start and exit, for a daemon that finds the
// keeper dead. It never holds an environment. It is synced only when closed:
// until then, what a power loss takes from it becomes lost.
type journal struct {
	dir       string
	file      *os.File
	size      int64
	rewriteAt int64
	torn      bool // a line could not be written
}

func (j *journal) append(report Report, all func() []Report) {
	if j.file == nil || j.torn || j.size > j.rewriteAt {
		j.torn = j.rewrite(all()) != nil
		return
	}
	line, _ := json.Marshal(report)
	n, err := j.file.Write(append(line, '\n'))
	j.size += int64(n)
	j.torn = err != nil
}

func (j *journal) rewrite(reports []Report) error {
	var lines bytes.Buffer
	_ = json.NewEncoder(&lines).Encode(note{Boot: proc.BootID()})
	for _, report := range reports {
		_ = json.NewEncoder(&lines).Encode(report)
	}
	path := filepath.Join(j.dir, journalName)
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(lines.Bytes()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		file.Close()
		return err
	}
	j.file.Close()
	j.file, j.size = file, int64(lines.Len())
	j.rewriteAt = max(minJournalRewrite, 4*j.size)
	return nil
}

// close leaves the exits that no daemon has acknowledged.
func (j *journal) close(reports []Report, awaited Awaited) error {
	if err := j.rewrite(reports); err != nil {
		return err
	}
	if err := json.NewEncoder(j.file).Encode(note{Awaited: awaited}); err != nil {
		return err
	}
	if err := j.file.Sync(); err != nil {
		return err
	}
	return os.Rename(filepath.Join(j.dir, journalName), filepath.Join(j.dir, closedName))
}

// note is a line that is no report. Boot begins a journal, and Awaited ends a closed one.
type note struct {
	Boot    string  `json:"boot,omitempty"`
	Awaited Awaited `json:"awaited,omitempty"`
}

// Remains is what a dead keeper left behind.
type Remains struct {
	Reports map[Key]Report
	// Complete says that an attempt without a report never started, or has been
	// acknowledged. Awaited tells which.
	Complete bool
	Awaited  Awaited

	thisBoot bool // so the journal has lost nothing, though it was not synced
}

// NeverStarted reports whether a claim is proved not to have started.
func (r Remains) NeverStarted(key Key) bool {
	if report, known := r.Reports[key]; known {
		return report.Returned
	}
	if r.Complete {
		return r.Awaited.NeverArrived(key)
	}
	return r.thisBoot && key.Claim&aheadBit != 0
}

func readRemains(dir string) (Remains, error) {
	lines, err := os.ReadFile(filepath.Join(dir, closedName))
	remains := Remains{Reports: map[Key]Report{}, Complete: err == nil}
	if errors.Is(err, fs.ErrNotExist) {
		lines, err = os.ReadFile(filepath.Join(dir, journalName))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return remains, err
	}
	for line := range bytes.Lines(lines) {
		var entry struct {
			Report
			note
		}
		switch err := json.Unmarshal(line, &entry); {
		case err != nil:
			remains.Complete = false
		case entry.Boot != "":
			remains.thisBoot = entry.Boot == proc.BootID()
		case entry.Awaited != nil:
			remains.Awaited = entry.Awaited
		default:
			remains.Reports[entry.Key] = entry.Report
		}
		if next := entry.Next; next != nil && remains.Reports[*next].Task == 0 && !remains.Complete {
			remains.Reports[*next] = Report{Key: *next}
		}
	}
	return remains, nil
}
