package hook

import (
	"fmt"
	"io"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/format/command"
	"taskd/internal/history"
	"taskd/internal/task"
)

// run is a command that the client's shell has run.
type run struct {
	command, cwd string
	folder       string    // in which the client was started
	started      time.Time // or a time before that; zero if unknown
	exitCode     *int      // nil after a timeout or a signal
	output       *io.SectionReader
	partial      bool            // the client has dropped a part of the output
	footer       string          // ends a view
	limit        task.Chars      // the most that the client passes on uncut
	query        api.OutputQuery // the view, its limit and its settings, where the client has chosen them
	// takesView, if set, says whether the client can show this in place of the output.
	takesView    func(view string) bool
	namesTaskctl bool // as the way to the rest, in place of a path
	takesNotes   bool // the client can add lines to the output as it is
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// reader starts at the beginning each time.
func (r run) reader() io.Reader { return io.NewSectionReader(r.output, 0, r.output.Size()) }

func (r run) withHints(options format.Options) format.Options {
	options.Argv = r.argv()
	options.Stopped = r.exitCode == nil || format.IsStopStatus(*r.exitCode)
	options.Failed = options.Stopped || *r.exitCode != 0
	return options
}

func (r run) origin(project string) api.Origin {
	text := command.WithoutValues(r.command)
	return api.Origin{
		Command: text[:min(len(text), maxCommand)], Cwd: r.cwd, Project: project, ExitCode: r.exitCode, Wrapped: true,
		Started: r.started, Stopped: r.exitCode == nil, Partial: r.partial,
	}
}

// longID stands for the id of a task that is not made yet, where only the length of a view counts.
const longID = 99_999_999

// shortens tries the view out before anything is stored.
func (r run) shortens(options format.Options, path string) bool {
	view, err := r.render(options, path)
	return err == nil && r.text(view, path, longID) != ""
}

func (r run) render(options format.Options, path string) (format.View, error) {
	return format.Render(format.Source{Data: r.output, Size: r.output.Size(), Path: path}, options)
}

// text has a view say once where the whole output is, and in which task unless id is 0.
// It is "" unless that is shorter than the output, and the client takes it.
func (r run) text(view format.View, path string, id int64) string {
	text, place := strings.TrimSuffix(view.Content, "\n"), format.FullOutput(path)
	switch {
	case id == 0 && !strings.Contains(text, place):
		text += "\n[Kept" + place + "]"
	case id == 0:
	case r.namesTaskctl && len(view.Gaps) == 0:
		text = view.Content
	case r.namesTaskctl:
		text = strings.Replace(text, place, "", 1) + fmt.Sprintf("\n[Omitted lines: taskctl output %d --lines A:B]", id)
	case strings.Contains(text, place):
		text = strings.Replace(text, place, fmt.Sprintf(". Kept as task %d%s", id, place), 1)
	default:
		text += fmt.Sprintf("\n[Kept as task %d%s]", id, place)
	}
	text += r.footer
	// The view is tail where auto knows no kind for the output.
	if view.Name == "tail" || int64(len(text))+1 >= r.output.Size() || r.takesView != nil && !r.takesView(text) {
		return ""
	}
	return text
}

// keepsOutcome reports whether the command built or tested.
func (r run) keepsOutcome() bool {
	end, _ := io.ReadAll(io.NewSectionReader(r.output, max(r.output.Size()-history.SampleBytes, 0), history.SampleBytes))
	return history.Concerns(r.argv(), end)
}

func (r run) argv() []string { return []string{task.Shell, "-c", r.command} }
