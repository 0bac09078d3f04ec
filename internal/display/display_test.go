package display

import (
	"testing"
	"time"
)

func TestSpanAndAge(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Hour:                  "0ms 0s",
		time.Second - 1:             "999ms 0s",
		time.Minute - 1:             "59s 59s",
		time.Minute + 5*time.Second: "1m05s 1m",
		day - 1:                     "23h59m 23h",
		400*day + 3*time.Hour:       "400d03h 400d",
	} {
		if got := Span(d) + " " + Age(d); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}
