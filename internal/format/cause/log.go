// Package cause ranks the lines of a log, of any tool, by how likely they are to
// say why it failed. Of ours it imports only what reads text. A log goes through these steps:
//
//	skim.go      picks the parts of a long log that are worth reading
//	line.go      judges each line by its words (cues.go) and its layout (layout.go)
//	context.go   tells failures from what passing tests and warnings print
//	reports.go   groups lines into reports, of which alike.go finds those that are the same
//	features.go  says all this in numbers, which model.go turns into a probability
//	rank.go      hands out the lines with their ranks, and their parts (parts.go)
package cause

import (
	"bytes"

	"taskd/internal/format/text"
)

const (
	// foldFrom is the shortest run of equal lines that is shown as one.
	foldFrom = 4
	// foldBlanksFrom is the same for empty lines, of which fewer are shorter than a marker.
	foldBlanksFrom = 48
)

// A Log is what is kept of some output, in bounded memory.
type Log struct {
	All         text.LineRange
	Lines       int64 // that were judged, and are not empty
	ToolLines   int64 // those of them that only a build tool writes
	Diagnostics int64 // those of these that report a failure, and are not indented as an example is
	Errors      int64 // lines that may
	Redrawn     int64 // bytes of progress bars that a later state replaced
	OfService   bool  // a CI service wrote it

	src      text.Source
	entries  []entry
	reports  []report
	messages []byte // holds those of the latest entries
	shapes   tally
	openings tally
	stamped  int64 // lines with a timestamp
	compared bool  // entries know whether the baseline has them

	step     int32
	title    int64 // the line of a title that may open a step, until its group ends
	inHeader bool  // between the title of a step and its output
	headers  bool  // the steps of this log have headers
}

// Wanted says which lines of a long log to judge whatever they hold.
type Wanted struct {
	Head, Tail int     // so many at each end
	Lines      []int64 // ascending
}

// Read judges the output after cursor.
func Read(src text.Source, cursor int64, wanted Wanted) (*Log, error) {
	parts, all, err := skim(src, cursor, wanted)
	if err != nil {
		return nil, err
	}
	size, lines := src.Size-cursor, 0
	for _, p := range parts {
		lines += p.lines
	}
	l := &Log{All: all, src: src, entries: make([]entry, 0, lines+foldBlanksFrom), shapes: newTally(size), openings: newTally(size)}
	for _, p := range parts {
		if err := l.readPart(p.reader(src)); err != nil {
			return nil, err
		}
	}
	l.placeInContext()
	return l, nil
}

func (l *Log) readPart(lines *text.Reader) error {
	judge := judge{matcher: sharedMatcher()}
	var previous []byte
	var run int
	for lines.Next() {
		p, message := splitPrefix(lines.Text)
		if unstamped := lines.Text[p.unstamps:]; run > 0 && lines.Whole && l.entries[len(l.entries)-1].last()+1 == lines.Number && bytes.Equal(unstamped, previous) {
			run++
		} else {
			run, previous = 1, append(previous[:0], unstamped...)
		}
		if run >= foldFrom && l.fold(run, lines) {
			continue
		}
		l.entries = append(l.entries, entry{number: lines.Number, offset: lines.Offset, count: 1, length: int32(len(lines.Raw)), chars: int32(text.MostChars(lines.Text))})
		e := &l.entries[len(l.entries)-1]
		judge.judge(e, p, message)
		e.message, e.stampLength = l.keep(e.message), p.leadingStamp(lines.Text)
		if e.role == roleExit && jobAndStep(lines.Text) > 0 { // its columns name the job
			e.stampLength = 0
		}
		if !lines.Whole {
			e.traits, run = e.traits|unquotable, 0
		}
		if len(lines.Raw) > len(lines.Text)+1 {
			l.noteHidden(e, lines.Raw, lines.Start)
		}
		l.count(e, message)
	}
	_, err := lines.Finish()
	return err
}

// keep copies a message.
func (l *Log) keep(message []byte) []byte {
	if len(l.messages)+len(message) > cap(l.messages) {
		l.messages = make([]byte, 0, 32<<10)
	}
	l.messages = append(l.messages, message...)
	return l.messages[len(l.messages)-len(message):]
}

// fold counts the latest of a run of equal lines, and more after it, into the
// first. It reports whether the run is long enough for that.
func (l *Log) fold(run int, lines *text.Reader) bool {
	from := foldFrom
	if l.entries[len(l.entries)-1].role == roleBlank {
		from = foldBlanksFrom
	}
	if run < from {
		return false
	}
	more := 1 + lines.SkipRepeats()
	if run == from {
		l.entries = l.entries[:len(l.entries)-(from-2)]
		more += int64(from - 2)
	}
	e := &l.entries[len(l.entries)-1]
	e.count += more
	if e.role == roleBlank {
		e.traits |= unquotable
	}
	return true
}

// noteHidden looks at what a terminal does not show as text.
func (l *Log) noteHidden(e *entry, raw []byte, start int64) {
	if first := bytes.IndexByte(raw, '\r'); first >= 0 && first < len(raw)-1 {
		if last := bytes.LastIndexByte(bytes.TrimRight(raw, "\r"), '\r'); last > 0 && showsProgress(raw[:last]) {
			l.Redrawn += int64(last) + e.offset - start
		}
	}
	if bytes.Contains(raw, []byte("\x1bc")) || bytes.Contains(raw, []byte("\x1b[2J")) {
		e.traits |= clearsScreen
	}
	if isRed(raw) {
		e.traits |= red
	}
	if bytes.Contains(raw, []byte("travis_time:start")) || bytes.Contains(raw, []byte("section_start:")) {
		if e.role != roleExit {
			e.role, e.grade = roleStep, 0
		}
		e.traits |= fromTool
	}
}

// showsProgress tells the states of a progress bar from text whose lines end in a bare CR.
func showsProgress(states []byte) bool {
	end := states[max(len(states)-text.PieceOverlap, 0):]
	end = end[bytes.LastIndexByte(end, '\r')+1:]
	return bytes.ContainsAny(end, "0123456789%#=|")
}

// count places a line in its step, and adds it to the totals.
func (l *Log) count(e *entry, message []byte) {
	l.placeInStep(e, message)
	if e.role == roleBlank {
		return
	}
	l.Lines++
	l.OfService = l.OfService || e.role >= roleExit
	if e.stamps > 0 {
		l.stamped++
	}
	l.shapes.add(e.shape)
	l.openings.add(e.opening)
	if e.has(fromTool) {
		l.ToolLines++
		if e.indent == 0 && (e.role == roleCause || e.role == roleSummary || e.role == roleExit || e.role == roleEcho) {
			l.Diagnostics++
		}
	}
	if e.grade >= gradeMention {
		l.Errors++
	}
}
