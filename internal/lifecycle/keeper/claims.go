package keeper

import "slices"

// A claim's number holds, from the top: its connection, which the keeper counts; a
// count of the daemon's; and a bit for a claim ahead.
const (
	connectionShift = 40
	aheadBit        = 1
)

func connectionOf(claim int64) int64 { return claim >> connectionShift }

// NewClaim numbers a claim. Claims must be sent in the order of their numbers.
func (c *Client) NewClaim(ahead bool) int64 {
	claim := c.Awaited[len(c.Awaited)-1] + 2*c.claims.Add(1)
	if ahead {
		claim |= aheadBit
	}
	return claim
}

// Awaited holds, for each connection whose claims no daemon has settled since, a
// number above those of the claims that have arrived on it.
type Awaited []int64

func (a Awaited) withConnection() Awaited {
	var last int64
	if len(a) > 0 {
		last = connectionOf(a[len(a)-1])
	}
	return append(a, (last+1)<<connectionShift)
}

// NeverArrived reports whether an attempt that the keeper does not hold is proved
// not to have started. If not, it has run and been forgotten.
func (a Awaited) NeverArrived(key Key) bool {
	return key.Claim == 0 || slices.ContainsFunc(a, func(first int64) bool {
		return connectionOf(first) == connectionOf(key.Claim) && key.Claim >= first
	})
}
