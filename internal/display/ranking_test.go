package display

import (
	"strings"
	"testing"
	"unicode/utf8"

	"taskd/internal/task"
)

func TestALongRankingKeepsBothEnds(t *testing.T) {
	summary := task.Summary{Total: 90, Counts: map[task.State]int64{task.Succeeded: 90}}
	ranking := task.Ranking{Ranked: 90}
	for id := range ranking.Ranked {
		ranking.Metrics = append(ranking.Metrics, task.Metric{ID: 90 - id, Value: float64(id), State: task.Succeeded})
	}
	want := "90 tasks: 90 succeeded\n\n0   task 90\n1   task 89\n[… 86 tasks between; --json lists all]\n88  task 2\n89  task 1\n"
	if got := RankedSummary(summary, ranking, 115); got != want {
		t.Errorf("got\n%s", got)
	}
	for limit := 1; limit < 1300; limit++ {
		got := RankedSummary(summary, ranking, limit)
		if utf8.RuneCountInString(got) > limit || limit > 10 && strings.Count(got, "  task ") < 90 && !strings.Contains(got, "[…") {
			t.Fatalf("in %d characters:\n%s", limit, got)
		}
	}
}
