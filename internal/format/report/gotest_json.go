package report

import (
	"strconv"
	"strings"
)

// event takes a line of go test -json, and reads the output in it as a plain line.
func (g *goTest) event(s *stream, l *line) bool {
	action, rest := jsonField(l.text, `Action":"`)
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
	name, rest := jsonField(rest, `Package":"`)
	test, rest := jsonField(rest, `Test":"`)
	output, _ := jsonField(rest, `Output":"`)
	p := g.others[name]
	if p == nil {
		if g.others == nil || len(g.others) == mostStreams {
			g.others = map[string]*goPackage{}
		}
		p = &goPackage{name: kept(name)}
		g.others[p.name] = p
	}
	output, whole := strings.CutSuffix(p.partial+output, "\n")
	if p.partial = ""; !whole && len(output) < longestText {
		p.partial = output
		return true
	}
	var inner line
	inner.set(l.number, output)
	inner.cut = l.cut
	if test != p.current && !p.example && !p.crash.active && (s.open == nil || s.open.Name != test) {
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

// jsonField returns the string that follows a key, and what follows that. The keys of an event have a fixed order.
func jsonField(object, key string) (value, rest string) {
	_, rest, found := strings.Cut(object, key)
	if !found {
		return "", object
	}
	end := strings.IndexByte(rest, '"')
	if end < 0 {
		return rest, ""
	}
	if plain := strings.TrimSuffix(rest[:end], `\n`); !has(plain, `\`) {
		if len(plain) < end {
			plain += "\n"
		}
		return plain, rest[end:]
	}
	for end = 0; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' && end+1 < len(rest) {
			end++
		}
	}
	value, err := strconv.Unquote(`"` + rest[:end] + `"`) // Go writes no escape in JSON that it does not have itself
	if err != nil {
		return rest[:end], rest[end:]
	}
	return value, rest[end:]
}
