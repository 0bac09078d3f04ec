package main

import (
	"strings"
	"testing"
)

func TestTwoBuildsTakeTurnsAndASlowerTimeIsNamed(t *testing.T) {
	slow, quick := &row{name: "slow", unit: inSeconds}, &row{name: "quick", unit: inBytesASecond}
	ours := &bench{work: t.TempDir(), programs: "a", chosen: []*row{slow, quick}, results: map[*row]result{}}
	other, err := ours.otherBuild(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var order string
	err = ours.measureBeside(other, family{"both", ours.chosen, func(l *lab) error {
		name, sample := "b", 1.0
		if l.programs == "a" {
			name, sample = "a", 1.06
		}
		own := trial(func() (float64, error) {
			order += name
			return sample, nil
		})
		return l.compareAll(2, match{slow, &own, &own}, match{quick, &own, &own})
	}})
	if err != nil || order != "ababab" {
		t.Errorf("the turns were %s: %v", order, err)
	}
	if _, err := besideTable(ours.chosen, ours.results, other.results); err == nil || !strings.HasSuffix(err.Error(), ": slow") {
		t.Errorf("got %v", err)
	}
}
