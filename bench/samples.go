package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// samples are measurements of one thing, in seconds, bytes or events.
type samples []float64

func (s samples) quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	position := q * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (sorted[above]-sorted[below])*(position-float64(below))
}

func (s samples) median() float64 { return s.quantile(0.5) }

// interval holds the true median with a confidence of at least 95%, however the samples
// are distributed: each falls below the median as a coin falls heads. It takes six.
func (s samples) interval() (low, high float64, known bool) {
	n := len(s)
	outside := 0
	for tail, logTerm := 0.0, -float64(n)*math.Ln2; ; outside++ {
		tail += math.Exp(logTerm)
		if tail > 0.025 {
			break
		}
		logTerm += math.Log(float64(n-outside) / float64(outside+1))
	}
	if outside == 0 {
		return 0, 0, false
	}
	sorted := slices.Sorted(slices.Values(s))
	return sorted[outside-1], sorted[n-outside], true
}

// rates turns the seconds that an amount took into amounts a second.
func (s samples) rates(amount int) (rates samples) {
	for _, seconds := range s {
		rates = append(rates, float64(amount)/seconds)
	}
	return rates
}

// trial takes one sample.
type trial func() (float64, error)

func timed(work func() error) trial {
	return func() (float64, error) {
		began := time.Now()
		err := work()
		return time.Since(began).Seconds(), err
	}
}

// then adds a step that is not timed: a check of the result, or clearing up.
func (t trial) then(step func() error) trial {
	return func() (float64, error) {
		sample, err := t()
		if err == nil {
			err = step()
		}
		return sample, err
	}
}

// takeTurns runs each trial once a round, after a first round that does not count. The
// order is shuffled, so that none always inherits what another leaves to be done.
func (b *bench) takeTurns(rounds int, trials ...trial) ([]samples, error) {
	taken := make([]samples, len(trials))
	random := rand.New(rand.NewPCG(1, 1))
	for round := range rounds + 1 {
		for _, i := range random.Perm(len(trials)) {
			sample, err := trials[i]()
			if err != nil {
				return nil, err
			}
			if round > 0 {
				taken[i] = append(taken[i], sample)
			}
		}
		b.endOfRound()
	}
	return taken, nil
}

// compare fills a row, if it is wanted, from two trials that take turns.
func (b *bench) compare(r *row, rounds int, ours, theirs trial) error {
	return b.compareAll(rounds, match{r, &ours, &theirs})
}

// match is a row and its two sides.
type match struct {
	row          *row
	ours, theirs *trial
}

// compareAll fills the wanted rows from the same rounds, in which a trial that several
// of them share runs once.
func (b *bench) compareAll(rounds int, matches ...match) error {
	matches = slices.DeleteFunc(matches, func(m match) bool { return !b.wants(m.row) })
	var trials []trial
	place := map[*trial]int{}
	for _, m := range matches {
		for _, side := range []*trial{m.ours, m.theirs} {
			if _, placed := place[side]; !placed {
				place[side], trials = len(trials), append(trials, *side)
			}
		}
	}
	taken, err := b.takeTurns(b.scaled(rounds), trials...)
	if err != nil {
		return err
	}
	for _, m := range matches {
		b.results[m.row] = result{taken[place[m.ours]], taken[place[m.theirs]]}
	}
	return nil
}
