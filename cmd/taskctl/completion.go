package main

import (
	"context"
	"embed"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"taskd/internal/format"
	"taskd/internal/task"
)

//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

// completeVerb is what the scripts call. The line reaches it as one argument that no
// parser of options sees, which is why a Tab cannot run it.
const completeVerb = "__complete"

func completionVerb() *cli.Command {
	return verb{
		name: "completion", arguments: "bash|zsh|fish", least: 1, most: 1,
		summary: "print a script that completes verbs, options, ids and names",
		details: "Put the line for your shell in its start-up file; in zsh, after compinit.",
		examples: []string{
			`eval "$(taskctl completion bash)"`,
			`eval "$(taskctl completion zsh)"`,
			"taskctl completion fish | source",
		},
		noJSON: true,
		action: func(in *invocation) error {
			script, err := completionScripts.ReadFile("completion." + in.Args().First())
			if err != nil {
				return task.Errorf(task.Invalid, "there is no completion for %q; name bash, zsh or fish", in.Args().First())
			}
			_, err = os.Stdout.Write(script)
			return err
		},
	}.command()
}

// complete prints what may stand at the end of the line: first the kind of offer,
// then a word and its description on each line. bash also passes the part of the
// line that it will replace, and gets only what is to go there.
func complete(app *cli.App, line string, replaced ...string) error {
	words, _ := splitLine(line)
	if len(words) < 2 {
		return nil
	}
	found := offerFor(context.Background(), app, words[1:len(words)-1], words[len(words)-1])
	var text strings.Builder
	fmt.Fprintln(&text, found.kind)
	for _, c := range found.choices {
		switch {
		case format.Printable(c.word) != c.word:
		case len(replaced) == 0:
			fmt.Fprintf(&text, "%s\t%s\n", c.word, format.Printable(c.about))
		case strings.HasPrefix(c.word, words[len(words)-1]):
			fmt.Fprintln(&text, bashReplacement(strings.TrimSuffix(line, replaced[0]), c.word))
		}
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
