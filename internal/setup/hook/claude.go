package hook

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
)

// What Claude Code passes on of a command's output, less a margin.
const (
	claudeLimit        = 29_000
	claudeFailureLimit = 9_800
)

// ClaudeCode replaces the content of Out, the file to which Claude Code's script has just
// written. Nothing is held back while a command runs, so a server's lines arrive at once,
// and a command that is killed leaves all that it printed.
func (h Hook) ClaudeCode(ctx context.Context, script string, exitCode int) error {
	file, err := reopen(h.Out)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil || !before.Mode().IsRegular() || isImage(file) {
		return err
	}
	r := run{command: claudeCommand(script), exitCode: &exitCode, output: io.NewSectionReader(file, 0, before.Size()), limit: claudeLimit}
	r.cwd, _ = os.Getwd() // only a note on the task
	if exitCode != 0 {
		r.limit = claudeFailureLimit
	}
	text, err := h.brief(ctx, r)
	if err != nil || text == "" {
		return err
	}
	// A process that the command left behind may have written more meanwhile.
	after, err := file.Stat()
	if err != nil {
		return err
	}
	late, err := io.ReadAll(io.NewSectionReader(file, before.Size(), after.Size()-before.Size()))
	if err != nil {
		return err
	}
	if err := h.Out.Truncate(0); err != nil {
		return err
	}
	_, err = h.Out.Seek(0, io.SeekStart)
	_, failed := h.Out.WriteString(text + "\n" + string(late))
	return errors.Join(err, failed)
}

// isImage reports output that Claude Code shows to the model as a picture.
func isImage(file *os.File) bool {
	const mark = "data:image/"
	start := make([]byte, len(mark))
	n, _ := file.ReadAt(start, 0)
	return string(start[:n]) == mark
}

// claudeCommand takes the model's command out of the script that sets the shell up for
// it: SETUP && eval 'COMMAND' [< /dev/null] && pwd -P >| FILE.
func claudeCommand(script string) string {
	word := regexp.MustCompile(`&& eval ((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+)`).FindStringSubmatch(script)
	if word == nil {
		return script
	}
	return regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|\\.`).ReplaceAllStringFunc(word[1], func(part string) string {
		switch part[0] {
		case '\\':
			return part[1:]
		case '"':
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`").Replace(part[1 : len(part)-1])
		}
		return part[1 : len(part)-1]
	})
}
