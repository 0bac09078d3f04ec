package cluster

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"taskd/internal/cluster/protocol"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// membership is the file machine.json. It is replaced, never changed.
type membership struct {
	Address  string    `json:"address"`
	Pin      []byte    `json:"pin"`
	Seed     string    `json:"seed"`           // of this machine's key
	Role     task.Role `json:"role,omitempty"` // empty until the hub has answered a join
	Name     string    `json:"name"`
	Pools    []string  `json:"pools"`
	Path     task.Text `json:"path"` // the PATH of a worker's guests
	Draining bool      `json:"draining,omitempty"`
	// KnownPools lets a submitter check a pool while the hub is away.
	KnownPools []string `json:"known_pools,omitempty"`
}

func loadMembership(h home.Home) (m membership, err error) {
	data, err := os.ReadFile(h.Membership())
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		return membership{}, task.Errorf(task.Damaged, "cannot read %s (%v); restore it, or run `taskctl leave --force` and join again", h.Membership(), err)
	}
	return m, nil
}

func (m *membership) save(h home.Home) error {
	if err := protocol.SaveJSON(h.Membership(), m); err != nil {
		return h.Unusable(err)
	}
	return nil
}

func (m *membership) joined() bool { return m.Role != "" }
