// Package hook is what `taskctl setup --wrap-shell` has a client call once its own shell
// has run a command. It gives the model the brief view, and keeps the output where the view
// is shorter. It runs no command, and when it fails the client's own answer stands.
package hook

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"taskd/internal/agent"
	"taskd/internal/api"
	"taskd/internal/config"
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

// answer calls the daemon only for output that is shortened, for a build or test, or about background tasks.
func (h Hook) answer(ctx context.Context, r run) (p reply, err error) {
	settings, err := config.Load(h.Client.Home.Config)
	if err == nil {
		settings, err = settings.Override(r.query.Set)
	}
	if err != nil {
		return p, err
	}
	r.query.View = cmp.Or(r.query.View, "brief")
	r.query.MaxChars = min(cmp.Or(r.query.MaxChars, h.MaxChars, settings.Budget.MaxChars), r.limit-maxNotes)
	options := r.withHints(settings.Options(r.query.Budget, 0))
	if !options.Condense.Enabled {
		return p, nil
	}
	plain := command.ParseText(r.command).WantsPlain()
	r.takesNotes = r.takesNotes && !plain
	shortens := !plain && r.shortens(options, h.Client.Home.Output(longID))
	compares := !shortens && r.keepsOutcome()

	project, _ := worktree.Project(r.folder) // without one, a task belongs where it ran
	background := agent.Background{Client: h.Client, Project: project}
	var awaited []int64
	if shortens || r.takesNotes {
		awaited = background.IDs()
	}
	if !shortens && !compares && awaited == nil || h.OtherHook != nil && h.OtherHook(r.folder) != "" {
		return p, nil
	}

	ctx, cancel := context.WithTimeout(ctx, daemonTimeout+time.Duration(r.output.Size()/daemonPace)*time.Second)
	defer cancel()
	if compares {
		p.notes = h.compare(ctx, r, r.origin(project))
	} else if shortens {
		expireCopies(settings.Limits.Retention)
		if p.view, err = h.keepAsTask(ctx, r, r.origin(project)); err != nil {
			p.view, err = keepAsFile(r, options)
			return p, err
		}
	}
	if p.view != "" || r.takesNotes {
		p.notes = joinLines(p.notes, background.Tell(ctx, awaited, p.hasRoom))
	}
	return p, nil
}

func (p reply) hasRoom(note string) bool { return len(p.notes)+len(note) < maxNotes }

// compare keeps the outcome of a run without its output, and gives what earlier runs tell of it.
func (h Hook) compare(ctx context.Context, r run, origin api.Origin) string {
	compared, _ := h.Client.Compare(ctx, origin, io.NopCloser(r.reader())) // the answer can do without
	var p reply
	for _, line := range compared.Lines {
		if r.takesNotes && p.hasRoom(line) {
			p.notes = joinLines(p.notes, line)
		}
	}
	return p.notes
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
