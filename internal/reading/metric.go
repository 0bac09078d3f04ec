package reading

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Rank orders the selected tasks by the last match of a pattern in their output.
// It keeps the lowest and the highest ends of them, or all if ends is 0.
func (rd *Reader) Rank(ctx context.Context, selection task.Selection, pattern *regexp.Regexp, ends int) (task.Ranking, error) {
	ranking := task.Ranking{Metrics: []task.Metric{}}
	rd = rd.forManyTasks()
	err := rd.Store.EachStarted(selection, func(r *storage.Record) error {
		last, err := rd.lastMatch(ctx, r, pattern)
		if err != nil || !hasStarted(r) {
			return err
		}
		addToRanking(&ranking, r, last)
		if ends > 0 && len(ranking.Metrics) > 4*ends {
			ranking.Metrics = sortedEnds(ranking.Metrics, ends)
		}
		return ctx.Err()
	})
	ranking.Metrics = sortedEnds(ranking.Metrics, ends)
	return ranking, err
}

func addToRanking(ranking *task.Ranking, r *storage.Record, last format.Captured) {
	value, isNumber := parseMetric(last.Text)
	switch others := &ranking.Unranked; {
	case last.Unsearched > 0:
		others.Missing = append(others.Missing, r.ID)
	case !last.Found:
		others.NoMatch = append(others.NoMatch, r.ID)
	case !isNumber:
		if others.NoNumber == nil {
			others.Sample = last.Text
		}
		others.NoNumber = append(others.NoNumber, r.ID)
	default:
		ranking.Metrics = append(ranking.Metrics, task.Metric{ID: r.ID, Params: r.Params, Value: value, State: r.State})
		ranking.Ranked++
	}
}

func sortedEnds(metrics []task.Metric, ends int) []task.Metric {
	slices.SortFunc(metrics, func(a, b task.Metric) int { return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.ID, b.ID)) })
	if ends > 0 && len(metrics) > 2*ends {
		return slices.Delete(metrics, ends, len(metrics)-ends)
	}
	return metrics
}

// parseMetric drops the punctuation that \S+ takes along, but no unit: 900ms is not more than 2s.
func parseMetric(text string) (float64, bool) {
	text = strings.TrimRight(strings.TrimLeft(text, " \t\"'(["), " \t\"')]},;:.%|")
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// lastMatch brings r up to date.
func (rd *Reader) lastMatch(ctx context.Context, r *storage.Record, pattern *regexp.Regexp) (format.Captured, error) {
	if r.Elsewhere() {
		return rd.lastMatchRemote(ctx, r, pattern)
	}
	in, err := rd.open(ctx, *r, false)
	if err != nil {
		return format.Captured{}, err
	}
	defer in.file.Close()
	*r = in.record
	return format.LastMatch(in.source, r.Encoding, pattern)
}

// lastMatchRemote looks in the owner's copy of the end first, which needs no worker.
func (rd *Reader) lastMatchRemote(ctx context.Context, r *storage.Record, pattern *regexp.Regexp) (format.Captured, error) {
	if r.State.Final() && r.Encoding == "" {
		copied, err := rd.Store.Copy(r.ID)
		if err != nil {
			return format.Captured{}, err
		}
		_, wholeLines, _ := bytes.Cut(copied.Tail, []byte{'\n'})
		last, err := format.LastMatch(sourceOf(wholeLines, ""), "", pattern)
		if err != nil || last.Found && (&missing{copy: copied}).holdsEnd(r, copied.Start) {
			return last, err
		}
	}
	a, err := rd.ask(ctx, r, Question{Last: true, Pattern: pattern.String()})
	if asMissing(err) != nil {
		return format.Captured{Unsearched: max(r.Output.V.Bytes, 1)}, nil
	}
	return format.Captured{Found: a.Matched, Text: string(a.Data), Unsearched: a.Found.Unsearched}, err
}

// answerLast is a worker's side of lastMatchRemote.
func answerLast(in *snapshot, pattern *regexp.Regexp, a *Answer) error {
	last, err := format.LastMatch(in.source, in.record.Encoding, pattern)
	a.Matched, a.Data, a.Found.Unsearched = last.Found, []byte(last.Text), last.Unsearched
	return err
}
