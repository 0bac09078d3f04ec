package hub

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// variables is a folder with a file for each open offer that has values of --env. In the
// stream they could not be overwritten, only copied without them to a new file.
type variables string

func (f Folder) variables() variables { return variables(f.path("variables")) }

func (v variables) file(key protocol.Address) string {
	return filepath.Join(string(v), key.Owner+"."+key.UID)
}

func keyOf(of protocol.Variables) protocol.Address {
	return protocol.Address{Owner: of.Owner, UID: of.UID}
}

func isPart(text string) bool {
	return text != "" && len(text) <= 100 && !strings.ContainsFunc(text, func(r rune) bool { return r == '.' || task.UnfitForPool(r) })
}

// save returns once the list is on the disk.
func (v variables) save(list []protocol.Variables) error {
	if err := os.MkdirAll(string(v), 0o700); err != nil {
		return err
	}
	for _, of := range list {
		data, err := json.Marshal(of)
		if err == nil {
			err = overwrite(v.file(keyOf(of)), os.O_CREATE, withChecksum(data))
		}
		if err != nil {
			return err
		}
	}
	return protocol.SyncFolder(string(v))
}

// overwrite writes in place, so that no block of the file is left behind.
func overwrite(path string, flags int, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// load takes a damaged file for none.
func (v variables) load(key protocol.Address) (of protocol.Variables, found bool, err error) {
	data, err := os.ReadFile(v.file(key))
	if errors.Is(err, fs.ErrNotExist) {
		return of, false, nil
	}
	content, sound := checked(data)
	return of, sound && json.Unmarshal(content, &of) == nil, err
}

func (v variables) list() (keys []protocol.Address, err error) {
	entries, err := os.ReadDir(string(v))
	for _, entry := range entries {
		if owner, uid, found := strings.Cut(entry.Name(), "."); found {
			keys = append(keys, protocol.Address{Owner: owner, UID: uid})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return keys, err
}

func (v variables) erase(keys []protocol.Address) (failure error) {
	for _, key := range keys {
		info, err := os.Stat(v.file(key))
		if err == nil {
			// A disk that copies on write may be too full for the zeros.
			err = errors.Join(overwrite(v.file(key), 0, make([]byte, info.Size())), os.Remove(v.file(key)))
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

func (v variables) eraseAll() error {
	keys, err := v.list()
	return errors.Join(err, v.erase(keys))
}

func (b *broker) keep(owner *protocol.Member, list []protocol.Variables) error {
	for _, of := range list {
		if owner.Role != task.Submitter || of.Owner != owner.ID || !isPart(of.UID) {
			return task.Errorf(task.Invalid, "a submitter can leave only the variables of its own offers")
		}
	}
	if err := b.folder.checkRoom(); err != nil {
		return err
	}
	b.keeping.Lock()
	defer b.keeping.Unlock()
	if b.ctx.Err() != nil {
		return exchange.ErrRestarting
	}
	b.with(func(h *exchange.Hub) {
		for _, of := range list {
			h.Keep(keyOf(of), time.Now())
		}
	})
	b.untidy.raise()
	return b.folder.explainFull(b.folder.variables().save(list))
}

// fetch answers as many as make a window. A worker gets the values of its pools' offers, and no others.
func (b *broker) fetch(worker *protocol.Member, asked []protocol.Variables) ([]protocol.Variables, error) {
	var size int
	for i := range asked {
		if size >= protocol.WindowBytes {
			return asked[:i], nil
		}
		if asked[i].Env = nil; !isPart(asked[i].Owner) || !isPart(asked[i].UID) {
			continue
		}
		kept, found, err := b.folder.variables().load(keyOf(asked[i]))
		if err != nil {
			return nil, err
		}
		if found && slices.Contains(worker.AllPools(), kept.Pool) {
			asked[i], size = kept, size+kept.Size()
		}
	}
	return asked, nil
}
