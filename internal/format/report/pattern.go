package report

import (
	"strings"
	"sync"

	"taskd/internal/format/text"
)

// like matches the start of s with a pattern, in which
//
//	#  is a number, which may have a fraction
//	*  is a word
//	~  is any text
//	$  is the end
//
// A space is one or more, and \ takes the next character as it is.
func like(s, pattern string) bool {
	_, found := after(s, pattern)
	return found
}

func likeAny(s string, patterns ...string) bool {
	for _, pattern := range patterns {
		if like(s, pattern) {
			return true
		}
	}
	return false
}

// after is like, and returns what follows the pattern.
func after(s, pattern string) (rest string, found bool) {
	at, retry, retryAt := 0, -1, 0
	for i := 0; i < len(pattern); i++ {
		from := at
		switch p := pattern[i]; p {
		case '~':
			retry, retryAt = i, at
			continue
		case '$':
			if at == len(s) {
				return "", true
			}
		case '#':
			for at < len(s) && (text.IsDigit(s[at]) || s[at] == '.' && at > from && at+1 < len(s) && text.IsDigit(s[at+1])) {
				at++
			}
		case ' ':
			for at < len(s) && isSpace(s[at]) {
				at++
			}
		case '*':
			for at < len(s) && !isSpace(s[at]) {
				at++
			}
		default:
			if p == '\\' {
				i++
			}
			if at < len(s) && s[at] == pattern[i] {
				at++
			}
		}
		if at == from {
			if retry < 0 || retryAt == len(s) || retryAt > longestText {
				return "", false
			}
			retryAt++
			if next := pattern[retry+1]; text.IsLetter(next) || next == '-' || next == '.' {
				skipped := strings.IndexByte(s[retryAt:], next)
				if retryAt += skipped; skipped < 0 {
					return "", false
				}
			}
			i, at = retry, retryAt
		}
	}
	return s[at:], true
}

// phrases are the routine lines of a family that need no parser, as patterns.
// One must be of a form that nobody would print by chance, or start with ? and
// then holds only once the tool is recognised. Progress and downloads recognise it.
type phrases map[Routine][]string

type phrase struct {
	pattern string
	literal string // what it starts with
	kind    Routine
	family  int
	unsure  bool
}

var phrasesByFirst = sync.OnceValue(func() *[256][]phrase {
	var index [256][]phrase
	for i, f := range families {
		for kind := range Routine(len(routines)) {
			for _, pattern := range f.phrases[kind] {
				pattern, unsure := strings.CutPrefix(pattern, "?")
				firsts := pattern[:1]
				switch firsts {
				case "#":
					firsts = digits
				case `\`:
					firsts = pattern[1:2]
				}
				for _, b := range []byte(firsts) {
					index[b] = append(index[b], phrase{pattern, pattern[:strings.IndexAny(pattern+" ", `#*~$ \`)], kind, i, unsure})
				}
			}
		}
	}
	return &index
})

// readPhrase takes a line that no parser took.
func (s *stream) readPhrase(l *line) {
	if l.text == "" || l.full[0] == '\t' { // source, such as a recipe of make
		return
	}
	for _, p := range s.phrases[l.text[0]] {
		if p.unsure && s.recognised&(1<<p.family) == 0 || !strings.HasPrefix(l.text, p.literal) {
			continue
		}
		if like(l.text, p.pattern) {
			if s.family = p.family; p.kind == Progress || p.kind == Download {
				s.recognise()
			}
			s.routine(l, p.kind)
			return
		}
	}
}
