package reading

import "testing"

func TestOnlyANumberIsAMetric(t *testing.T) {
	for text, want := range map[string]float64{"0.25": 0.25, "1e-3,": 0.001, "-7.": -7, "(93.5%)": 93.5, `"2"}`: 2, ".5]": 0.5, "010": 10} {
		if got, ok := parseMetric(text); !ok || got != want {
			t.Errorf("%q: got %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "nan", "-Inf", "1e999", "900ms", "1,234", "1.2.3", "loss=1"} {
		if got, ok := parseMetric(text); ok {
			t.Errorf("%q is taken for %v", text, got)
		}
	}
}
