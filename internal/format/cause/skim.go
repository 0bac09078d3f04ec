package cause

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// A log is skimmed in blocks, of which the most promising are judged in full.
const (
	blockLines = 32
	blockBytes = 8 << 10
	keptBlocks = 448
	tailBlocks = 64 // that are kept whatever they hold
	exitBlocks = 16 // that are kept before the line with which a step fails
	// mostEndLines bounds the memory for the lines at one end of a view.
	mostEndLines = 10000
	// judgedShapes is how many lines with the same letters can keep a block.
	judgedShapes = 3
	topRank      = 1 << 10
	wantedRank   = int(gradeSure) + 1
	// rareUpTo is the size up to which a line speaks for its block just by being the first of its shape.
	rareUpTo = 16 << 20
)

// A part is a run of whole lines.
type part struct {
	start text.Mark
	end   int64
	lines int // a long run of equal lines counts as few
	rank  int
}

func (p part) reader(src text.Source) *text.Reader {
	src.Marks, src.Size = []text.Mark{p.start}, p.end
	return text.NewReader(src, p.start.Offset)
}

// A skimmer rules out most lines by a few syllables, and most of the rest as
// repeats. That takes a third of the time of judging them.
type skimmer struct {
	blocks     []part
	head, tail int // in blocks
	syllables  *syllables
	judge      judge
	shapes     tally
	seeksRare  bool
}

// skim returns the parts to judge, in order: all of a log that is short enough.
func skim(src text.Source, cursor int64, wanted Wanted) ([]part, text.LineRange, error) {
	if cursor < src.Size && src.Size-cursor <= keptBlocks*blockBytes/4 {
		start, err := src.MarkAt(cursor)
		if err != nil {
			return nil, text.LineRange{}, err
		}
		whole := part{start: text.Mark{Offset: cursor, Newlines: start.Newlines}, end: src.Size}
		all, err := text.NewReader(src, cursor).Finish()
		whole.lines = int(all.Last - all.First + 1)
		if err != nil || whole.lines <= keptBlocks*blockLines && len(src.Gaps) == 0 {
			return []part{whole}, all, err
		}
	}
	blocksFor := func(lines int) int { return min(max(lines, 0), mostEndLines)/blockLines + 2 }
	s := skimmer{head: blocksFor(wanted.Head), tail: max(blocksFor(wanted.Tail), tailBlocks), syllables: newSyllables(), judge: judge{matcher: sharedMatcher()}, shapes: newTally(src.Size - cursor)}
	s.seeksRare = src.Size-cursor <= rareUpTo
	var block part
	var size, run int
	var previous uint32
	lines := text.NewReader(src, cursor)
	for lines.Next() {
		line := lines.Text[timestamp(lines.Text):]
		exact := hash(line)
		if exact != previous {
			previous, run = exact, 0
		}
		run++
		if run > foldBlanksFrom {
			lines.SkipRepeats()
			continue
		}
		if block.lines == 0 || run == 1 && (block.lines >= blockLines || size >= blockBytes) {
			block, size = s.closeBlock(block, text.Mark{Offset: lines.Start, Newlines: lines.Number - 1}), 0
		}
		block.lines++
		size += len(line)
		if run == 1 {
			block.rank = max(block.rank, s.rank(lines, line))
		}
		for ; len(wanted.Lines) > 0 && wanted.Lines[0] <= lines.Number; wanted.Lines = wanted.Lines[1:] {
			block.rank = max(block.rank, wantedRank)
		}
	}
	all, err := lines.Finish()
	s.closeBlock(block, text.Mark{Offset: src.Size})
	s.drop()
	return join(s.blocks), all, err
}

