package command

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// noValue stands where a value was taken out.
const noValue = "…"

// WithoutValues returns a script with "…" for the value of each variable that it sets,
// as in PGPASSWORD=x psql, export X=y, env X=y, docker run -e X=y, ssh host 'X=y make'
// and a here-document, and for what an argument calls a secret. The rest stays as typed.
func WithoutValues(script string) string { return withoutValues(script, 0) }

// A cut replaces a part of a script.
type cut struct {
	from, to int
	with     string
}

// anySetting finds what may be a setting in text that is not valid shell.
var anySetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)((?:^|[\s;&|('"])[A-Za-z_]\w*\+?=)(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.|[^\s;&|'"\\])+`)
})

func withoutValues(script string, depth int) string {
	file, err := parse(script)
	if err != nil || depth == maxDepth {
		return withoutSecrets(anySetting().ReplaceAllString(script, "${1}"+noValue))
	}
	var cuts []cut
	replace := func(node syntax.Node, with string) {
		from, to := span(script, node)
		cuts = append(cuts, cut{from, to, with})
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			switch {
			case node.Array != nil:
				replace(node.Array, noValue)
			case node.Value == nil:
			case node.Name != nil:
				replace(node.Value, noValue)
			case isSetting(spell(script, node.Value)): // export "X=y"
				replace(node.Value, nameOnly(spell(script, node.Value)))
			}
		case *syntax.Redirect:
			if node.Hdoc != nil {
				from, to := span(script, node.Hdoc)
				replace(node.Hdoc, withoutValues(script[from:to], depth+1))
			} else if node.Op == syntax.WordHdoc {
				text := spell(script, node.Word)
				if without := withoutValues(text, depth+1); without != text {
					replace(node.Word, quoted(without))
				}
			}
		case *syntax.CallExpr:
			words := spellAll(script, node.Args)
			for at, word := range wordsWithoutValues(words, depth) {
				if word != words[at] {
					replace(node.Args[at], quoted(word))
				}
			}
		}
		return true
	})
	slices.SortStableFunc(cuts, func(a, b cut) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, c := range cuts {
		if c.from >= done {
			out.WriteString(script[done:c.from] + c.with)
			done = c.to
		}
	}
	return out.String() + script[done:]
}

func wordsWithoutValues(words []string, depth int) []string {
	if len(words) == 0 {
		return words
	}
	words = slices.Clone(words)
	start := programAt(words)
	program, script := path.Base(words[start]), start+scriptAt(words[start:])
	for at, word := range words {
		option, value, _ := strings.Cut(word, "=")
		switch {
		case at > start && (at == script || program == "eval"):
			words[at] = withoutValues(word, depth+1)
		case isSetting(word) && (at <= start || program == "env" || listed(settingOptions, words[at-1])):
			words[at] = nameOnly(word)
		case listed(settingOptions, option) && isSetting(value):
			words[at] = option + "=" + nameOnly(value)
		case at > start && listed(commandRunners, program):
			words[at] = withoutValues(word, depth+1)
		}
		if at > start && isSecret(program, words[at-1], word) {
			words[at] = noValue
		} else if words[at] == word {
			words[at] = withoutSecrets(word)
		}
	}
	return words
}

// settingOptions are followed by NAME=value.
const settingOptions = "-e --env --build-arg"

// commandRunners take a command somewhere among their arguments, as words or as shell text.
const commandRunners = "ssh sshpass su runuser chroot nsenter flock script watch xargs parallel find tmux screen " +
	"docker docker-compose podman nerdctl kubectl oc lxc vagrant gcloud nix nix-shell srun sbatch taskctl"

func nameOnly(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name + "=" + noValue
}

func quoted(word string) string {
	if !strings.ContainsAny(word, " \t\n'\"\\;&|<>()$`") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
