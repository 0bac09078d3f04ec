package history

import (
	"path"
	"strings"
)

const buildLine = "//go:build"

// withoutComments leaves the code of a source, since a test that is commented out does not run.
func withoutComments(source, file string) string {
	line, opens, closes := "//", "/*", "*/"
	if in(" .py .rb .exs .sh .bats .t ", path.Ext(file)) {
		line, opens, closes = "#", `"""`, `"""`
	}
	var code strings.Builder
	lastClose := len(source) - strings.LastIndex(source, closes) // from the end
	for {
		at := strings.IndexAny(source, "\"'`"+line[:1])
		if at < 0 {
			return code.String() + source
		}
		code.WriteString(source[:at])
		source = source[at:]
		thisLine, _, _ := strings.Cut(source[:min(len(source), longestString)], "\n")
		switch {
		case strings.HasPrefix(source, opens) && len(source)-len(opens) >= lastClose:
			_, source, _ = strings.Cut(source[len(opens):], closes)
		case strings.HasPrefix(source, line) && !strings.HasPrefix(source, buildLine):
			source = source[len(thisLine):]
		default:
			end := 1
			if source[0] != line[0] { // a string, if it ends in this line
				end += strings.IndexByte(thisLine[1:], source[0]) + 1
			} else if strings.HasPrefix(source, buildLine) {
				end = len(buildLine)
			}
			code.WriteString(source[:end])
			source = source[end:]
		}
	}
}

// longestString bounds the look for the end of a string or a line.
const longestString = 1000
