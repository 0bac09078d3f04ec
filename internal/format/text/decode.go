package text

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sort"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// blockSize is the most stored bytes that are decoded at a time.
const blockSize = 64 << 10

// An Encoding is how stored bytes stand for characters.
type Encoding struct {
	encoding.Encoding
	Wide bool // UTF-16, in which the byte of a newline also occurs in other characters
}

// A block is a run of whole characters, which can be decoded by itself.
type block struct {
	stored, storedEnd int64
	start, end        int64 // in the decoded source
}

// decoded is the Data of a decoded source. It holds one block in memory, so it
// serves one reader at a time.
type decoded struct {
	original Source
	decoder  transform.Transformer
	from     int64   // the bytes before it are not decoded, and keep their offsets
	blocks   []block // ascending; what lies between two of them is a gap
	loaded   block
	in, out  []byte // of the loaded block
}

// Decode returns s with the output from an offset on in UTF-8. Where enough bytes
// have been decoded after that offset, the result may end early. DecodedOffset
// and StoredOffset of the result translate between the two.
func (s Source) Decode(enc Encoding, from, enough int64) (Source, error) {
	at, err := s.characterStart(enc, from)
	if err != nil {
		return s, err
	}
	d := &decoded{original: s, decoder: enc.NewDecoder(), from: at, in: make([]byte, blockSize), out: make([]byte, blockSize*utf8.UTFMax)}
	result := Source{Data: d, Size: at, Path: s.Path, Gaps: slices.Clone(s.Gaps[:s.GapsBefore(at)])}
	if !enc.Wide {
		result.Marks = s.Marks[:sort.Search(len(s.Marks), func(i int) bool { return s.Marks[i].Offset > at })]
	}
	var newlines int64
	for at < s.Size && enough > 0 {
		b := block{stored: at, start: result.Size}
		if gap, dropped := s.GapAt(at); dropped {
			if enc.Wide { // the marks counted bytes, and the gap may end within a character
				gap.Start.Newlines, gap.End.Newlines = newlines, newlines+gap.End.Newlines-gap.Start.Newlines
				gap.End.Offset, newlines = min(gap.End.Offset+gap.End.Offset%2, s.Size), gap.End.Newlines
			}
			at, result.Size = gap.End.Offset, result.Size+gap.Size()
			result.Gaps = append(result.Gaps, Gap{Mark{b.start, gap.Start.Newlines}, Mark{result.Size, gap.End.Newlines}})
			continue
		}
		if b, err = d.measure(b, enc); err != nil {
			return s, err
		}
		if b.storedEnd == at { // the rest of the character is yet to come
			break
		}
		newlines += int64(bytes.Count(d.out[:b.end-b.start], []byte{'\n'}))
		if at >= from {
			enough -= b.end - b.start
		}
		d.blocks, at, result.Size = append(d.blocks, b), b.storedEnd, b.end
	}
	return result, nil
}

// characterStart finds a place at or before offset from which a decoder reads right.
func (s Source) characterStart(enc Encoding, offset int64) (int64, error) {
	if gap, dropped := s.GapAt(offset); dropped {
		return gap.Start.Offset, nil
	}
	floor, _ := s.Stored(offset)
	if enc.Wide {
		offset = (offset - utf8.UTFMax) &^ 1
		if offset < floor && floor > 0 {
			return s.characterStart(enc, floor-1)
		}
		return max(offset, 0), nil
	}
	for ; offset > floor; offset -= blockSize {
		from := max(offset-blockSize, floor)
		before, err := s.Read(from, offset)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 || from == floor {
			return from + int64(i+1), nil
		}
		for i, b := range slices.Backward(before) {
			if b < utf8.RuneSelf && !IsDigit(b) { // in no encoding does a character go on after such a byte
				return from + int64(i+1), nil
			}
		}
	}
	return floor, nil
}

// measure loads the block that starts where b does, and finds its end.
func (d *decoded) measure(b block, enc Encoding) (block, error) {
	s := d.original
	_, to := s.Stored(b.stored)
	in := d.in[:min(blockSize, to-b.stored)]
	if err := s.fill(in, b.stored); err != nil {
		return b, err
	}
	last := b.stored+int64(len(in)) == to
	if i := bytes.LastIndexByte(in, '\n'); i >= 0 && !last && !enc.Wide {
		in = in[:i+1] // ISO-2022-JP has a state, which a newline resets
	}
	written, read, err := d.convert(d.out, in, last && (to < s.Size || !s.Growing))
	b.storedEnd, b.end = b.stored+int64(read), b.start+int64(written)
	d.loaded = b
	return b, err
}

// convert decodes as many whole characters as in has and out holds.
func (d *decoded) convert(out, in []byte, final bool) (written, read int, err error) {
	d.decoder.Reset()
	written, read, err = d.decoder.Transform(out, in, final)
	if errors.Is(err, transform.ErrShortSrc) || errors.Is(err, transform.ErrShortDst) {
		err = nil
	}
	return written, read, err
}

// load returns the stored bytes of a block, and leaves its text in d.out.
func (d *decoded) load(b block) ([]byte, error) {
	in := d.in[:b.storedEnd-b.stored]
	if d.loaded == b {
		return in, nil
	}
	d.loaded = block{}
	if err := d.original.fill(in, b.stored); err != nil {
		return nil, err
	}
	_, _, err := d.convert(d.out, in, true)
	d.loaded = b
	return in, err
}

// lastBlock returns the last block that satisfies before, or else an empty one where decoding starts.
func (d *decoded) lastBlock(before func(block) bool) block {
	if i := sort.Search(len(d.blocks), func(i int) bool { return !before(d.blocks[i]) }); i > 0 {
		return d.blocks[i-1]
	}
	return block{d.from, d.from, d.from, d.from}
}

func (d *decoded) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < d.from {
		n = int(min(int64(len(p)), d.from-offset))
		if err := d.original.fill(p[:n], offset); err != nil {
			return 0, err
		}
	}
	for n < len(p) {
		at := offset + int64(n)
		b := d.lastBlock(func(b block) bool { return b.start <= at })
		if at >= b.end {
			return n, io.EOF
		}
		if _, err := d.load(b); err != nil {
			return n, err
		}
		n += copy(p[n:], d.out[at-b.start:b.end-b.start])
	}
	return n, nil
}

// DecodedOffset returns where in s the character at a stored offset starts.
func (s Source) DecodedOffset(stored int64) (int64, error) {
	d, isDecoded := s.Data.(*decoded)
	if !isDecoded {
		return stored, nil
	}
	b := d.lastBlock(func(b block) bool { return b.stored <= stored })
	if stored < b.stored || stored >= b.storedEnd {
		return min(b.end+stored-b.storedEnd, s.Size), nil
	}
	in, err := d.load(b)
	if err != nil {
		return 0, err
	}
	written, _, err := d.convert(make([]byte, b.end-b.start), in[:stored-b.stored], false)
	return b.start + int64(written), err
}

// StoredOffset returns the offset in the stored bytes, which is what a cursor
// counts, of an offset in s. One within a character moves to its end.
func (s Source) StoredOffset(offset int64) (int64, error) {
	d, isDecoded := s.Data.(*decoded)
	if !isDecoded {
		return offset, nil
	}
	b := d.lastBlock(func(b block) bool { return b.start <= offset })
	if offset < b.start || offset >= b.end {
		return b.storedEnd + offset - b.end, nil
	}
	in, err := d.load(b)
	want, written, read := int(offset-b.start), 0, 0
	for room := want; err == nil && written < want; room++ {
		written, read, err = d.convert(make([]byte, room), in, true)
	}
	return b.stored + int64(read), err
}
