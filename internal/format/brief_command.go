package format

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"taskd/internal/format/text"
)

// What a command does, by its program or by its program and first word.
const (
	printers = "cat bat tac nl head tail less more sed awk cut sort uniq wc column xxd od hexdump strings zcat gzip gunzip xzcat " +
		"grep egrep fgrep zgrep rg ag ack diff comm ls find fd tree du df stat file ps printenv man jq yq curl sqlite3 psql mysql duckdb " +
		"git:diff git:show git:log git:grep git:blame git:status git:ls-files git:branch git:tag git:cat-file git:shortlog git:reflog " +
		"go:doc go:list go:env npm:ls npm:view pip:list pip:show pip:freeze cargo:tree cargo:metadata docker:ps docker:images docker:inspect " +
		"kubectl:get kubectl:describe gh:api gh:issue gh:pr"
	bystanders = "cd pushd popd export set source . echo printf true pwd sleep for done fi"
	builders   = "make gmake ninja cmake ctest meson gcc g++ cc c++ clang clang++ rustc javac tsc jest vitest mocha pytest tox rspec phpunit " +
		"mvn mvnw gradle gradlew sbt bazel"
	// buildWords make a build of any program that they are the first or second word after.
	buildWords = "test build install ci add check vet lint clippy bench compile update upgrade sync pytest unittest jest vitest mocha tsc rspec --test"
	wrappers   = "sudo env time nice nohup command xargs timeout stdbuf do then"
)

func listed(list, word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

// commandWords returns the words of each command that argv runs, from its program on.
func commandWords(words []string) (commands [][]string) {
	// Settings, a wrapper's options and the 1 of 2>&1 are no programs.
	for len(words) > 0 && (words[0] == "" || listed(wrappers, words[0]) || strings.Contains(words[0], "=") || words[0][0] == '-' || text.IsDigit(words[0][0])) {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return nil
	case len(words) > 2 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c"):
		for _, inner := range shellCommands(words[2]) {
			commands = append(commands, commandWords(inner)...)
		}
		return commands
	}
	return [][]string{append([]string{path.Base(words[0])}, words[1:]...)}
}

// prints reports whether a command's job is to show some text.
func prints(words []string) bool {
	if slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, ">") || strings.HasPrefix(word, "<<") && words[0] == "cat" || words[0] == "sed" && strings.HasPrefix(word, "-i")
	}) {
		return false
	}
	if at := slices.Index(words, "-exec"); at > 0 && at+1 < len(words) {
		return prints(words[at+1:])
	}
	if words[0] == "perl" {
		return slices.Contains(words, "-ne") || slices.Contains(words, "-pe")
	}
	operands := words[1:]
	for len(operands) > 0 && strings.HasPrefix(operands[0], "-") {
		if (operands[0] == "-C" || operands[0] == "-c") && len(operands) > 1 {
			operands = operands[1:]
		}
		operands = operands[1:]
	}
	return listed(printers, words[0]) || len(operands) > 0 && listed(printers, words[0]+":"+operands[0]) || slices.Contains(words, "--help")
}

// ranBuild reports whether one of the commands builds, tests or installs.
func ranBuild(argv []string) bool {
	return slices.ContainsFunc(commandWords(argv), func(words []string) bool {
		return !prints(words) && !listed(bystanders, words[0]) &&
			(listed(builders, words[0]) || slices.ContainsFunc(words[1:min(len(words), 3)], func(word string) bool { return listed(buildWords, word) }))
	})
}

// readIntent reports whether all the commands that matter show some text, and whether the first does.
func readIntent(argv []string) (onlyPrints, printsFirst bool) {
	commands := commandWords(argv)
	waits := len(commands) > 0 && commands[len(commands)-1][0] == "sleep"
	commands = slices.DeleteFunc(commands, func(words []string) bool { return listed(bystanders, words[0]) })
	printsFirst = len(commands) > 0 && prints(commands[0])
	return printsFirst && !waits && !slices.ContainsFunc(commands, func(words []string) bool { return !prints(words) }), printsFirst
}

// wasAskedFor reports whether the output is text that the caller wanted to read, by the command or by its looks.
func wasAskedFor(s sample, opt Options, running bool) bool {
	failed := opt.Failed || opt.Stopped
	if onlyPrints, printsFirst := readIntent(opt.Argv); onlyPrints || printsFirst && !failed && !running {
		return true
	}
	if ranBuild(opt.Argv) {
		return !failed && isJSON(s)
	}
	if _, known := kindOf(s); known || isJSON(s) {
		return !opt.Stopped && (!failed || !isGrep(s))
	}
	return !failed && (s.opensWith(40, opensSource) || s.opensWith(1, opensFile) || s.opensWith(len(s.lines), isFence))
}

// isFence recognises the start or the end of an example in Markdown.
func isFence(line []byte) bool { return text.Starts(line, "```") }

// isJSON recognises one array or object, and not a log with an object to a line.
func isJSON(s sample) bool {
	if len(s.lines) == 0 {
		return false
	}
	first, last := s.lines[0], s.lines[len(s.lines)-1]
	if len(s.lines) == 1 {
		return text.StartsAny(first, `{"`, `[{`, `["`, `[[`)
	}
	return len(first) == 1 && len(last) == 1 && bytes.ContainsAny(first, "[{") && bytes.ContainsAny(last, "]}")
}

// IsStopStatus reports whether an exit code is what timeout(1) gives, or a shell for a command that a signal ended.
func IsStopStatus(code int) bool { return code == 124 || code > 128 && code <= 128+31 }
