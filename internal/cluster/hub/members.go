package hub

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// An expired invite is kept this long, so that its token gets the right error.
const inviteMemory = 30 * 24 * time.Hour

type invite struct {
	Role    task.Role `json:"role"`
	Uses    int       `json:"uses"` // that are left
	Expires time.Time `json:"expires"`
	Pools   []string  `json:"pools,omitempty"` // if there are any, its workers are in these and no others
}

// machine stays after it is revoked, so that its key and its pools stay known.
type machine struct {
	task.Machine
	Invite  string `json:"invite"`
	Revoked bool   `json:"revoked,omitempty"`
}

func inviteKey(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// member returns nil unless the machine has joined and is not revoked.
func (s *state) member(id string) *protocol.Member {
	if m := s.Machines[id]; m != nil && !m.Revoked {
		return &protocol.Member{Machine: m.Machine, ID: id}
	}
	return nil
}

// roster is what the file knows. A pool outlives its workers, and a machine's name does not.
func (s *state) roster() protocol.Roster {
	roster := protocol.Roster{Revoked: map[string]string{}}
	for id, m := range s.Machines {
		roster.Pools = append(roster.Pools, m.Pools...)
		if member := s.member(id); member != nil {
			roster.Members = append(roster.Members, *member)
			roster.Pools = append(roster.Pools, member.AllPools()...)
		} else {
			roster.Revoked[id] = m.Name
		}
	}
	slices.SortFunc(roster.Members, func(a, b protocol.Member) int { return cmp.Compare(a.Name, b.Name) })
	roster.Pools = slices.Compact(slices.Sorted(slices.Values(roster.Pools)))
	return roster
}

func (s *state) named(name string) *machine {
	for _, m := range s.Machines {
		if m.Name == name && !m.Revoked {
			return m
		}
	}
	return nil
}

func (s *state) isPool(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Machines)), func(m *machine) bool {
		return !m.Revoked && slices.Contains(m.Pools, name)
	}) || slices.Contains(s.Fixed, name)
}

// admit uses a token up. A machine that lost the answer can send the same one again.
func (s *state) admit(id string, request protocol.Join) error {
	key, known := inviteKey(request.Secret), s.Machines[id]
	invite := s.Invites[key]
	const remedy = "make a new one on the hub with `taskd-hub invite`"
	switch {
	case known != nil && known.Revoked:
		return task.Errorf(task.Conflict, "this machine was revoked; run `taskctl leave`, and then join again")
	case known != nil && known.Invite == key && request.Role == "":
		return nil
	case invite == nil:
		return task.Errorf(task.Invalid, "the hub does not know this token; %s", remedy)
	case invite.Uses <= 0:
		return task.Errorf(task.Expired, "the token has been used; %s, which takes --uses N", remedy)
	case time.Now().After(invite.Expires):
		return task.Errorf(task.Expired, "the token expired at %s; %s", invite.Expires.UTC().Format(time.RFC3339), remedy)
	case known != nil && known.Role != invite.Role || request.Role != "" && request.Role != invite.Role:
		return task.Errorf(task.Conflict, "this machine has joined in another role than the token's, which is %s; run `taskctl leave` first", invite.Role)
	case invite.Role != task.Worker && len(request.Pools) > 0:
		return task.Errorf(task.Invalid, "the token is a submitter's, and only a worker is in a pool; leave out --pool, or use `taskd-hub invite worker`")
	}
	if i := slices.IndexFunc(request.Pools, func(pool string) bool { return !slices.Contains(invite.Pools, pool) }); i >= 0 && invite.Pools != nil {
		return task.Errorf(task.Conflict, "the token fixes this worker's pools as %s, so it cannot join %.80q; leave out --pool, or %s", protocol.ListOrNone(invite.Pools), request.Pools[i], remedy)
	}
	if invite.Pools != nil {
		request.Pools = invite.Pools
	} else if request.Pools == nil {
		request.Pools = request.Kept
	}
	delete(s.Machines, id)
	name, err := s.chooseName(request)
	if err != nil {
		return err
	}
	pools := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(request.Pools))), func(pool string) bool { return pool == name })
	if err := s.checkPools(pools); err != nil {
		return err
	}
	invite.Uses--
	s.Machines[id] = &machine{Machine: task.Machine{Name: name, Role: invite.Role, Pools: append([]string{}, pools...)}, Invite: key}
	return nil
}

// chooseName keeps names and pools apart, so that a task for one machine reaches no other.
func (s *state) chooseName(request protocol.Join) (string, error) {
	if name := request.Name; name != "" {
		switch {
		case s.named(name) != nil:
			return "", task.Errorf(task.Conflict, "another machine is named %q; choose another --name, or free it on the hub with `taskd-hub revoke %[1]s`", name)
		case s.isPool(name):
			return "", task.Errorf(task.Conflict, "%q is a pool; choose another --name, and join the pool with --pool", name)
		}
		return name, task.CheckPoolName("a machine's name", name)
	}
	host, _, _ := strings.Cut(request.Host, ".")
	base := cmp.Or(strings.TrimLeft(strings.Join(strings.FieldsFunc(host, task.UnfitForPool), "-"), "-"), "machine")
	base = base[:min(len(base), task.MaxPoolBytes-len("-1000000"))]
	name := base
	for n := 2; s.named(name) != nil || s.isPool(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name, nil
}

func (s *state) checkPools(pools []string) error {
	if len(pools) > task.MaxPools {
		return task.Errorf(task.TooLarge, "a worker can be in at most %d pools, got %d", task.MaxPools, len(pools))
	}
	for _, pool := range pools {
		if s.named(pool) != nil {
			return task.Errorf(task.Conflict, "%q is another machine's name; choose another --pool", pool)
		}
		if err := task.CheckPoolName("a pool's name", pool); err != nil {
			return err
		}
	}
	return nil
}
