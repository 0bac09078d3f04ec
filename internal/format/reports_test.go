package format

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A sampleReport is a section of testdata/reports.txt.
type sampleReport struct {
	name, text string
	cause      []string
}

func reports(t *testing.T) (all []sampleReport) {
	random, repeated := seeded(), regexp.MustCompile(`^(\d+)\*(.*)`)
	for _, section := range strings.Split(readFile(t, "testdata/reports.txt"), "\n-- ")[1:] {
		name, body, _ := strings.Cut(section, " --\n")
		r := sampleReport{name: name}
		for _, line := range splitLines(body) {
			if fields := repeated.FindStringSubmatch(line); fields != nil {
				count, _ := strconv.Atoi(fields[1])
				for range count {
					r.text += strings.NewReplacer("{}", newWord(random), `\n`, "\n").Replace(fields[2]) + "\n"
				}
				continue
			}
			if strings.HasPrefix(line, "!") {
				r.cause = append(r.cause, line[1:])
			}
			r.text += line[min(1, len(line)):] + "\n"
		}
		all = append(all, r)
	}
	return all
}

func newWord(random *rand.Rand) string {
	syllable := func() string { return pick(random, "ba", "ko", "ri", "mu", "sel", "tan", "vo", "dil", "pe", "zu") }
	return syllable() + syllable() + syllable()
}

func TestAutoKeepsTheCauseAmongNoise(t *testing.T) {
	all, settings := reports(t), settings(t)
	equal(t, len(all) > 30, true)
	for _, r := range all {
		for _, setting := range []string{"as it is", "CRLF", "Actions"} {
			t.Run(r.name+"/"+setting, func(t *testing.T) {
				c := trial{text: settings[setting](r.text), chars: 2000, failed: true}
				c.check(t, "auto")
				equal(t, len(r.cause) > 0, true)
				contains(t, render(t, c.source(), c.options("auto")).Content, r.cause...)
			})
		}
	}
}

func TestBriefKeepsTheCauseAmongNoise(t *testing.T) {
	for _, r := range reports(t) {
		for _, setting := range []string{"as it is", "Actions"} {
			t.Run(r.name+"/"+setting, func(t *testing.T) {
				view := briefCase{text: settings(t)[setting](r.text), failed: true}.view(t).Content
				if setting == "Actions" {
					contains(t, view, r.cause...)
				} else if missed := slices.DeleteFunc(slices.Clone(r.cause), func(line string) bool { return strings.Contains(view, line) }); len(missed) > 1 || len(missed) == len(r.cause) {
					t.Errorf("%q are missing from\n%s", missed, view) // one may be the test's entry in a list, which is left out
				}
				atMost(t, view, unknownAim)
			})
		}
	}
}
