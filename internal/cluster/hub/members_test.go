package hub

import (
	"strings"
	"testing"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

func TestAdmit(t *testing.T) {
	for _, c := range []struct {
		id   string
		join protocol.Join
		want string // in the error, or the name and the pools
	}{
		{"new", protocol.Join{Secret: "unknown"}, "does not know this token"},
		{"new", protocol.Join{Secret: "expired"}, "expired"},
		{"new", protocol.Join{Secret: "used"}, "has been used"},
		{"box", protocol.Join{Secret: "used"}, "box gpu"}, // its answer was lost
		{"new", protocol.Join{Secret: "submitter", Pools: []string{"gpu"}}, "only a worker is in a pool"},
		{"new", protocol.Join{Secret: "worker", Pools: []string{"a b"}}, "a pool's name must be"},
		{"new", protocol.Join{Secret: "worker", Pools: []string{"box"}}, "another machine's name"},
		{"new", protocol.Join{Secret: "worker", Name: "*"}, "a machine's name must be"},
		{"new", protocol.Join{Secret: "worker", Name: "box"}, "another machine is named"},
		{"new", protocol.Join{Secret: "worker", Name: "gpu"}, "is a pool"},
		{"box", protocol.Join{Secret: "submitter", Role: task.Worker}, "another role"},
		{"new", protocol.Join{Secret: "fixed", Name: "n"}, "n cpu"},
		{"new", protocol.Join{Secret: "fixed", Pools: []string{"cpu", "gpu"}}, `fixes this worker's pools as cpu, so it cannot join "gpu"`},
		{"new", protocol.Join{Secret: "fixed", Name: "gpu"}, "is a pool"},
		{"new", protocol.Join{Secret: "worker", Name: "cpu"}, "is a pool"},
		{"box", protocol.Join{Secret: "fixed", Name: "box", Kept: []string{"gpu"}, Role: task.Worker}, "box cpu"},
		{"box", protocol.Join{Secret: "worker", Name: "box", Kept: []string{"gpu"}, Role: task.Worker}, "box gpu"},
		{"gone", protocol.Join{Secret: "worker"}, "was revoked"},
		{"new", protocol.Join{Secret: "worker", Name: "old"}, "old "},
		{"new", protocol.Join{Secret: "worker", Host: "box.example", Pools: []string{"b", "a", "b"}}, "box-2 a,b"},
	} {
		later := time.Now().Add(time.Hour)
		s := &state{
			Invites: map[string]*invite{
				inviteKey("worker"): {Role: task.Worker, Uses: 1, Expires: later}, inviteKey("submitter"): {Role: task.Submitter, Uses: 1, Expires: later},
				inviteKey("used"): {Role: task.Worker, Expires: later}, inviteKey("expired"): {Role: task.Worker, Uses: 1},
				inviteKey("fixed"): {Role: task.Worker, Uses: 1, Expires: later, Pools: []string{"cpu"}},
			},
			Fixed: []string{"cpu"},
			Machines: map[string]*machine{
				"box":  {Machine: task.Machine{Name: "box", Role: task.Worker, Pools: []string{"gpu"}}, Invite: inviteKey("used")},
				"gone": {Machine: task.Machine{Name: "old", Role: task.Worker}, Revoked: true},
			},
		}
		var got string
		if err := s.admit(c.id, c.join); err == nil {
			got = s.Machines[c.id].Name + " " + strings.Join(s.Machines[c.id].Pools, ",")
		} else if got = err.Error(); s.Invites[inviteKey("worker")].Uses+s.Invites[inviteKey("submitter")].Uses != 2 {
			t.Errorf("%+v is refused, and uses a token up", c.join)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %+v: got %q, want %q", c.id, c.join, got, c.want)
		}
	}
}