// rank says how much a line speaks for its block.
func (s *skimmer) rank(lines *text.Reader, line []byte) int {
	if len(lines.Raw) > len(lines.Text)+len("section_start:") && (bytes.Contains(lines.Raw, []byte("travis_time:start")) || bytes.Contains(lines.Raw, []byte("section_start:"))) {
		return int(gradeError)
	}
	line = line[:min(len(line), judgedBytes)]
	suspect := s.syllables.in(line)
	if !suspect && !s.seeksRare {
		return 0
	}
	seen, rare := s.shapes.add(hashLetters(line)), 0
	if seen == 1 && s.seeksRare {
		rare = 1
	}
	if !suspect || seen > judgedShapes {
		return rare
	}
	var e entry
	p, message := splitPrefix(lines.Text)
	s.judge.judge(&e, p, message)
	switch {
	case e.role == roleExit:
		return topRank
	case e.role == roleStep || e.has(totals|measures|hangs):
		return int(gradeError)
	case e.role == roleWarning:
		return int(gradeMention)
	}
	return max(int(e.grade)*2/(int(seen)+1), rare)
}

// closeBlock ends a block at next, and returns the one that starts there. A
// report may begin in the block before its error, and end in the one after.
func (s *skimmer) closeBlock(block part, next text.Mark) part {
	if block.lines == 0 {
		return part{start: next}
	}
	reach := 1
	if block.rank == topRank {
		reach, block.rank = exitBlocks, wantedRank
	}
	for i := max(len(s.blocks)-reach, 0); i < len(s.blocks); i++ {
		s.blocks[i].rank = max(s.blocks[i].rank, block.rank-1)
	}
	block.end = next.Offset
	s.blocks = append(s.blocks, block)
	if len(s.blocks) >= 4*(keptBlocks+s.head+s.tail) {
		s.drop()
	}
	return part{start: next, rank: block.rank * 2 / 3}
}

// drop keeps both ends and the best blocks between them. Of equal errors the
// first tell most, and of blocks without any, the last.
func (s *skimmer) drop() {
	if len(s.blocks) <= keptBlocks+s.head+s.tail {
		return
	}
	middle := s.blocks[s.head : len(s.blocks)-s.tail]
	inOrder := func(a, b part) int { return cmp.Compare(a.end, b.end) }
	slices.SortFunc(middle, func(a, b part) int {
		if a.rank == 0 && b.rank == 0 {
			return inOrder(b, a)
		}
		return cmp.Or(b.rank-a.rank, inOrder(a, b))
	})
	slices.SortFunc(middle[:keptBlocks], inOrder)
	s.blocks = slices.Delete(s.blocks, s.head+keptBlocks, len(s.blocks)-s.tail)
}

// join makes one part of blocks that touch.
func join(blocks []part) (parts []part) {
	for _, b := range blocks {
		if last := len(parts) - 1; last >= 0 && parts[last].end == b.start.Offset {
			parts[last].end = b.end
			parts[last].lines += b.lines
		} else {
			parts = append(parts, b)
		}
	}
	return parts
}

// troubleSyllables are parts of the cues that matter most, in 64 characters or
// fewer. Letters match in either case, 0 is any digit and § any sign from ─ to ➿.
const troubleSyllables = "err|fail|pani|xcep|fata|not |n't|exit|##|warn|a:0|§|segm|kill|ied|pass|le to|0) "

// syllables finds any of them in one step a byte, by the shift-and method.
type syllables struct {
	masks       [256]uint64
	first, last uint64
}

func newSyllables() *syllables {
	s, bit := &syllables{}, uint64(1)
	set := func(from, to byte) {
		for b := from; b <= to; b++ {
			s.masks[b] |= bit
		}
	}
	for syllable := range strings.SplitSeq(troubleSyllables, "|") {
		s.first |= bit
		for i, r := range syllable {
			switch {
			case r == '0':
				set('0', '9')
			case r == '§':
				set(0x94, 0x9e)
			case syllable == "a:0" && i == 0: // the end of a file's name
				set('a', 'z')
			case text.IsLetter(byte(r)):
				set(byte(r)&^0x20, byte(r)&^0x20)
				fallthrough
			default:
				set(byte(r), byte(r))
			}
			bit <<= 1
		}
		s.last |= bit >> 1
	}
	return s
}

func (s *syllables) in(line []byte) bool {
	var state, all uint64
	for _, b := range line {
		state = (state<<1 | s.first) & s.masks[b]
		all |= state
	}
	return all&s.last != 0
}

func hashLetters(line []byte) (h uint32) {
	for _, b := range line {
		letter := uint32(0)
		if b >= 'A' {
			letter = h<<5 + uint32(b)
		}
		h += letter
	}
	return h
}
