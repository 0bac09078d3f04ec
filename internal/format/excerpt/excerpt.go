// Package excerpt chooses the lines of a log that a view shows. It leaves out
// what it can name, and ranks only when the rest does not fit:
//
//	reasons.go  gives each line the one reason for which it is shown or left out
//	alike.go    folds like failures into a list beside the first
//	differences.go  says in which words they differ
//	select.go   takes all that is not routine, or else what comes first
//	choose.go   keeps the account of the room, and fills it by rank
//	layout.go   writes the quotes, and says of each gap what it holds
package excerpt

import (
	"taskd/internal/format/cause"
	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// A Request says what is known of a run, and how much may be shown of it.
type Request struct {
	Source text.Source
	Log    *cause.Log
	Report *report.Report
	Model  *cause.Model // nil for the fitted one

	Failed, Stopped bool
	// AsBefore says of each failure that it is no news, while another one is. It may be nil.
	AsBefore []bool
	// AskedFor says that the command prints some text on purpose, before or after what a tool writes.
	AskedFor bool
	// These say that what comes before the tools' output, or follows it, is some unknown program's.
	StartsInScript, EndsInScript bool
	// Selected says that a search chose each line, so that none is routine.
	Selected bool

	Aim  int  // the characters up to which all that is not routine is shown
	Room Room // the limit
	// CauseOnly asks for the failures and what ranks high, without the markers before the first quote and after the last.
	CauseOnly bool
}

// An Excerpt is quotes, with a marker for each gap. It is empty if nothing fits.
type Excerpt struct {
	Text  string
	Shown int64 // how many quotes it has
	Gaps  []text.LineRange

	lines []line
}

// A line is a line of the log, and what becomes of it.
type line struct {
	cause.Line
	reason  reason
	routine report.Routine // if that is the reason
	failure *failure       // whose report it belongs to, or nil
	note    string         // follows the quote
	shown   bool
}

// A log is an excerpt in the making.
type log struct {
	Request
	lines    []line
	failures []*failure // and the warnings after them
}

// attempts bounds how often the choice is made again in less room, since a marker's length is known only afterwards.
const attempts = 8

// Take returns the excerpt of a brief view.
func Take(r Request) (Excerpt, error) {
	l := &log{Request: r, lines: linesOf(r.Log.Rank(r.Model, r.Stopped))}
	l.giveReasons()
	room := r.Room
	for try := 0; try < attempts && room.Chars > 0 && room.Lines > 0; try++ {
		c, list := l.choose(room)
		e, err := l.layOut(c, list)
		over := roomOf(e.Text).minus(r.Room)
		if err != nil || (Room{}).holds(over) {
			return e, err
		}
		room = room.minus(Room{max(over.Chars, 0) << try, max(over.Lines, 0)})
	}
	return Excerpt{}, nil
}

func linesOf(ranked []cause.Line) []line {
	lines := make([]line, len(ranked))
	for i := range ranked {
		lines[i].Line = ranked[i]
	}
	return lines
}

// A Verdict says what became of a line, and why.
type Verdict struct {
	cause.Line
	Shown  bool
	Reason string
}

// Verdicts returns one for each line that was judged.
func (e Excerpt) Verdicts() []Verdict {
	verdicts := make([]Verdict, len(e.lines))
	for i := range e.lines {
		verdicts[i] = Verdict{e.lines[i].Line, e.lines[i].shown, e.lines[i].why()}
	}
	return verdicts
}
