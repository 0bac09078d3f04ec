package report

import "strings"

// An outline is the headings of the suites that a test stands under, by their indentation.
type outline []heading

type heading struct {
	name   string
	indent int
	number int64 // of its line, until a test below it shows that it is a heading
	failed bool  // a test below it has
}

// deepestOutline bounds the suites in one another.
const deepestOutline = 32

// leave drops the headings that a line at this indentation is not under.
func (o *outline) leave(indent int) {
	for n := len(*o); n > 0 && (*o)[n-1].indent >= indent; n-- {
		*o = (*o)[:n-1]
	}
}

func (o *outline) enter(l *line, name string) {
	if o.leave(l.indent); len(*o) < deepestOutline {
		*o = append(*o, heading{name: name, indent: l.indent, number: l.number})
	}
}

// name returns the full name of a test at an indentation.
func (o *outline) name(indent int, name, separator string) string {
	if o.leave(indent); len(*o) == 0 {
		return name
	}
	var full strings.Builder
	for _, h := range *o {
		full.WriteString(h.name)
		full.WriteString(separator)
	}
	full.WriteString(name)
	return full.String()
}

// confirm marks the headings as routine, now that a test stands under them.
func (o outline) confirm(s *stream) {
	for i, h := range o {
		if h.number != 0 {
			s.mark(h.number, h.number, Passed)
		}
		o[i].number = 0
	}
}

// fail notes that a test under the headings has failed.
func (o outline) fail() {
	for i := range o {
		o[i].failed = true
	}
}

// closes reports whether a verdict is that of a heading, and whether a test below it failed.
func (o *outline) closes(indent int, name string) (suite, failed bool) {
	for _, h := range *o {
		if h.indent == indent && h.name == name {
			o.leave(indent)
			return true, h.failed
		}
	}
	return false, false
}
