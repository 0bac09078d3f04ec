package cause

import (
	"strings"
	"testing"
)

// The trees name a feature by its place in a row, so a change of the features needs a new fit.
func TestTheWeightsWereFittedToTheseFeatures(t *testing.T) {
	command, _, _ := strings.Cut(weights, "\n\n")
	if command+"\n"+Fitted().String() != weights {
		t.Errorf("the features have changed; fit the weights again:\n%s", command)
	}
}

// The matcher packs states and symbols into few bits, which a longer table of cues must not overflow.
func TestTheCuesFitTheMatcher(t *testing.T) {
	m := sharedMatcher()
	if len(m.cues) >= hasCues {
		t.Errorf("the matcher has %d states", len(m.cues))
	}
	for b := range byte(0x80) {
		if m.symbol[b] >= 1<<symbolBits-4 {
			t.Errorf("%q has a symbol that is kept for signs beyond ASCII", b)
		}
	}
}
