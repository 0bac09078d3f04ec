package reading

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"taskd/internal/format"
	"taskd/internal/task"
)

// gather searches outputs for "hit" as those of tasks 1, 2 and so on.
func gather(t *testing.T, maxChars, maxLines, around int, outputs ...string) *batchMatches {
	m := newBatchMatches(maxChars, maxLines, around)
	options := format.SearchOptions{Pattern: regexp.MustCompile("hit"), Context: around, MaxChars: maxChars, MaxLines: maxLines}
	for i, output := range outputs {
		found, err := format.Search(sourceOf([]byte(output), ""), options)
		if err != nil {
			t.Fatal(err)
		}
		m.add(int64(i+1), task.Params{{Name: "n", Value: task.Text(rune('a' + i%26))}}, found)
	}
	return m
}

func TestEachRowNamesItsTask(t *testing.T) {
	found, batch := gather(t, 1000, 0, 1, "x\nhit\ny\nz\nw\nhit\n", "none\n", "hit").result()
	want := "1 n=a: 1-x\n1 n=a: 2:hit\n1 n=a: 3-y\n1 n=a: 5-w\n1 n=a: 6:hit\n3 n=c: 1:hit\n"
	if found != (format.SearchResult{Content: want, Matches: 3}) || fmt.Sprint(*batch) != "{3 2 [{1 n=a 2} {3 n=c 1}]}" {
		t.Errorf("got %+v of %+v", found, batch)
	}
}

func TestANoisyTaskHidesNoOther(t *testing.T) {
	found, _ := gather(t, 1000, 4, 0, strings.Repeat("hit\n", 500), "hit\n", "hit\n").result()
	want := "1 n=a: 1:hit\n1 n=a: 2:hit\n2 n=b: 1:hit\n3 n=c: 1:hit\n[Truncated. 498 of 502 matches in 3 of the tasks left out; search one by its id]\n"
	if found.Content != want {
		t.Errorf("got\n%s", found.Content)
	}
}

func TestABatchOfAnySizeKeepsToTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		outputs, matches := make([]string, random.IntN(60)), 0
		for i := range outputs {
			n := random.IntN(3) * random.IntN(20)
			outputs[i], matches = strings.Repeat("other\nhit "+strings.Repeat("é", random.IntN(40))+"\n", n), matches+n
		}
		limit := 1 + random.IntN(1<<random.IntN(14))
		m := gather(t, limit, 0, random.IntN(3), outputs...)
		held := m.chars
		found, batch := m.result()
		shown := int64(strings.Count(found.Content, ":hit"))
		switch {
		case held > limit || utf8.RuneCountInString(found.Content) > limit:
			t.Fatalf("over %d characters: held %d, and gave\n%s", limit, held, found.Content)
		case found.Matches != int64(matches) || shown != found.Matches-found.Omitted:
			t.Fatalf("%d matches, of which %d are shown: %+v", matches, shown, found)
		case limit < 400:
		case matches > 0 && shown == 0, strings.Contains(found.Content, "left out") != (found.Omitted > 0),
			strings.Contains(found.Content, "not shown") != (int64(len(batch.Tasks)) < batch.Matching):
			t.Fatalf("in %d characters: %+v of %+v", limit, found, batch)
		}
	}
}
