package main

import (
	"slices"
	"testing"
)

func TestTargetsJudgeMedians(t *testing.T) {
	slow, fast := samples{3, 300, 2}, samples{1, 0.01, 2}
	for _, c := range []struct {
		target target
		got    result
		figure string
		holds  bool
	}{
		{ratioAtMost(3), result{slow, fast}, "3×", true},
		{ratioAtMost(2.9), result{slow, fast}, "3×", false},
		{fasterBy(2), result{fast, slow}, "3× faster", true},
		{fasterBy(1), result{fast, fast}, "1× faster", false},
		{atMost(3, counted), result{ours: slow}, "3", true},
		{atMost(0, counted), result{ours: fast}, "1", false},
		{atLeast(3, counted), result{ours: slow}, "3", true},
		{atLeast(3, counted), result{ours: fast}, "1", false},
		{extraAtMost(2, counted), result{slow, fast}, "2 more", true},
		{extraAtMost(1, counted), result{slow, fast}, "2 more", false},
	} {
		if figure, holds := c.target.judge(c.got, counted); figure != c.figure || holds != c.holds {
			t.Errorf("%s of %v: got %s, %v; want %s, %v", c.target.text, c.got, figure, holds, c.figure, c.holds)
		}
	}
}

func TestRatiosAreTakenInPairs(t *testing.T) {
	// The machine slows down from round to round, and one round is disturbed on one side.
	got := result{samples{2, 4, 6, 8, 10, 12, 700}, samples{1, 2, 3, 4, 5, 600, 350}}
	if figure, holds := ratioAtMost(2).judge(got, counted); figure != "2× (0.02 to 2)" || !holds {
		t.Errorf("got %s, %v", figure, holds)
	}
	got = result{samples{2, 20, 21}, samples{1, 100, 10.5}}
	if figure, _ := ratioAtMost(2).judge(got, counted); figure != "2×" {
		t.Errorf("got %s, where the medians give 1.9×", figure)
	}
}

// The ranks are those of the tables for the sign test.
func TestInterval(t *testing.T) {
	for n, want := range map[int][2]float64{1: {}, 5: {}, 6: {1, 6}, 9: {2, 8}, 12: {3, 10}, 100: {40, 61}, 2000: {956, 1045}} {
		ranks := make(samples, n)
		for i := range ranks {
			ranks[i] = float64(n - i)
		}
		if low, high, known := ranks.interval(); [2]float64{low, high} != want || known != (n >= 6) {
			t.Errorf("of %d samples: got %v to %v, want %v", n, low, high, want)
		}
	}
}

func TestRowsShareTheirTrials(t *testing.T) {
	b := &bench{endOfRound: func() {}, chosen: []*row{runAPI, runCLI}, results: map[*row]result{}}
	var runs [4]float64
	var trials [4]trial
	for i := range trials {
		trials[i] = func() (float64, error) { runs[i]++; return float64(i), nil }
	}
	err := b.compareAll(3, match{runAPI, &trials[0], &trials[1]}, match{runCLI, &trials[2], &trials[1]}, match{runPueue, &trials[2], &trials[3]})
	if got := b.results[runCLI]; err != nil || runs != [4]float64{4, 4, 4, 0} || !slices.Equal(got.ours, samples{2, 2, 2}) || !slices.Equal(got.theirs, samples{1, 1, 1}) {
		t.Errorf("got %v and %v after %v runs", got, err, runs)
	}
}

func TestAnUnmeasuredRowIsAMiss(t *testing.T) {
	if misses([]*row{runAPI}, nil) == nil {
		t.Error("a row without samples holds")
	}
}

func TestSummary(t *testing.T) {
	if err := expect("the summary", inSeconds.summary(samples{0.005, 0.001, 0.003, 0.002, 0.004}), "3 ms (2–4, n=5)"); err != nil {
		t.Error(err)
	}
}

func TestChoose(t *testing.T) {
	got, err := choose(allRows(), []string{"output", "run/cli"})
	if want := []*row{runCLI, outputTail, outputLines}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := choose(allRows(), []string{"out"}); err == nil {
		t.Error("half a word chose a row")
	}
}

func TestSoakFailsOnlyWhatGrows(t *testing.T) {
	for _, c := range []struct {
		name  string
		at    func(sample float64) float64
		after float64
		holds bool
	}{
		{"flat", func(float64) float64 { return 100 }, 10, true},
		{"warming up", func(n float64) float64 { return min(10*n, 100) }, 10, true},
		{"leaking", func(n float64) float64 { return 100 + n }, 10, false},
		{"filling what is kept", func(n float64) float64 { return n / 3 }, 10, true},
		{"left over at rest", func(float64) float64 { return 100 }, 100, false},
	} {
		during := make(samples, soakSamples)
		for i := range during {
			during[i] = c.at(float64(i))
		}
		err := misses(soakRows([]vital{{name: c.name, unit: counted, returns: true, kept: 50}}, []samples{{10}}, []samples{during}, []samples{{c.after}}))
		if (err == nil) != c.holds {
			t.Errorf("%s: got %v, want it to hold: %v", c.name, err, c.holds)
		}
	}
}
