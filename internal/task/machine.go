package task

import (
	"strings"
	"time"
)

// Role is what a machine may do at its hub. The token that it joined with fixes it.
type Role string

// The roles of a machine.
const (
	Worker    Role = "worker"
	Submitter Role = "submitter"
)

// Machine is what the hub tells of one of its members.
type Machine struct {
	Name     string     `json:"name"`
	Role     Role       `json:"role"`
	Pools    []string   `json:"pools"` // besides its own name
	Version  string     `json:"version"`
	Cores    int        `json:"cores"`
	Running  int        `json:"running"` // tasks that it has claimed and not finished
	Online   bool       `json:"online"`
	LastSeen *time.Time `json:"last_seen"`
	Draining bool       `json:"draining,omitempty"`
	// ClockSkew is how far its clock is ahead of this machine's, if that is past SkewTolerance.
	ClockSkew int64  `json:"clock_skew_seconds,omitempty"`
	Fault     string `json:"fault,omitempty"` // why the hub does not let it act
}

// SkewTolerance is the least difference between two machines' clocks that is corrected.
const SkewTolerance = time.Minute

// Limits on what a machine joins with.
const (
	MaxPoolBytes = 63
	MaxPools     = 32
)

// CheckPoolName refuses a name that no pool or machine can have.
func CheckPoolName(what, name string) error {
	if name == "" || len(name) > MaxPoolBytes || name[0] == '-' || strings.ContainsFunc(name, UnfitForPool) {
		return Errorf(Invalid, "%s must be 1 to %d letters, digits and . _ - that do not start with -, got %.80q", what, MaxPoolBytes, name)
	}
	return nil
}

// UnfitForPool reports whether the name of a pool or machine cannot hold r.
func UnfitForPool(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
}

// Position is the newest message of the hub's stream that a machine has seen. A hub
// that cannot account for it has lost messages.
type Position struct {
	Epoch int64  `json:"epoch"` // grows each time the hub starts its stream afresh
	Boot  int64  `json:"boot"`  // the run of the hub in which it was seen
	Seq   uint64 `json:"seq"`
}
