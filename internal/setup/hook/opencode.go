package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const openCodeLimit = 49_000

// OpenCode answers the plugin with the text to show, or with nothing.
func (h Hook) OpenCode(ctx context.Context) error {
	var event struct {
		Directory string
		Args      struct{ Command, Workdir string }
		Output    string
		Exit      *int
		Started   time.Time
		// OutputPath is set where Output is only the end.
		OutputPath string
	}
	if err := json.NewDecoder(h.In).Decode(&event); err != nil {
		return err
	}
	var notes string
	if i := strings.LastIndex(event.Output, "\n\n<shell_metadata>\n"); i >= 0 && event.Exit == nil {
		event.Output, notes = event.Output[:i], event.Output[i:]
	} else if event.Exit != nil {
		notes = fmt.Sprintf("\nExit code %d", *event.Exit)
	}
	if event.Output == "(no output)" {
		event.Output = ""
	}
	r := run{
		command: event.Args.Command, cwd: resolve(event.Directory, event.Args.Workdir), folder: event.Directory, started: event.Started,
		exitCode: event.Exit, output: section(event.Output), limit: openCodeLimit, takesNotes: true,
	}
	if event.OutputPath != "" {
		file, err := os.Open(event.OutputPath)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		r.output = io.NewSectionReader(file, 0, size)
	}
	p, err := h.answer(ctx, r)
	text := p.after(event.Output)
	if err != nil || text == "" {
		return err
	}
	_, err = h.Out.WriteString(text + notes)
	return err
}
