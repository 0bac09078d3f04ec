package format

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// mostSpellings bounds the forms that case gives one word, and mostLiterals those of all words.
	mostSpellings = 8
	mostLiterals  = 64

	caseBit  = 0x20
	caseBits = 0x2020202020202020
)

// A literalFilter rules out text that holds none of the words that a pattern
// needs. Package regexp does that only for a single prefix in exact case, and
// reads (?i)listening|ready at some 20 MB/s.
type literalFilter struct {
	literals [][]byte // folded; nil if the pattern needs none
	folded   []byte
}

func newLiteralFilter(pattern *regexp.Regexp) literalFilter {
	parsed, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		return literalFilter{}
	}
	return literalFilter{literals: neededLiterals(parsed)}
}

// admits is true for all text that the pattern matches, and for little else.
func (f *literalFilter) admits(content []byte) bool {
	if f.literals == nil {
		return true
	}
	f.folded = fold(append(f.folded[:0], content...))
	for _, literal := range f.literals {
		if bytes.Contains(f.folded, literal) {
			return true
		}
	}
	return false
}

// fold sets in every byte the bit in which the cases of an ASCII letter differ.
func fold(content []byte) []byte {
	rest := content
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|caseBits)
	}
	for i := range rest {
		rest[i] |= caseBit
	}
	return content
}

// neededLiterals returns words of which every match holds one, or nil.
func neededLiterals(re *syntax.Regexp) (literals [][]byte) {
	switch re.Op {
	case syntax.OpLiteral:
		return spellings(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return neededLiterals(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return neededLiterals(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := neededLiterals(sub); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := neededLiterals(sub)
			if other == nil || len(literals)+len(other) > mostLiterals {
				return nil
			}
			literals = append(literals, other...)
		}
	}
	return literals
}

func shortest(literals [][]byte) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b []byte) int { return len(a) - len(b) }))
}

// spellings returns the folded forms of a word, or of its start if there are too many.
func spellings(word []rune, anyCase bool) [][]byte {
	forms := [][]byte{nil}
	for _, r := range word {
		var longer [][]byte
		for _, form := range forms {
			for other := r; ; {
				longer = append(longer, fold(utf8.AppendRune(slices.Clone(form), other)))
				other = unicode.SimpleFold(other)
				if other == r || !anyCase {
					break
				}
			}
		}
		slices.SortFunc(longer, bytes.Compare)
		longer = slices.CompactFunc(longer, bytes.Equal)
		if len(longer) > mostSpellings || r == utf8.RuneError { // which matches any invalid byte
			break
		}
		forms = longer
	}
	if forms[0] == nil {
		return nil
	}
	return forms
}
