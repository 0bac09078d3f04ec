package reading

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/format"
	"taskd/internal/format/text"
	"taskd/internal/task"
)

// labelChars is the most that a row spends on its task's id and values.
const labelChars = 200

// batchMatches keeps as many of a batch's matches as an answer holds. The tasks take turns:
// each shows its first match before any shows a second, so a noisy one hides no other.
type batchMatches struct {
	maxChars, maxLines, around int

	turns        [][]shownMatch // turns[n] has the nth match of each task
	mostTurns    int            // it falls as the room runs out
	chars, lines int

	found       format.SearchResult
	batch       task.BatchSearch
	firstHidden int64 // the first task with a match and no row
	partial     struct{ tasks, first int64 }
}

// A shownMatch is a matching row with its context.
type shownMatch struct {
	of   *task.Matches
	rows string
}

func newBatchMatches(maxChars, maxLines, around int) *batchMatches {
	return &batchMatches{maxChars: maxChars, maxLines: cmp.Or(maxLines, math.MaxInt), around: around, mostTurns: math.MaxInt}
}

func (m *batchMatches) full() bool { return m.mostTurns == 0 }

// add takes the tasks in the order of their ids.
func (m *batchMatches) add(id int64, params task.Params, found format.SearchResult) {
	m.batch.Searched++
	if found.Unsearched > 0 {
		m.found.Unsearched += found.Unsearched
		m.partial.tasks, m.partial.first = m.partial.tasks+1, cmp.Or(m.partial.first, id)
	}
	if found.Matches == 0 {
		return
	}
	m.batch.Matching++
	m.found.Matches += found.Matches
	m.found.Truncated = m.found.Truncated || found.Truncated
	label := shorten(format.Printable(strings.TrimSpace(fmt.Sprint(id, " ", params))), min(labelChars, max(m.maxChars/4, 20)))
	matches := splitMatches(found.Content, label+": ", m.around)
	if m.full() || len(matches) == 0 {
		m.firstHidden = cmp.Or(m.firstHidden, id)
		return
	}
	of := &task.Matches{ID: id, Params: params, Matches: found.Matches}
	for turn := 0; turn < min(len(matches), m.mostTurns); turn++ {
		rows := strings.Join(matches[turn].rows, "")
		if text.Chars(rows) > m.maxChars/2 || len(matches[turn].rows) > m.maxLines {
			rows, m.found.Truncated = matches[turn].rows[matches[turn].at], true // context must not crowd out the match
		}
		if turn == len(m.turns) {
			m.turns = append(m.turns, nil)
		}
		m.turns[turn] = append(m.turns[turn], shownMatch{of, rows})
		m.chars, m.lines = m.chars+text.Chars(rows), m.lines+strings.Count(rows, "\n")
		for m.chars > m.maxChars || m.lines > m.maxLines {
			m.dropLast()
		}
	}
}

// dropLast gives up the last match of the last turn.
func (m *batchMatches) dropLast() {
	m.mostTurns = len(m.turns) - 1
	turn := m.turns[m.mostTurns]
	last := turn[len(turn)-1]
	m.chars, m.lines = m.chars-text.Chars(last.rows), m.lines-strings.Count(last.rows, "\n")
	if m.turns[m.mostTurns] = slices.Delete(turn, len(turn)-1, len(turn)); len(turn) == 1 {
		m.turns = slices.Delete(m.turns, m.mostTurns, len(m.turns))
	}
	if m.full() {
		m.firstHidden = min(cmp.Or(m.firstHidden, last.of.ID), last.of.ID)
	}
}

// notes says what the rows leave out.
func (m *batchMatches) notes() (notes string) {
	m.found.Omitted = m.found.Matches
	for _, turn := range m.turns {
		m.found.Omitted -= int64(len(turn))
	}
	if m.partial.tasks > 0 {
		notes = fmt.Sprintf("[Truncated. Not searched: %d missing bytes in %d of the tasks, first in task %d]\n", m.found.Unsearched, m.partial.tasks, m.partial.first)
	}
	if m.found.Omitted == 0 {
		return notes
	}
	notes += fmt.Sprintf("[Truncated. %d of %d matches in %d of the tasks left out; search one by its id", m.found.Omitted, m.found.Matches, m.batch.Matching)
	if m.firstHidden != 0 {
		notes += fmt.Sprintf(". The first not shown is %d", m.firstHidden)
	}
	return notes + "]\n"
}

func (m *batchMatches) result() (format.SearchResult, *task.BatchSearch) {
	for len(m.turns) > 0 && m.chars+text.Chars(m.notes()) > m.maxChars {
		m.dropLast()
	}
	shown := slices.Concat(m.turns...)
	slices.SortStableFunc(shown, func(a, b shownMatch) int { return cmp.Compare(a.of.ID, b.of.ID) })
	var content strings.Builder
	m.batch.Tasks = []task.Matches{}
	for i, match := range shown {
		if i == 0 || match.of != shown[i-1].of {
			m.batch.Tasks = append(m.batch.Tasks, *match.of)
		}
		content.WriteString(match.rows)
	}
	notes := m.notes()
	m.found.Content, m.found.Truncated = text.FirstChars(content.String()+notes, m.maxChars), m.found.Truncated || notes != ""
	return m.found, &m.batch
}

type rowsOfMatch struct {
	rows []string
	at   int // the row that matches
}

// splitMatches labels the rows of a search, which are in the style of grep -n, and gives
// each match its context. What has no line number is left out.
func splitMatches(content, label string, around int) (matches []rowsOfMatch) {
	var before []string
	var contextEnd int
	for row := range strings.Lines(content) {
		rest := strings.TrimLeft(row, "0123456789")
		switch number, err := strconv.Atoi(row[:len(row)-len(rest)]); {
		case err != nil:
		case strings.HasPrefix(rest, ":"):
			matches = append(matches, rowsOfMatch{append(before, label+row), len(before)})
			before, contextEnd = nil, number+around
		case number <= contextEnd:
			last := &matches[len(matches)-1]
			last.rows = append(last.rows, label+row)
		default:
			before = append(before, label+row)
		}
	}
	return matches
}

func shorten(label string, most int) string {
	if text.Chars(label) <= most {
		return label
	}
	return text.FirstChars(label, most-1) + text.Ellipsis
}
