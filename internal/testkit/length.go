package testkit

import (
	"os"
	"testing"
)

// IsLong reports whether the long runs are asked for, as .ci/run does.
func IsLong() bool { return os.Getenv("TASKD_TEST_LONG") != "" }

// Count is the first, or in a long run the second.
func Count[N int | uint64](usual, long N) N {
	if IsLong() {
		return long
	}
	return usual
}

// Long skips a test unless the long runs are asked for.
func Long(t testing.TB) {
	if !IsLong() {
		t.Skip("a long run; set TASKD_TEST_LONG=1")
	}
}

// Slow is Long for a test that runs under the race detector too.
func Slow(t testing.TB) {
	if !HasRaceDetector() {
		Long(t)
	}
}
