package ledger

import (
	"errors"
	"os"
	"testing"

	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
)

func TestAFileThatHasGrownShowsAnUnknownRun(t *testing.T) {
	l := &Ledger{options: Options{Home: home.Home{Dir: t.TempDir()}}}
	if err := errors.Join(os.Mkdir(l.options.Home.Outputs(), 0o700), os.WriteFile(l.options.Home.Output(1), []byte("12345"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		attempts int
		known    output.Layout
		want     bool
	}{
		"before any attempt":      {0, output.Layout{}, true},
		"as the last one left it": {1, output.Layout{Stored: 5}, false},
		"cut short":               {1, output.Layout{Stored: 6}, false},
		"grown":                   {1, output.Layout{Stored: 4}, true},
		"grown after a gap":       {1, output.Layout{Stored: 4, Gaps: []output.Gap{{}}}, true},
		"still being written to":  {1, output.Layout{Stored: 4, OpenAt: "keeper"}, false},
	} {
		if got := l.hasUnknownRun(1, c.attempts, &c.known); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
