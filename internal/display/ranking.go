package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"taskd/internal/format"
	"taskd/internal/format/text"
	"taskd/internal/task"
)

// shortestRankRow is what the row "1  task 1" takes.
const shortestRankRow = 10

// RankingEnds is how many of the lowest, and of the highest, a text of limit characters can need.
func RankingEnds(limit int) int { return limit/shortestRankRow + 1 }

// RankedSummary is Summary followed by the ranking, which may take half of the room from it.
func RankedSummary(s task.Summary, r task.Ranking, limit int) string {
	ranking := ranked(r, limit-min(text.Chars(Summary(s, limit)), limit/2))
	return Summary(s, limit-text.Chars(ranking)) + ranking
}

// ranked keeps both ends of a ranking that is too long, since either may be the best.
func ranked(r task.Ranking, limit int) string {
	notes := unranked(r.Unranked)
	if r.Ranked == 0 && notes == "" {
		notes = "no task has started, so none is ranked\n"
	}
	var width int
	for _, metric := range r.Metrics {
		width = max(width, len(number(metric.Value)))
	}
	leftOut := func(n int64) string {
		return fmt.Sprintf("[… %s between; --json lists all]\n", Count(n, "task"))
	}
	var low, high []string
	room := limit - text.Chars("\n"+notes)
	for shown := 0; shown < len(r.Metrics); shown++ {
		end, at := &low, shown/2
		if shown%2 == 1 {
			end, at = &high, len(r.Metrics)-1-shown/2
		}
		row, reserved := rankRow(r.Metrics[at], width), 0
		if rest := r.Ranked - int64(shown) - 1; rest > 0 {
			reserved = text.Chars(leftOut(rest))
		}
		if room -= text.Chars(row); room < reserved {
			break
		}
		*end = append(*end, row)
	}
	if rest := r.Ranked - int64(len(low)+len(high)); rest > 0 {
		low = append(low, leftOut(rest))
	}
	for i := range high {
		low = append(low, high[len(high)-1-i])
	}
	return cutChars("\n"+strings.Join(low, "")+notes, limit)
}

func rankRow(metric task.Metric, width int) string {
	row := fmt.Sprintf("%-*s  task %d", width, number(metric.Value), metric.ID)
	for _, param := range metric.Params {
		row += " " + param.Name + "=" + shortValue(task.Quote(string(param.Value)))
	}
	if metric.State != task.Succeeded {
		row += " (" + string(metric.State) + ")"
	}
	return format.Printable(row) + "\n"
}

func number(value float64) string {
	if size := math.Abs(value); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

func unranked(u task.Unranked) (notes string) {
	note := func(ids []int64, what string) {
		if len(ids) == 0 {
			return
		}
		var words []string
		for _, id := range ids[:min(len(ids), mostValues)] {
			words = append(words, strconv.FormatInt(id, 10))
		}
		if len(ids) > len(words) {
			words = append(words, text.Ellipsis)
		}
		notes += fmt.Sprintf("%d %s: %s\n", len(ids), what, strings.Join(words, " "))
	}
	note(u.NoMatch, "without a match")
	note(u.NoNumber, fmt.Sprintf("whose match is no number, such as %q", shortValue(u.Sample)))
	note(u.Missing, "whose output is missing or out of reach")
	return notes
}
