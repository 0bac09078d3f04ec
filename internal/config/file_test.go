package config

import (
	"strings"
	"testing"
)

func TestAFaultNamesTheCharacterThatWasTyped(t *testing.T) {
	for line, want := range map[string][]string{
		"view = “tail”":         {"U+201C '“'", "the plain quote"},
		"view = ‘tail’":         {"U+2018 '‘'", "the plain quote"},
		"view = „tail“":         {"U+201E '„'", "the plain quote"},
		"view = «tail»":         {"U+00AB '«'", "the plain quote"},
		`view = "tail”`:         {"the plain quote"},
		"“view” = 'tail'":       {"U+201C '“'", "the plain quote"},
		"view =\u00a0'tail'":    {"U+00A0"},
		"max_lines = −1":        {"U+2212 '−'"},
		"max_lines = 1 ＃ a few": {"U+FF03 '＃'"},
		`view = "\é"`:           {"U+00E9 'é'"},
		"view = \x93tail\x94":   {"save the file as UTF-8"},
	} {
		_, err := Load(write(t, "[output]\n"+line+"\n"))
		for _, part := range append(want, ":2: ") {
			if err == nil || !strings.Contains(err.Error(), part) || strings.ContainsAny(err.Error(), "âÂÃï") {
				t.Errorf("%s: got %v, want %q", line, err, part)
			}
		}
	}
}
