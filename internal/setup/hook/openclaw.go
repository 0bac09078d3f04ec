package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"taskd/internal/api"
	"taskd/internal/task"
)

// openClawLimit is the longest text that OpenClaw takes back from a plugin.
const openClawLimit = 100_000

// OpenClaw answers the plugin in integrations/openclaw, in the form of `condense --json`.
func (h Hook) OpenClaw(ctx context.Context) error {
	var event struct {
		Command, Output string
		ExitCode        *int
		Partial         bool
		View            string
		MaxChars        task.Chars
		Set             []string
	}
	if err := json.NewDecoder(h.In).Decode(&event); err != nil {
		return err
	}
	cwd, _ := os.Getwd() // only a note on the task
	p, err := h.answer(ctx, run{
		command: event.Command, cwd: cwd, folder: cwd, exitCode: event.ExitCode, output: section(event.Output), limit: openClawLimit,
		query:   api.OutputQuery{Budget: task.Budget{View: event.View, MaxChars: event.MaxChars}, Set: event.Set},
		partial: event.Partial, namesTaskctl: true, takesNotes: true,
	})
	if err != nil {
		return err
	}
	return json.NewEncoder(h.Out).Encode(map[string]string{"view": event.View, "content": cmp.Or(p.view, event.Output), "notes": p.notes})
}
