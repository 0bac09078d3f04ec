package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// What Claude Code passes on of a command's output, less a margin.
const (
	claudeLimit        = 29_000
	claudeFailureLimit = 9_800
)

// ClaudeCode replaces the content of Out, the file to which Claude Code's script has just
// written. Nothing is held back while a command runs, so a server's lines arrive at once,
// and a command that is killed leaves all that it printed. The file of a background
// command stays as it is, since the model reads it with tools of its own.
func (h Hook) ClaudeCode(ctx context.Context, script string, exitCode int) error {
	file, path, err := reopen(h.Out)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil || !before.Mode().IsRegular() || isImage(file) {
		return err
	}
	session := h.claudeSession(os.Getenv("CLAUDE_CODE_SESSION_ID"))
	r := run{
		command: claudeCommand(script), exitCode: &exitCode, output: io.NewSectionReader(file, 0, before.Size()), limit: claudeLimit,
		started: bashTime(os.Getenv("TASKD_STARTED")), takesNotes: !session.inBackground(path),
		takesView: func(string) bool { return !session.inBackground(path) },
	}
	r.cwd, _ = os.Getwd() // only a note on the task
	r.folder = cmp.Or(session.project(), r.cwd)
	if exitCode != 0 {
		r.limit = claudeFailureLimit
	}
	p, err := h.answer(ctx, r)
	if err != nil || p == (reply{}) {
		return err
	}
	if p.view == "" {
		return h.appendNotes(r.output, p.notes)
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
	_, failed := h.Out.WriteString(p.after("") + "\n" + string(late))
	return errors.Join(err, failed)
}

func (h Hook) appendNotes(output *io.SectionReader, notes string) error {
	last := make([]byte, 1)
	if n, _ := output.ReadAt(last, output.Size()-1); n == 1 && last[0] != '\n' {
		notes = "\n" + notes
	}
	_, err := h.Out.WriteString(notes + "\n")
	return err
}

// bashTime reads EPOCHREALTIME, whose point is the locale's. Before bash 5 it is empty.
func bashTime(text string) time.Time {
	micro, err := strconv.ParseInt(strings.NewReplacer(".", "", ",", "").Replace(text), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(micro)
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
