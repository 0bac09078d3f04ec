package top

import (
	"regexp"
	"sort"
	"strings"

	"taskd/internal/display"
)

// content is one reading of a task's output.
type content struct {
	text string // harmless
	view string // the view that the daemon chose
	cut  bool
}

type anchor int

const (
	atStart anchor = iota
	atEnd
	whereScrolled
)

// pager is the lower pane.
type pager struct {
	content
	loaded bool
	// newer is held back while it would move the text that the user has scrolled to.
	newer *content

	width, height int
	rows          []span
	first         int
	anchor        anchor

	pattern *regexp.Regexp
	matches []span
	seeking bool // the first jump is still to come
	current int  // the match that was jumped to, from 1; 0 for none
}

func (p *pager) reset(fromEnd bool) {
	*p = pager{width: p.width, height: p.height, pattern: p.pattern}
	if fromEnd {
		p.anchor = atEnd
	}
}

func (p *pager) update(next *content) {
	wholeLines := p.text[:strings.LastIndexByte(p.text, '\n')+1]
	if p.anchor == whereScrolled && !strings.HasPrefix(next.text, wholeLines) {
		p.newer = next
		return
	}
	if !strings.HasPrefix(next.text, wholeLines) {
		p.current = 0
	}
	p.content, p.loaded, p.newer = *next, true, nil
	p.rows, p.matches = wrap(p.text, p.width), findAll(p.text, p.pattern)
	p.current = min(p.current, len(p.matches))
	p.settle()
}

func (p *pager) resize(width, height int) {
	if width != p.width {
		offset := p.offset()
		p.rows = wrap(p.text, width)
		p.first = p.rowAt(offset)
	}
	p.width, p.height = width, height
	p.settle()
}

func (p *pager) lastFirst() int { return max(len(p.rows)-p.height, 0) }

func (p *pager) settle() {
	p.first = clamp(p.first, 0, p.lastFirst())
	if p.anchor == atEnd {
		p.first = p.lastFirst()
	}
}

// offset is where in the text the screen starts.
func (p *pager) offset() int {
	if p.first < len(p.rows) {
		return p.rows[p.first].start
	}
	return 0
}

func (p *pager) rowAt(offset int) int {
	return max(sort.Search(len(p.rows), func(i int) bool { return p.rows[i].start > offset })-1, 0)
}

// scroll follows the output again once it reaches the end.
func (p *pager) scroll(by int) {
	p.first = clamp(p.first+by, 0, p.lastFirst())
	if p.first < p.lastFirst() {
		p.anchor = whereScrolled
		return
	}
	p.anchor = atEnd
	if p.newer != nil {
		p.update(p.newer)
	}
}

func (p *pager) search(pattern *regexp.Regexp) {
	p.pattern, p.matches, p.current, p.seeking = pattern, findAll(p.text, pattern), 0, false
}

// jump goes to the next or the previous match, round the ends. The first jump takes
// the first match from the top of the screen on, or else the last before it.
func (p *pager) jump(by int) {
	n := len(p.matches)
	if n == 0 {
		return
	}
	if p.current == 0 {
		p.current = min(p.firstMatchAfter(p.offset())+1, n)
	} else {
		p.current = (p.current-1+by+n)%n + 1
	}
	if row := p.rowAt(p.matches[p.current-1].start); row < p.first || row >= p.first+p.height {
		p.first = row - p.height/2
	}
	p.anchor = whereScrolled
	p.settle()
}

func (p *pager) firstMatchAfter(offset int) int {
	return sort.Search(len(p.matches), func(i int) bool { return p.matches[i].end > offset })
}

func (p *pager) lines() (lines []string) {
	for _, row := range p.rows[p.first:min(p.first+p.height, len(p.rows))] {
		lines = append(lines, p.highlighted(row))
	}
	return lines
}

func (p *pager) highlighted(row span) string {
	var line strings.Builder
	at := row.start
	for i := p.firstMatchAfter(at); i < len(p.matches) && p.matches[i].start < row.end; i++ {
		start, end := max(p.matches[i].start, at), min(p.matches[i].end, row.end)
		style := display.Reverse
		if i == p.current-1 {
			style += ";" + display.Bold + ";" + display.Yellow
		}
		line.WriteString(p.text[at:start] + style.Paint(p.text[start:end]))
		at = end
	}
	return line.String() + p.text[at:row.end]
}
