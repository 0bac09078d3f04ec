package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// minFreeBytes is the room that the hub needs to store any message.
const minFreeBytes = 4 << 20

// Folder holds all of a hub's state.
type Folder string

// FolderIn returns the hub's folder in a home.
func FolderIn(h home.Home) Folder { return Folder(filepath.Join(h.Dir, "hub")) }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Store is JetStream's folder. Its loss costs only the tasks that no worker had claimed.
func (f Folder) Store() string { return f.path("jetstream") }

func (f Folder) socket() string { return f.path("hub.sock") }

// state is the file hub.json.
type state struct {
	Listen    string `json:"listen"`
	Advertise string `json:"advertise,omitempty"`
	Address   string `json:"address"` // what tokens carry
	Identity  string `json:"identity"`

	Invites  map[string]*invite  `json:"invites"`  // by the hash of their secret
	Machines map[string]*machine `json:"machines"` // by id
	// Fixed holds the pools that a token has named. No machine can take such a name, and so read the pool's tasks.
	Fixed []string `json:"fixed,omitempty"`
	exchange.History
}

func (f Folder) load() (*state, error) {
	s := &state{Invites: map[string]*invite{}, Machines: map[string]*machine{}}
	data, err := os.ReadFile(f.path("hub.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(data, s)
	}
	if err != nil {
		return nil, task.Errorf(task.Damaged, "cannot read %s (%v); restore it, or move it away and let every machine join again", f.path("hub.json"), err)
	}
	return s, nil
}

// update applies a change under a lock, since invite and revoke run beside the hub.
func (f Folder) update(change func(*state) error) (*state, error) {
	lock, err := os.Open(string(f))
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	s, err := f.load()
	if err != nil {
		return nil, err
	}
	if err := change(s); err != nil {
		return nil, err
	}
	if err := protocol.SaveJSON(f.path("hub.json"), s); err != nil {
		return nil, f.explainFull(fmt.Errorf("cannot save the hub's state: %w", err))
	}
	return s, nil
}

func (f Folder) explainFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return f.diskFull()
	}
	return err
}

func (f Folder) diskFull() error {
	return task.Errorf(task.DiskFull, "the hub's disk is full; free some space for %s on the hub, and it goes on by itself", f)
}

func (f Folder) checkRoom() error {
	for _, path := range []string{string(f), f.Store()} {
		var disk syscall.Statfs_t
		if syscall.Statfs(path, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < minFreeBytes {
			return f.diskFull()
		}
	}
	return nil
}
