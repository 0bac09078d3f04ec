package homes_test

import (
	"testing"

	"taskd/internal/testkit"
)

// Format 2 let a retry name a value of its sweep with --env.
func TestATaskWithASweptValueInItsEnvCanBeRetried(t *testing.T) {
	testkit.Long(t)
	h := testkit.NewHome(t)
	h.Bin = testkit.Release(t, testkit.Format2)
	h.Ctl("submit", "--each", "n=1,2", "-c", `echo "$n"`)
	h.Ctl("wait", "--all")
	h.Ctl("wait", h.Ctl("retry", "2", "--env", "n=9"))
	h.Ctl("shutdown")
	h.Bin = testkit.Bin
	h.Ctl("wait", h.Ctl("retry", "last"))
	if got := h.Ctl("output", "last"); got != "2" {
		t.Errorf("the retry has the value %q", got)
	}
}
