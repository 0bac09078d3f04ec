package keeper

import "slices"

// A claim's number is that of its connection, which the keeper counts, above a
// count of the daemon's.
const connectionShift = 40

// Awaited holds, for each connection whose claims no daemon has settled since, the
// first claim that has not arrived on it.
type Awaited []int64

func (a Awaited) withConnection() Awaited {
	var last int64
	if len(a) > 0 {
		last = a[len(a)-1] >> connectionShift
	}
	return append(a, (last+1)<<connectionShift)
}

// NeverArrived reports whether an attempt that the keeper does not hold is proved
// not to have started. If not, it has run and been forgotten.
func (a Awaited) NeverArrived(key Key) bool {
	return key.Claim == 0 || slices.ContainsFunc(a, func(first int64) bool {
		return first>>connectionShift == key.Claim>>connectionShift && key.Claim >= first
	})
}
