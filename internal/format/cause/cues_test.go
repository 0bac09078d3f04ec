package cause

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"taskd/internal/format/text"
)

func readLines(t *testing.T, path string) []string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(text.Plain(string(data)), "\n"), "\n")
}

func judged(line string) (*entry, []hit) {
	e, j := &entry{}, judge{matcher: sharedMatcher()}
	p, message := splitPrefix([]byte(line))
	j.judge(e, p, message)
	return e, j.hits
}

func TestLinesAreTakenForWhatTheyAre(t *testing.T) {
	roles := map[string]role{
		"an error": roleCause, "trouble": roleMention, "a count of failures": roleSummary, "a detail": roleDetail, "a frame": roleFrame,
		"a warning": roleWarning, "an echo": roleEcho, "advice": roleAdvice, "routine": roleRoutine, "a step's failure": roleExit,
	}
	marks := map[string]traits{
		"a failed test": namesTest, "a list of failures": opensFailures, "a library": inLibrary, "a hang": hangs, "a new round": opensRound,
		"a program's log": logged, "console output": opensAside, "totals": totals, "a figure": measures, "an aside of pytest": remarks,
	}
	var kind string
	for _, line := range readLines(t, "testdata/lines.txt")[2:] {
		if strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --") {
			kind = line[3 : len(line)-3]
			continue
		}
		e, _ := judged(line)
		if want, isRole := roles[kind]; isRole && e.role != want || !isRole && !e.has(marks[kind]) {
			t.Errorf("%q is not taken for %s, and has the role %d", line, kind, e.role)
		}
	}
}

// A phrase that no line has cannot be known to be right.
func TestEveryPhraseHasALine(t *testing.T) {
	matched, reportMark := map[uint16]bool{}, regexp.MustCompile(`^(!|\d+\*)`)
	for _, pattern := range []string{"testdata/*.txt", "../testdata/*.txt", "../testdata/*/*.log"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			for _, line := range readLines(t, path) {
				_, hits := judged(reportMark.ReplaceAllString(line, ""))
				for _, h := range hits {
					matched[h.id] = true
				}
			}
		}
	}
	var id uint16
	for _, group := range cueGroups() {
		for phrase := range strings.SplitSeq(group.phrases, "¦") {
			id++
			if !matched[id] {
				t.Errorf("no line has %q; add one to testdata/lines.txt, or remove the phrase", phrase)
			}
		}
	}
}
