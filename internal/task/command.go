package task

import (
	"strings"
	"unicode"
)

// CommandLine shows the command as one would type it.
func (t *Task) CommandLine() string { return commandLine(t.Argv, t.Shell) }

func commandLine(argv []string, shell Text) string {
	if len(argv) == 3 && (shell != "" || argv[0] == Shell) && argv[1] == "-c" {
		return argv[2]
	}
	return Quote(argv...)
}

// Quote joins words so that a shell reads them back.
func Quote(words ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("%+,-./:=@_", r)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, special) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
