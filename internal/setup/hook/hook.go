// Package hook is what `taskctl setup --wrap-shell` has a client call once its own shell
// has run a command. It keeps the output, and gives the model the brief view of it.
// It runs no command, and when it fails the client's own answer stands.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/format"
	"taskd/internal/task"
)

const (
	// A daemon that hangs costs each command this much, and a second for each daemonPace.
	daemonTimeout = 4 * time.Second
	daemonPace    = 8 << 20
	// maxCommand cuts a long here-document, which would not fit in a request's address.
	maxCommand = 16 << 10
)

// Hook answers one call of a client.
type Hook struct {
	Client   *api.Client
	MaxChars task.Chars // from the environment; zero where the config decides
	In       io.Reader
	Out      *os.File
}

// run is a command that the client's shell has run.
type run struct {
	command, cwd string
	exitCode     *int // nil after a timeout or a signal
	output       *io.SectionReader
	limit        task.Chars // the most that the client passes on uncut
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// reader starts at the beginning each time.
func (r run) reader() io.Reader { return io.NewSectionReader(r.output, 0, r.output.Size()) }

// brief keeps the output and returns the text to show in its place, or "" to leave it.
func (h Hook) brief(ctx context.Context, r run) (string, error) {
	if r.output.Size() == 0 {
		return "", nil
	}
	settings, err := config.Load(h.Client.Home.Config)
	if err != nil {
		return "", err
	}
	r.command = r.command[:min(len(r.command), maxCommand)]
	budget := task.Budget{View: "brief", MaxChars: min(cmp.Or(h.MaxChars, settings.Budget.MaxChars), r.limit)}
	if text, err := h.keepAsTask(ctx, r, budget); err == nil {
		return text, nil
	}
	return keepAsFile(r, settings.Options(budget, 0))
}

func (h Hook) keepAsTask(ctx context.Context, r run, budget task.Budget) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, daemonTimeout+time.Duration(r.output.Size()/daemonPace)*time.Second)
	defer cancel()
	kept, err := h.Client.Import(ctx, api.Origin{Command: r.command, Cwd: r.cwd, ExitCode: r.exitCode}, io.NopCloser(r.reader()))
	if err != nil {
		return "", err
	}
	output, err := h.Client.Output(ctx, task.RefTo(kept.ID), api.OutputQuery{Budget: budget})
	return r.answer(output.View, fmt.Sprintf("taskd task %d", kept.ID)), err
}

// keepAsFile serves where no daemon can be reached, as in a client's sandbox.
func keepAsFile(r run, options format.Options) (string, error) {
	file, err := os.CreateTemp("", "taskd-*.output")
	if err != nil {
		return "", err
	}
	options.Argv = []string{task.Shell, "-c", r.command}
	options.Stopped = r.exitCode == nil
	options.Failed = options.Stopped || *r.exitCode != 0
	view, err := format.Render(format.Source{Data: r.output, Size: r.output.Size(), Path: file.Name()}, options)
	text := r.answer(view, file.Name())
	if err == nil && text != "" {
		_, err = io.Copy(file, r.reader())
	}
	err = cmp.Or(err, file.Close())
	if err != nil || text == "" {
		return "", cmp.Or(err, os.Remove(file.Name()))
	}
	return text, nil
}

// answer ends a view with the place of the whole output. It is "" unless that is shorter than the output.
func (r run) answer(view format.View, place string) string {
	text := strings.TrimSuffix(view.Content, "\n")
	if !strings.Contains(text, place) {
		text += "\n[Kept as " + place + "]"
	}
	// The view is tail where the config has switched condensing off.
	if view.Name == "tail" || int64(len(text))+1 >= r.output.Size() {
		return ""
	}
	return text
}
