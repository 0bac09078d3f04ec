package cause

import (
	"bytes"
	"strings"
	"sync"

	"taskd/internal/format/text"
)

// A cue is one phrase of the table, ready to be checked against a line.
type cue struct {
	text                 string // without its marks
	group                *cueGroup
	id                   uint16
	cased                bool
	atEnd                bool
	wordStart, wordClose bool
}

const (
	lineStartMark = '\n' // stands in the automaton for the start of a message
	symbolBits    = 6
	hasCues       = 1 << 15 // set on a state at which some cue ends
)

// A matcher finds every cue in one pass over a line: it is an Aho-Corasick
// automaton over symbols, in which letter case and the value of a digit are lost.
type matcher struct {
	symbol [256]uint8
	next   []uint16 // by state and symbol
	cues   [][]*cue // by state
	start  uint16
}

// The automaton is built on first use, so that other verbs do not pay for it.
var (
	matcherOnce  sync.Once
	builtMatcher *matcher
)

func sharedMatcher() *matcher {
	matcherOnce.Do(func() { builtMatcher = newMatcher(cueGroups()) })
	return builtMatcher
}

func newMatcher(groups []cueGroup) *matcher {
	size := 1
	for _, group := range groups {
		size += len(group.phrases)
	}
	m := &matcher{next: make([]uint16, 1<<symbolBits, size<<symbolBits), cues: make([][]*cue, 1, size)}
	var symbols uint8
	var id uint16
	for i := range groups {
		for phrase := range strings.SplitSeq(groups[i].phrases, "¦") {
			id++
			c, key := parseCue(phrase)
			c.group, c.id = &groups[i], id
			m.insert(key, c, &symbols)
		}
	}
	for b := byte('A'); b <= 'Z'; b++ {
		m.symbol[b] = m.symbol[b|0x20]
	}
	for b := '1'; b <= '9'; b++ {
		m.symbol[b] = m.symbol['0']
	}
	m.symbol['\t'] = m.symbol[' ']
	m.link()
	m.start = m.next[m.symbol[lineStartMark]]
	return m
}

// parseCue reads the marks of a phrase, and returns the key for the automaton.
func parseCue(phrase string) (*cue, string) {
	s, atStart := strings.CutPrefix(phrase, "^")
	s, atEnd := strings.CutSuffix(s, "$")
	s, openStart := strings.CutPrefix(s, "~")
	s, openEnd := strings.CutSuffix(s, "~")
	key := strings.ToLower(s)
	c := &cue{
		text: s, cased: key != s, atEnd: atEnd,
		wordStart: !openStart && !atStart && text.IsLetter(s[0]),
		wordClose: !openEnd && text.IsLetter(s[len(s)-1]),
	}
	key = strings.ReplaceAll(key, "\t", " ")
	if atStart {
		key = string(lineStartMark) + key
	}
	return c, key
}

func (m *matcher) insert(key string, c *cue, symbols *uint8) {
	state := 0
	for _, b := range []byte(key) {
		if b >= 0x80 { // the few signs beyond ASCII share symbols, and are compared in full
			c.cased = true
			m.symbol[b] = 1<<symbolBits - 1 - b%4
		} else if m.symbol[b] == 0 {
			*symbols++
			m.symbol[b] = *symbols
		}
		edge := state<<symbolBits | int(m.symbol[b])
		if m.next[edge] == 0 {
			m.next[edge] = uint16(len(m.cues))
			m.next, m.cues = m.next[:len(m.next)+1<<symbolBits], append(m.cues, nil)
		}
		state = int(m.next[edge])
	}
	m.cues[state] = append(m.cues[state], c)
}

// link turns the tree of phrases into the automaton, breadth first.
func (m *matcher) link() {
	fallback := make([]uint16, len(m.cues))
	queue := make([]uint16, 1, len(m.cues))
	for i := 0; i < len(queue); i++ {
		state := int(queue[i])
		edges, inherited := m.next[state<<symbolBits:][:1<<symbolBits], m.next[int(fallback[state])<<symbolBits:][:1<<symbolBits]
		for symbol, child := range edges {
			if child == 0 {
				edges[symbol] = inherited[symbol]
				continue
			}
			if state > 0 {
				fallback[child] = inherited[symbol] &^ hasCues
			}
			m.cues[child] = append(m.cues[child], m.cues[fallback[child]]...)
			if len(m.cues[child]) > 0 {
				edges[symbol] |= hasCues
			}
			queue = append(queue, child)
		}
	}
}

// A hit is a cue in a message, with the position after it.
type hit struct {
	*cue
	end int
}

// find appends the cues of a message to hits. It also returns a hash of the
// letters, which lines that differ only in their numbers share.
func (m *matcher) find(message []byte, hits []hit) ([]hit, uint32) {
	state, shape := uint(m.start), uint32(0)
	for end := 0; end < len(message); {
		var n int
		n, state, shape = m.advance(message[end:], state, shape)
		end += n
		if state >= hasCues {
			state -= hasCues
			for _, c := range m.cues[state] {
				if c.standsAt(message, end) {
					hits = append(hits, hit{c, end})
				}
			}
		}
	}
	return hits, shape
}

// advance reads up to the next state at which a cue ends. It stands apart, and
// calls nothing, so that all it needs stays in registers.
//
//go:noinline
func (m *matcher) advance(s []byte, state uint, shape uint32) (read int, _ uint, _ uint32) {
	next := m.next
	for i, b := range s {
		letter := uint32(0)
		if b >= 'A' {
			letter = shape<<5 + uint32(b)
		}
		shape += letter
		state = uint(next[state<<symbolBits|uint(m.symbol[b])])
		if state >= hasCues {
			return i + 1, state, shape
		}
	}
	return len(s), state, shape
}

// standsAt checks what the automaton cannot: case, and that the phrase is not
// a part of a name, a path or an option.
func (c *cue) standsAt(message []byte, end int) bool {
	start := end - len(c.text)
	if c.atEnd && end < len(message) || c.cased && !text.StartsLike(message[start:], c.text) {
		return false
	}
	if strings.HasPrefix(c.text, "0 ") { // a count, and not the end of a name
		if number := bytes.TrimRight(message[:start], "0123456789"); len(number) > 0 && text.IsLetter(number[len(number)-1]) {
			return false
		}
	}
	if c.wordStart && start > 0 {
		if before := message[start-1]; joinsWords(before) || before == '.' && start > 1 && text.IsLetter(message[start-2]) {
			return false
		}
	}
	if c.wordClose && end < len(message) {
		if after := message[end]; joinsWords(after) || after == '(' && !text.Starts(message[end:], "(s)") || after == '.' && end+1 < len(message) && text.IsLetter(message[end+1]) {
			return false
		}
	}
	return true
}

func joinsWords(b byte) bool {
	return text.IsLetter(b) || text.IsDigit(b) || b == '_' || b == '-' || b == '/' || b == '\\' || b == '@'
}
