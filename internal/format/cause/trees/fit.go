package trees

import (
	"math"
	"math/rand/v2"
)

// An Example is a row with its label.
type Example struct {
	Row    Row
	Yes    bool
	Weight float32
	Score  float32 // the log-odds so far, to which Fit adds its own
}

// Settings steer a fit.
type Settings struct {
	Trees int
	Rate  float64 // the share of its best step that a tree takes
	// Damping is added to the curvature of each leaf, so that few examples make a small step.
	Damping float64
	// Directions has, for each feature in use, whether it may only raise (1) or only lower (-1) the score.
	Directions []int8
}

// sums are the slope and the curvature of the logistic loss.
type sums struct{ slope, curve float64 }

func (s sums) minus(o sums) sums { return sums{s.slope - o.slope, s.curve - o.curve} }

type sample struct {
	row *Row
	sums
}

// Fit boosts trees by Newton steps on the logistic loss. The same examples give the same forest.
func Fit(examples []Example, settings Settings) Forest {
	random := rand.New(rand.NewPCG(1, 2))
	forest := make(Forest, settings.Trees)
	samples := make([]sample, 0, len(examples))
	for i := range forest {
		g := grower{Settings: settings, tree: &forest[i]}
		for feature := range settings.Directions {
			if random.IntN(featureShare) == 0 {
				g.features = append(g.features, uint8(feature))
			}
		}
		samples = draw(examples, random, samples[:0])
		g.grow(0, samples, -longestStep, longestStep)
		for j := range examples {
			examples[j].Score += forest[i : i+1].Score(&examples[j].Row)
		}
	}
	return forest
}

const (
	featureShare = 2 // a tree sees one feature in so many
	longestStep  = 4
	// Examples with a smaller slope than this are drawn in proportion to it.
	sureSlope = .02
)

func draw(examples []Example, random *rand.Rand, samples []sample) []sample {
	for i := range examples {
		e := &examples[i]
		p := float64(Probability(e.Score))
		slope := -p
		if e.Yes {
			slope++
		}
		weight := float64(e.Weight)
		if chance := min(math.Abs(slope)*weight/sureSlope+.02, 1); random.Float64() < chance {
			samples = append(samples, sample{&e.Row, sums{slope * weight / chance, p * (1 - p) * weight / chance}})
		}
	}
	return samples
}

type grower struct {
	Settings
	tree     *tree
	features []uint8
}

// grow fits node n and those below it, with steps between low and high.
func (g *grower) grow(n int, samples []sample, low, high float64) {
	var all sums
	for _, s := range samples {
		all = sums{all.slope + s.slope, all.curve + s.curve}
	}
	step := func(s sums) float64 { return min(max(s.slope/(s.curve+g.Damping), low), high) }
	g.tree.close(n, int16(math.Round(step(all)*g.Rate*unit)))
	if n >= splits {
		return
	}
	feature, limit, below := g.bestSplit(samples, all, step)
	if limit == Levels {
		return
	}
	g.tree.feature[n], g.tree.limit[n] = feature, limit
	first := 0
	for i, s := range samples {
		if s.row[feature] <= limit {
			samples[first], samples[i] = s, samples[first]
			first++
		}
	}
	bounds := [2][2]float64{{low, high}, {low, high}}
	switch middle := (step(below) + step(all.minus(below))) / 2; g.Directions[feature] {
	case 1:
		bounds[0][1], bounds[1][0] = middle, middle
	case -1:
		bounds[0][0], bounds[1][1] = middle, middle
	}
	g.grow(2*n+1, samples[:first], bounds[0][0], bounds[0][1])
	g.grow(2*n+2, samples[first:], bounds[1][0], bounds[1][1])
}

// bestSplit returns the limit Levels if no split pays for itself.
func (g *grower) bestSplit(samples []sample, all sums, step func(sums) float64) (feature, limit uint8, below sums) {
	levels := make([][Levels]sums, len(g.features))
	for _, s := range samples {
		for i, f := range g.features {
			level := &levels[i][s.row[f]%Levels]
			level.slope += s.slope
			level.curve += s.curve
		}
	}
	gain := func(s sums) float64 { return step(s) * (2*s.slope - step(s)*(s.curve+g.Damping)) }
	best, limit := gain(all)+g.Damping/10, uint8(Levels)
	for i, f := range g.features {
		var left sums
		for level, s := range levels[i][:Levels-1] {
			left = sums{left.slope + s.slope, left.curve + s.curve}
			right := all.minus(left)
			if min(left.curve, right.curve) < g.Damping/10 || (step(right)-step(left))*float64(g.Directions[f]) < 0 {
				continue
			}
			if total := gain(left) + gain(right); total > best {
				best, feature, limit, below = total, f, uint8(level), left
			}
		}
	}
	return feature, limit, below
}
