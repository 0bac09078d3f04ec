// Package agent holds what the MCP server and the wrapped shell share. It is a client of the API.
package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"taskd/internal/api"
	"taskd/internal/task"
)

const (
	mostTold = 5 // in one answer; one more line counts the rest
	// staleAge is when another project's mark is checked for a task that was removed.
	staleAge = 24 * time.Hour
)

// Background is the tasks that agents have started in a project, and of whose end none has heard.
//
// Each is an empty file in the home, named PROJECT-HASH.ID. So a command in a project without
// any costs no call to the daemon, and of two processes only the one that deletes the file tells.
// An answer can do without all this, so nothing here fails.
type Background struct {
	Client  *api.Client
	Project string
}

func (b Background) folder() string { return filepath.Join(b.Client.Home.Dir, "background") }

func (b Background) prefix() string { return fmt.Sprintf("%.8x.", sha256.Sum256([]byte(b.Project))) }

func (b Background) mark(id int64) string {
	return filepath.Join(b.folder(), b.prefix()+strconv.FormatInt(id, 10))
}

// Add notes a task that goes on after the answer that started it.
func (b Background) Add(ctx context.Context, id int64) {
	b.dropOneStale(ctx)
	_ = os.Mkdir(b.folder(), 0o700)
	_ = os.WriteFile(b.mark(id), nil, 0o600)
}

// dropOneStale keeps the marks of projects that no agent returns to from adding up.
func (b Background) dropOneStale(ctx context.Context) {
	marks, _ := os.ReadDir(b.folder())
	for _, mark := range marks {
		info, err := mark.Info()
		if err != nil || time.Since(info.ModTime()) < staleAge {
			continue
		}
		path := filepath.Join(b.folder(), mark.Name())
		_, id, _ := strings.Cut(mark.Name(), ".")
		if _, err := b.Client.Status(ctx, task.Ref(id)); task.NotFound.Is(err) {
			_ = os.Remove(path)
		} else {
			_ = os.Chtimes(path, time.Time{}, time.Now())
		}
		return
	}
}

// Drop takes a task out, and reports whether it was still there.
func (b Background) Drop(id int64) bool { return os.Remove(b.mark(id)) == nil }

// IDs lists the tasks in rising order.
func (b Background) IDs() (ids []int64) {
	marks, _ := os.ReadDir(b.folder())
	prefix := b.prefix()
	for _, mark := range marks {
		if id, err := strconv.ParseInt(strings.TrimPrefix(mark.Name(), prefix), 10, 64); err == nil && strings.HasPrefix(mark.Name(), prefix) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Tell gives a line for each of the tasks that has ended unasked, the failures first, and drops
// them. Those whose lines do not fit wait for the next answer.
func (b Background) Tell(ctx context.Context, ids []int64, fits func(text string) bool) (text string) {
	ended := b.ended(ctx, ids)
	for i := range ended {
		line, covered := "", ended[i:i+1]
		if i == mostTold && len(ended) > mostTold+1 {
			line, covered = countLine(ended[i:]), ended[i:]
		} else {
			line = b.endLine(ctx, &ended[i])
		}
		longer := strings.TrimPrefix(text+"\n"+line, "\n")
		if ctx.Err() != nil || !fits(longer) {
			break
		}
		for j := range covered {
			if b.Drop(covered[j].ID) {
				text = longer
			}
		}
		if len(covered) > 1 {
			break
		}
	}
	return text
}

func (b Background) ended(ctx context.Context, ids []int64) []task.Task {
	if len(ids) == 0 {
		return nil
	}
	unfinished := task.Selector{Project: task.Text(b.Project), States: []string{string(task.Queued), string(task.Running), string(task.Paused)}}
	page, err := b.Client.List(ctx, api.ListQuery{Selector: unfinished, Limit: len(ids)})
	if err != nil {
		return nil
	}
	var failed, succeeded []task.Task
	for _, id := range ids {
		if slices.ContainsFunc(page.Tasks, func(t task.Task) bool { return t.ID == id }) {
			continue
		}
		switch t, err := b.Client.Status(ctx, task.RefTo(id)); {
		case task.NotFound.Is(err), err == nil && t.State == task.Killed:
			b.Drop(id)
		case err != nil || !t.State.Final():
		case t.State == task.Succeeded:
			succeeded = append(succeeded, t)
		default:
			failed = append(failed, t)
		}
	}
	return append(failed, succeeded...)
}
