package report

import (
	"bytes"

	"taskd/internal/format/text"
)

const (
	// readInFull is how much of each end of a huge output is read, and the most that is read of its middle.
	readInFull = 8 << 20
	// skimBlock is how much of the middle is read for one sign of a failure.
	skimBlock = 64 << 10
)

// Read reads the output after cursor.
func Read(src text.Source, cursor int64) (*Report, error) { return readWithin(src, cursor, readInFull) }

func readWithin(src text.Source, cursor, limit int64) (*Report, error) {
	r := NewReader()
	if cursor >= src.Size {
		return r.Finish(), nil
	}
	if src.Size-cursor > 3*limit {
		at, err := r.readUntil(src, cursor, cursor+limit)
		if err == nil {
			at, err = r.skim(src, at, src.Size-limit, limit)
		}
		if err != nil || at.Offset >= src.Size {
			return r.Finish(), err
		}
		src.Marks, cursor = []text.Mark{at}, at.Offset
	}
	_, err := r.readUntil(src, cursor, src.Size)
	return r.Finish(), err
}

// readUntil reads the lines that start before end, and returns where the next one starts.
func (r *Reader) readUntil(src text.Source, cursor, end int64) (text.Mark, error) {
	lines := text.NewReader(src, cursor)
	for lines.Next() {
		if lines.Start >= end {
			return text.Mark{Offset: lines.Start, Newlines: lines.Number - 1}, nil
		}
		r.Line(lines.Number, lines.Text)
		if r.repeats > parsedRepeats && lines.SkipRepeats() > 0 {
			r.Line(lines.Number, lines.Text)
		}
	}
	_, err := lines.Finish()
	return text.Mark{Offset: src.Size}, err
}

// skim reads the blocks that may tell of a failure, and the one after each, while its budget lasts.
func (r *Reader) skim(src text.Source, from text.Mark, end, budget int64) (text.Mark, error) {
	var cleaner text.Cleaner
	lines, wanted := text.NewScanner(src, from), false
	for (lines.Position().Offset < end || !lines.Closes) && lines.Next() {
		block, follows := lines.Peek(skimBlock), wanted
		wanted = budget > 0 && (mayFail(lines.Text) || mayFail(block))
		if !wanted && !follows || !lines.Opens || !lines.Closes {
			r.skip()
		} else {
			number := lines.Number
			r.Line(number, cleaner.Shown(lines.Text))
			for line := range bytes.Lines(block) {
				number++
				r.Line(number, cleaner.Shown(line[:len(line)-1]))
			}
			budget -= int64(len(lines.Text) + len(block))
		}
		lines.Skip(block)
	}
	return lines.Position(), lines.Err
}

func mayFail(lines []byte) bool {
	return bytes.Contains(lines, []byte("FAIL")) || bytes.Contains(lines, []byte("rror")) || bytes.Contains(lines, []byte("fail"))
}

// skip notes lines that were not read, across which no report or repeat may reach.
func (r *Reader) skip() {
	r.report.Skimmed, r.previous, r.repeats = true, "\n", 0
	r.plain.open, r.plain.above = nil, line{}
	for _, s := range r.streams {
		s.open, s.above = nil, line{}
	}
}
