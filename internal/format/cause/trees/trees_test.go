package trees

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// chance is what the examples are drawn by: it needs two features together, and not the third.
func chance(row *Row) float64 {
	if row[0] > 3 && row[1] == 1 {
		return .8
	}
	return .1
}

func fitted(direction int8) Forest {
	random := rand.New(rand.NewPCG(3, 4))
	examples := make([]Example, 8000)
	for i := range examples {
		row := Row{uint8(random.IntN(8)), uint8(random.IntN(2)), uint8(random.IntN(4))}
		examples[i] = Example{Row: row, Yes: random.Float64() < chance(&row), Weight: 1}
	}
	return Fit(examples, Settings{Trees: 80, Rate: .2, Damping: 20, Directions: []int8{direction, 0, 0}})
}

func TestAFitFindsTheProbabilities(t *testing.T) {
	forest := fitted(1)
	for _, row := range []Row{{0, 0}, {0, 1}, {6, 0}, {6, 1}} {
		if got := float64(Probability(forest.Score(&row))); math.Abs(got-chance(&row)) > .05 {
			t.Errorf("%v has the probability %.2f, want %.2f", row[:2], got, chance(&row))
		}
	}
	shares := make([]float32, len(Row{}))
	forest.Explain(&Row{6, 1}, shares)
	if min(shares[0], shares[1]) < .5 || math.Abs(float64(shares[2])) > .3 {
		t.Errorf("the features' shares are %v", shares[:3])
	}
}

func TestAFeatureKeepsToItsDirection(t *testing.T) {
	if forest := fitted(-1); forest.Score(&Row{6, 1}) > forest.Score(&Row{0, 1}) {
		t.Error("a feature that may only lower the score raises it")
	}
}

func TestAForestIsReadAsItWasWritten(t *testing.T) {
	forest := fitted(0)
	read, err := Parse(forest.String())
	if err != nil || read.String() != forest.String() || read.Score(&Row{6, 1}) != forest.Score(&Row{6, 1}) {
		t.Errorf("the forest changed: %v", err)
	}
	if !reflect.DeepEqual(forest, fitted(0)) {
		t.Error("the same examples gave another forest")
	}
	if _, err := Parse("1:0>2 5\n"); err == nil {
		t.Error("half a tree was accepted")
	}
}
