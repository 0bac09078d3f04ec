package format

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"taskd/internal/format/command"
)

// A grepCommand is what the command line tells of a search. It only moves a cut
// or keeps lines apart, so a wrong reading makes no view false.
type grepCommand struct {
	patterns   []*regexp.Regexp
	unnumbered bool // it asked for no line numbers, so what looks like one is text
}

// searchers are the programs that print the lines which match.
var searchers = []string{"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack"}

func readGrepCommand(argv []string) (search grepCommand) {
	searches, numbered := 0, false
	for _, step := range command.Parse(argv).Steps {
		words := step.Words
		at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(searchers, path.Base(word)) })
		if at < 0 {
			continue
		}
		program := path.Base(words[at])
		flags, patterns := grepArguments(program, words[at+1:])
		for _, pattern := range patterns {
			if compiled, err := regexp.Compile(inRE2(pattern, program, flags)); err == nil && !strings.Contains(flags, "v") {
				search.patterns = append(search.patterns, compiled)
			}
		}
		// The others number their lines on a terminal, and git where its config says so.
		numbered = numbered || strings.Contains(flags, "n") || !strings.HasSuffix(program, "grep") || slices.Contains(words[:at], "git")
		searches++
	}
	search.unnumbered = searches > 0 && !numbered
	return search
}

// grepArguments returns the short options, long ones in their short form, and the patterns.
func grepArguments(program string, words []string) (flags string, patterns []string) {
	short := map[string]string{
		"--regexp": "e", "--file": "f", "--ignore-case": "i", "--smart-case": "S", "--fixed-strings": "F", "--extended-regexp": "E",
		"--perl-regexp": "P", "--word-regexp": "w", "--invert-match": "v", "--line-number": "n", "--max-count": "m",
		"--after-context": "A", "--before-context": "B", "--context": "C",
		"--include": "g", "--exclude": "g", "--exclude-dir": "g", "--glob": "g", "--type": "t", "--type-not": "t",
	}
	withValue := "efmABCdDgt"
	if program == "rg" {
		withValue += "TjMrE"
	}
	var operands []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if word == "--" {
			operands = append(operands, words...)
			break
		}
		letters, isOption := strings.CutPrefix(word, "-")
		if !isOption {
			operands = append(operands, word)
			continue
		}
		if name, value, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") {
			letters = short[name]
			if letters != "" {
				letters += value
			}
		}
		at := strings.IndexAny(letters, withValue)
		if at < 0 {
			flags += letters
			continue
		}
		value := letters[at+1:]
		if value == "" && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		flags += letters[:at+1]
		if letters[at] == 'e' {
			patterns = append(patterns, value)
		}
	}
	if !strings.ContainsAny(flags, "ef") {
		patterns = operands[:min(len(operands), 1)]
	}
	return flags, patterns
}

// inRE2 rewrites a pattern for package regexp.
func inRE2(pattern, program, flags string) string {
	switch {
	case program == "fgrep" || strings.Contains(flags, "F"):
		pattern = regexp.QuoteMeta(pattern)
	case (program == "grep" || program == "zgrep") && !strings.ContainsAny(flags, "EP"):
		swaps := []string{`\\`, `\\`, `\<`, `\b`, `\>`, `\b`}
		for _, sign := range "|+?(){}" { // a basic pattern escapes them to make them special
			swaps = append(swaps, `\`+string(sign), string(sign), string(sign), `\`+string(sign))
		}
		pattern = strings.NewReplacer(swaps...).Replace(pattern)
	default:
		pattern = strings.NewReplacer(`\\`, `\\`, `\<`, `\b`, `\>`, `\b`).Replace(pattern)
	}
	if strings.Contains(flags, "w") {
		pattern = `\b(?:` + pattern + `)\b`
	}
	smartCase := (program == "ag" || strings.Contains(flags, "S")) && pattern == strings.ToLower(pattern)
	if smartCase || strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	return pattern
}
