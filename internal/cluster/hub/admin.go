package hub

import (
	"crypto/rand"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

const (
	// firstStartTimeout lets a script invite right after it has started the hub.
	firstStartTimeout = 3 * time.Second
	noticeTimeout     = 30 * time.Second
)

// Invite makes a token. The hub need not be running, but it must have run once.
func (f Folder) Invite(role task.Role, pools []string, uses int, expires time.Duration) (token protocol.Token, err error) {
	if err := f.awaitFirstStart(); err != nil {
		return token, err
	}
	token.Secret = make([]byte, protocol.SecretBytes)
	_, _ = rand.Read(token.Secret) // it never fails
	s, err := f.update(func(s *state) error {
		maps.DeleteFunc(s.Invites, func(_ string, old *invite) bool { return time.Since(old.Expires) > inviteMemory })
		s.Invites[inviteKey(hex.EncodeToString(token.Secret))] = &invite{Role: role, Pools: pools, Uses: uses, Expires: time.Now().Add(expires)}
		s.Fixed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Fixed, pools))))
		return s.checkPools(pools)
	})
	if err != nil {
		return token, err
	}
	certificate, err := s.certificate()
	if err != nil {
		return token, err
	}
	token.Address, token.Pin = s.Address, protocol.Pin(certificate.Certificate[0])
	return token, nil
}

func (f Folder) awaitFirstStart() error {
	for began := time.Now(); time.Since(began) < firstStartTimeout; time.Sleep(20 * time.Millisecond) {
		if s, err := f.load(); err != nil || s.Address != "" {
			return err
		}
	}
	return task.Errorf(task.NotFound, "no hub has run in %s; start one with `taskd-hub serve`, or set TASKD_HOME to the home that it runs in", f)
}

// Revoke returns once a hub that is running has cut the machine off.
func (f Folder) Revoke(name string) error {
	if err := f.awaitFirstStart(); err != nil {
		return err
	}
	_, err := f.update(func(s *state) error {
		if m := s.named(name); m != nil {
			m.Revoked = true
			return nil
		}
		var names []string
		for _, member := range s.roster().Members {
			names = append(names, member.Name)
		}
		return task.Errorf(task.NotFound, "there is no machine %.80q; the hub has: %s", name, protocol.ListOrNone(names))
	})
	if err != nil {
		return err
	}
	conn, err := home.Dial(f.socket())
	if err != nil {
		return nil // no hub runs, and the next one reads the file
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(noticeTimeout))
	if _, err := io.Copy(io.Discard, conn); err != nil {
		return task.Errorf(task.Timeout, "%s is revoked, but the hub does not answer (%v); restart it to cut the machine off", name, err)
	}
	return nil
}
