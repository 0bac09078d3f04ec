package command

import (
	"path"
	"slices"
	"strings"
)

// A wrapper runs the command that its arguments name.
type wrapper struct {
	valued   string // its options that take the next word as their value
	operands int    // words of its own before the command
}

var wrappers = map[string]wrapper{
	"sudo":     {valued: "-u -g -h -p -C -D -R -T -U --user --group"},
	"doas":     {valued: "-u -C"},
	"env":      {valued: "-u -C --unset --chdir"},
	"time":     {valued: "-f -o"},
	"timeout":  {valued: "-s -k --signal --kill-after", operands: 1},
	"gtimeout": {valued: "-s -k --signal --kill-after", operands: 1},
	"nice":     {valued: "-n"},
	"ionice":   {valued: "-c -n"},
	"taskset":  {operands: 1},
	"flock":    {valued: "-w -E", operands: 1},
	"stdbuf":   {valued: "-i -o -e"},
	"xargs":    {valued: "-I -n -P -L -d -s -a -E"},
	"xvfb-run": {valued: "-s -n -f -e"},
	"exec":     {valued: "-a"},
	"nohup":    {}, "setsid": {}, "command": {}, "builtin": {}, "unbuffer": {}, "caffeinate": {}, "cross-env": {},

	"npx":       {valued: "-p --package -w --workspace"},
	"npm exec":  {valued: "-p --package -w --workspace"},
	"bunx":      {valued: "-p --package"},
	"pnpm exec": {}, "pnpm dlx": {}, "pnpx": {}, "yarn exec": {}, "yarn dlx": {}, "bun x": {},

	"uv run":         {valued: "-p --python --with --with-requirements --extra --group --package --project --directory --env-file"},
	"uvx":            {valued: "-p --python --with --from"},
	"conda run":      {valued: "-n -p --name --prefix"},
	"micromamba run": {valued: "-n -p --name --prefix"},
	"coverage run":   {valued: "--source --rcfile --include --omit"},
	"poetry run":     {}, "pipenv run": {}, "pdm run": {}, "pipx run": {}, "rye run": {},

	"bundle exec": {}, "mise exec": {}, "go tool": {},
	"direnv exec": {operands: 1},
	"rustup run":  {operands: 1},
	"docker exec": {valued: "-e --env -u --user -w --workdir --env-file", operands: 1},
	"podman exec": {valued: "-e --env -u --user -w --workdir --env-file", operands: 1},
}

func listed(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// programAt returns the index of the word that names the program which does the work.
func programAt(words []string) (at int) {
	for {
		next := at + wrapperLength(words[at:])
		if next == at || next >= len(words) {
			return at
		}
		at = next
	}
}

// wrapperLength counts the words of the wrapper that words start with.
func wrapperLength(words []string) int {
	program, at := path.Base(words[0]), 1
	if isPython(program) {
		for at < len(words) && strings.HasPrefix(words[at], "-") && words[at] != "-c" {
			switch words[at] {
			case "-m":
				return at + 1
			case "-W", "-X":
				at++
			}
			at++
		}
		return 0
	}
	w, found := wrappers[program]
	if !found && len(words) > 1 {
		w, found = wrappers[program+" "+words[1]]
		at++
	}
	if !found || program == "command" && len(words) > 1 && strings.EqualFold(words[1], "-v") {
		return 0
	}
	for ; at < len(words); at++ {
		switch word := words[at]; {
		case listed(w.valued, word):
			at++
		case strings.HasPrefix(word, "-"), isSetting(word):
		case w.operands > 0:
			w.operands--
		default:
			return at
		}
	}
	return 0
}

func isPython(program string) bool {
	return listed("python pypy", strings.TrimRight(program, "0123456789."))
}

// isSetting recognises NAME=value.
func isSetting(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

func isShell(program string) bool { return listed("sh bash zsh dash ash ksh mksh fish", program) }

// scriptAt returns the index of the script of a shell's -c, or 0.
func scriptAt(words []string) int {
	if !isShell(path.Base(words[0])) {
		return 0
	}
	found := false
	for at := 1; at < len(words); at++ {
		switch word := words[at]; {
		case strings.HasPrefix(word, "--"):
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "+"):
			found = found || strings.Contains(word, "c")
			if strings.HasSuffix(word, "o") || strings.HasSuffix(word, "O") {
				at++
			}
		case found:
			return at
		default:
			return 0
		}
	}
	return 0
}

// valuedOptions come before a program's verb and take the next word.
var valuedOptions = map[string]string{
	"git": "-C -c --git-dir --work-tree", "go": "-C", "make": "-C -f -I", "gmake": "-C -f -I", "ninja": "-C -f",
	"npm": "-w --workspace --prefix", "pnpm": "-C --dir -F --filter", "yarn": "--cwd", "bun": "--cwd -F --filter",
	"kubectl": "-n --namespace --context", "mvn": "-f -pl -P", "mvnw": "-f -pl -P", "gradle": "-p -x", "gradlew": "-p -x",
	"taskctl": "--home", "node": "-r --require --import -e -p", "python": "-W -X -c", "python3": "-W -X -c",
}

// operands returns the arguments that are no options.
func (s Step) operands() (operands []string) {
	for at := 1; at < len(s.Words); at++ {
		switch word := s.Words[at]; {
		case listed(valuedOptions[s.Words[0]], word):
			at++
		case word == "-" || !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+"):
			operands = append(operands, word)
		}
	}
	return operands
}

// verb returns the first operand, if there is one.
func (s Step) verb() string {
	if operands := s.operands(); len(operands) > 0 {
		return operands[0]
	}
	return ""
}

func (s Step) has(options ...string) bool {
	return slices.ContainsFunc(s.Words[1:], func(word string) bool { return slices.Contains(options, word) })
}
