package task

import "strings"

// A template is an argument of a sweep's command, cut at its placeholders.
type template []piece

// A piece is text, followed by the value of an axis unless that is -1.
type piece struct {
	text string
	axis int
}

// nextBraces finds the first {NAME} in text from start on. It leaves ${NAME} to the
// shell, which has the value as a variable.
func nextBraces(text string, start int) (open, end int, name string) {
	for open = start; open < len(text); open++ {
		if text[open] != '{' || open > 0 && text[open-1] == '$' {
			continue
		}
		closing := open + 1 + variableNameLength(text[open+1:])
		if closing > open+1 && strings.HasPrefix(text[closing:], "}") {
			return open, closing + 1, text[open+1 : closing]
		}
	}
	return 0, 0, ""
}

func parseTemplates(argv []Text, axes []Axis) ([]template, error) {
	if len(axes) == 0 {
		return nil, nil
	}
	templates := make([]template, len(argv))
	for i, argument := range Convert[string](argv) {
		done := 0
		for open, end, name := nextBraces(argument, 0); name != ""; open, end, name = nextBraces(argument, done) {
			axis := axisNamed(axes, name)
			switch {
			case open > done && argument[open-1] == '{' && strings.HasPrefix(argument[end:], "}"):
				templates[i], done = append(templates[i], piece{argument[done:open] + name + "}", -1}), end+1
			case axis < 0:
				return nil, Errorf(Invalid, "{%[1]s} is not a name of the sweep; add --each %[1]s=VALUES, or write {{%[1]s}} for the text {%[1]s}", name)
			default:
				templates[i], done = append(templates[i], piece{argument[done:open], axis}), end
			}
		}
		templates[i] = append(templates[i], piece{argument[done:], -1})
	}
	return templates, nil
}

func fillTemplates(templates []template, params Params) []Text {
	argv := make([]Text, len(templates))
	for i, pieces := range templates {
		var argument strings.Builder
		for _, p := range pieces {
			argument.WriteString(p.text)
			if p.axis >= 0 {
				argument.WriteString(string(params[p.axis].Value))
			}
		}
		argv[i] = Text(argument.String())
	}
	return argv
}

// checkFilledSize refuses arguments that these values make too long, without building them.
func checkFilledSize(templates []template, params Params) error {
	total := 0
	for _, pieces := range templates {
		size := 0
		for _, p := range pieces {
			size += len(p.text)
			if p.axis >= 0 {
				size += len(params[p.axis].Value)
			}
		}
		total += size
		if size > MaxArgBytes || total > MaxCommandBytes {
			return Errorf(TooLarge, "with its longest values the command passes the limit of %d bytes for an argument or %d for all; put them in files", MaxArgBytes, MaxCommandBytes)
		}
	}
	return nil
}

// firstPlaceholder returns the first name of the sweep that stands in braces, or "".
func firstPlaceholder(text string, axes []Axis) string {
	_, end, name := nextBraces(text, 0)
	for name != "" && axisNamed(axes, name) < 0 {
		_, end, name = nextBraces(text, end)
	}
	return name
}

// refusePlaceholders keeps a value from being parsed by a shell.
func refusePlaceholders(command string, axes []Axis) error {
	if name := firstPlaceholder(command, axes); name != "" {
		return Errorf(Invalid, `{%[1]s} is not replaced in shell text, where a value could run as code; write "$%[1]s", with single quotes around the whole text`, name)
	}
	return nil
}
