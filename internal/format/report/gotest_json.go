package report

import (
	"encoding/json"
	"strings"
)

// event takes a line of go test -json, and reads the output in it as a plain line.
func (g *goTest) event(s *stream, l *line) bool {
	action, name := jsonField(l.text, `"Action":"`), jsonField(l.text, `"Package":"`)
	if action == "" {
		return false
	}
	if action != "output" && action != "build-output" {
		switch action {
		case "fail", "build-fail":
			return true
		case "skip":
			return s.routine(l, Skipped)
		}
		return s.routine(l, Passed)
	}
	p := g.others[name]
	if p == nil {
		if g.others == nil || len(g.others) == mostStreams {
			g.others = map[string]*goPackage{}
		}
		p = &goPackage{name: kept(name)}
		g.others[name] = p
	}
	output, whole := strings.CutSuffix(p.partial+jsonField(l.text, `"Output":"`), "\n")
	if p.partial = ""; !whole && len(output) < longestText {
		p.partial = output
		return true
	}
	var inner line
	inner.set(l.number, output)
	inner.cut = l.cut
	if test := jsonField(l.text, `"Test":"`); test != p.current && !p.example && !p.crash.active && (s.open == nil || s.open.Name != test) {
		p.current, s.open = test, nil
	}
	if action == "build-output" {
		if file, row, message, found := leadingPlace(inner.text); found {
			s.begin(Diagnostic, "").at(file, row)
			s.say(&inner, message)
			s.open = nil
		}
	} else {
		p.read(s, &inner)
	}
	l.routine, l.role = inner.routine, inner.role
	return true
}

// jsonField returns the string that follows a key, which is given with its quotes.
func jsonField(object, key string) string {
	at := strings.Index(object, key)
	if at < 0 {
		return ""
	}
	rest := object[at+len(key):]
	end := strings.IndexByte(rest, '"')
	if end < 0 {
		return rest
	}
	if plain, newline := strings.CutSuffix(rest[:end], `\n`); !has(plain, `\`) {
		if newline {
			return plain + "\n"
		}
		return plain
	}
	for end = 0; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	var value string
	if json.Unmarshal([]byte(`"`+rest[:min(end, len(rest))]+`"`), &value) != nil {
		return rest
	}
	return value
}
