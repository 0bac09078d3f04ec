// Package hook is what `taskctl setup --wrap-shell` has a client call once its own shell
// has run a command. It gives the model the brief view, and keeps the output where the view
// is shorter. It runs no command, and when it fails the client's own answer stands.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"taskd/internal/agent"
	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/format"
	"taskd/internal/format/command"
	"taskd/internal/task"
	"taskd/internal/worktree"
)

const (
	// A daemon that hangs costs each command this much, and a second for each daemonPace.
	daemonTimeout = 4 * time.Second
	daemonPace    = 8 << 20
	// maxCommand cuts a long here-document, which would not fit in a request's address.
	maxCommand = 16 << 10
	// maxNotes is the room, in bytes, for the lines that follow an output or a view.
	maxNotes = 900
)

// Hook answers one call of a client.
type Hook struct {
	Client   *api.Client
	MaxChars task.Chars // from the environment; zero where the config decides
	// OtherHook, if set, gives the file of a hook of the user's that gets the shell's output in a folder, or "".
	OtherHook func(folder string) string
	In        io.Reader
	Out       *os.File
}

// run is a command that the client's shell has run.
type run struct {
	command, cwd string
	folder       string    // in which the client was started
	started      time.Time // or a time before that; zero if unknown
	exitCode     *int      // nil after a timeout or a signal
	output       *io.SectionReader
	partial      bool            // the client has dropped a part of the output
	limit        task.Chars      // the most that the client passes on uncut
	query        api.OutputQuery // the view, its limit and its settings, where the client has chosen them
	// takesView, if set, says whether the client can show this in place of the output.
	takesView    func(view string) bool
	namesTaskctl bool // as the way to the rest, in place of a path
	takesNotes   bool // the client can add lines to the output as it is
}

// reply is what changes in the client's answer. Either part can be empty.
type reply struct {
	view  string // in place of the output
	notes string // after it
}

// after gives the whole text that stands for an output, or "" to leave that.
func (p reply) after(output string) string {
	if p == (reply{}) {
		return ""
	}
	return joinLines(cmp.Or(p.view, output), p.notes)
}

func joinLines(texts ...string) string {
	for i := range texts {
		texts[i] = strings.TrimSuffix(texts[i], "\n")
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// reader starts at the beginning each time.
func (r run) reader() io.Reader { return io.NewSectionReader(r.output, 0, r.output.Size()) }

// answer calls the daemon only for output that is shortened, for a build or test, or about background tasks.
func (h Hook) answer(ctx context.Context, r run) (p reply, err error) {
	settings, err := config.Load(h.Client.Home.Config)
	if err == nil {
		settings, err = settings.Override(r.query.Set)
	}
	if err != nil {
		return p, err
	}
	project, _ := worktree.Project(r.folder) // without one, a task belongs where it ran
	background := agent.Background{Client: h.Client, Project: project}
	var awaited []int64
	if r.takesNotes {
		awaited = background.IDs()
	}
	r.query.View, r.query.MaxChars = cmp.Or(r.query.View, "brief"), min(cmp.Or(r.query.MaxChars, h.MaxChars, settings.Budget.MaxChars), r.limit-maxNotes)
	options := r.withHints(settings.Options(r.query.Budget, 0))
	plain := command.ParseText(r.command).WantsPlain()
	shortens := !plain && r.shortens(options, h.Client.Home.Output(longID))
	if !shortens && awaited == nil || h.OtherHook != nil && h.OtherHook(r.folder) != "" {
		return p, nil
	}

	ctx, cancel := context.WithTimeout(ctx, daemonTimeout+time.Duration(r.output.Size()/daemonPace)*time.Second)
	defer cancel()
	if shortens {
		expireCopies(settings.Limits.Retention)
		if p.view, err = h.keepAsTask(ctx, r, r.origin(project)); err != nil {
			p.view, err = keepAsFile(r, options)
			return p, err
		}
	}
	p.notes = joinLines(p.notes, background.Tell(ctx, awaited, func(text string) bool { return len(p.notes)+len(text) < maxNotes }))
	return p, nil
}

func (r run) withHints(options format.Options) format.Options {
	options.Argv = []string{task.Shell, "-c", r.command}
	options.Stopped = r.exitCode == nil || format.IsStopStatus(*r.exitCode)
	options.Failed = options.Stopped || *r.exitCode != 0
	return options
}

func (r run) origin(project string) api.Origin {
	text := command.WithoutValues(r.command)
	return api.Origin{Command: text[:min(len(text), maxCommand)], Cwd: r.cwd, Project: project, ExitCode: r.exitCode, Wrapped: true}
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

func (h Hook) keepAsTask(ctx context.Context, r run, origin api.Origin) (string, error) {
	kept, err := h.Client.Import(ctx, origin, io.NopCloser(r.reader()))
	if err != nil {
		return "", err
	}
	output, err := h.Client.Output(ctx, task.RefTo(kept.ID), r.query)
	if err != nil {
		return "", err
	}
	return r.text(output.View, kept.OutputPath, kept.ID), nil
}

// text has a view say once where the whole output is, and in which task unless id is 0.
// It is "" unless that is shorter than the output, and the client takes it.
func (r run) text(view format.View, path string, id int64) string {
	text, place := strings.TrimSuffix(view.Content, "\n"), format.FullOutput(path)
	switch {
	case id == 0 && !strings.Contains(text, place):
		text += "\n[Kept" + place + "]"
	case id == 0:
	case r.namesTaskctl:
		if text = strings.Replace(text, place, "", 1); len(view.Gaps) > 0 {
			text += fmt.Sprintf("\n[Omitted lines: taskctl output %d --lines A:B]", id)
		}
	case strings.Contains(text, place):
		text = strings.Replace(text, place, fmt.Sprintf(". Kept as task %d%s", id, place), 1)
	default:
		text += fmt.Sprintf("\n[Kept as task %d%s]", id, place)
	}
	if r.partial {
		text += "\n[The client has dropped the middle of this output, also from the file. To see all, send it to a file.]"
	}
	// The view is tail where the config has switched condensing off.
	if view.Name == "tail" || int64(len(text))+1 >= r.output.Size() || r.takesView != nil && !r.takesView(text) {
		return ""
	}
	return text
}
