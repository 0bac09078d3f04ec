package report

import (
	"strings"

	"taskd/internal/format/text"
)

// rspec reads RSpec. It has no banner, so its progress is held until its totals come.
type rspec struct {
	dots, examples held
	section        string // "Failures:" or "Pending:"
	summed         []*Failure
}

func (r *rspec) read(s *stream, l *line) bool {
	switch {
	case l.text == "":
		return s.reading() || r.section != ""
	case l.indent == 0:
		return r.heading(s, l)
	case r.section == "Pending:":
		if like(l.word, "#)$") {
			s.skip("", l.rest())
		}
		return s.routine(l, Skipped)
	case like(l.word, "#)$") && l.indent == 2 && r.section == "Failures:":
		s.open, r.summed = nil, r.summed[:min(len(r.summed), mostFailures)]
		r.summed = append(r.summed, s.begin(FailedTest, l.rest()))
		return s.add(l, Title)
	case s.reading():
		return r.report(s, l)
	case l.indent%2 == 0 && !s.running && text.IsLetter(l.text[0]) && !strings.ContainsAny(l.text, "={}\t") && !ends(l.text, ",") && !has(l.text, ": ", "(FAILED - "):
		r.examples.add(s, l, Passed) // --format documentation
	}
	return false
}

func (r *rspec) report(s *stream, l *line) bool {
	switch {
	case l.word == "#" && s.rubyFrame(l, l.rest()):
		s.testing()
		return true
	case l.word == "Failure/Error:":
		s.testing()
		return s.add(l, Place)
	}
	return s.say(l, l.text)
}

func (r *rspec) heading(s *stream, l *line) bool {
	s.closeReport()
	r.section = ""
	switch {
	case l.text == "Failures:" || starts(l.text, "Pending: (Failures listed here"):
		r.section = l.word
		return true
	case l.text[0] == '.' && only(l.text, ".F*"):
		return r.dots.add(s, l, Progress)
	case like(l.text, "# example~, # failure"):
		n, _, _ := number(l.text)
		failed, skipped := countBefore(l.text, "failure"), countBefore(l.text, "pending")
		if r.dots.lines == 0 && r.examples.lines >= n-failed-skipped && r.examples.lines <= 3*n {
			r.examples.release(s)
		}
		r.dots.release(s)
		r.examples = held{}
		s.stopped = s.stopped || has(l.text, "outside of examples")
		return s.testTotal(l, n-failed-skipped, failed, skipped)
	case l.word == "rspec" && s.mine() && has(l.text, " # "):
		where, name, _ := strings.Cut(l.rest(), " # ")
		for i, f := range r.summed[:min(len(r.summed), mostDrafts)] {
			if f.Name == name {
				r.summed[i] = r.summed[0]
				r.summed = r.summed[1:]
				return s.listing(l, f)
			}
		}
		file, row, _ := place(where)
		s.begin(FailedTest, name).at(file, row)
		s.add(l, Title)
		s.open = nil
		return true
	}
	return false
}
