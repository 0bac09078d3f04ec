package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"taskd/internal/task"
)

func get(path string, query parameters) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func post(path string, body any) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func once(r request) request {
	r.unrepeatable = true
	return r
}

// throughKeeper marks a request whose answer waits for something that a keeper does.
func throughKeeper(r request) request {
	r.needsKeeper = true
	return r
}

// NewRequestID starts with the time, so that the index of ids grows at its end.
func NewRequestID() string { return fmt.Sprintf("%x-%x", time.Now().UnixMicro(), rand.Uint64()) }

// Submit stores one task. However often it has to be sent, it makes one.
func (c *Client) Submit(ctx context.Context, spec task.Spec) (task.Task, error) {
	spec.RequestID = NewRequestID()
	return call[task.Task](ctx, c, post("/v1/tasks", spec))
}

// SubmitBatch stores a task for each of the spec's commands or combinations, all or none.
func (c *Client) SubmitBatch(ctx context.Context, spec task.Spec) (Batch, error) {
	spec.RequestID = NewRequestID()
	return call[Batch](ctx, c, post("/v1/batch", spec))
}

// Run submits a task and returns its view once it has ended, or after wait unless
// that is zero. The spec's budget holds for this answer alone.
func (c *Client) Run(ctx context.Context, spec task.Spec, defaultMaxLines task.Lines, wait time.Duration) (Output, error) {
	spec.RequestID = NewRequestID()
	if wait > 0 {
		ctx = Within(ctx, wait)
	}
	r, addWait := throughKeeper(post("/v1/run", spec)), waiting(wait)
	r.query = parameters{}.number("default_max_lines", int64(defaultMaxLines))
	r.prepare = func(r *request) { addWait(r.query) }
	return call[Output](ctx, c, r)
}

// Retry submits a finished task's command again.
func (c *Client) Retry(ctx context.Context, ref task.Ref, rerun task.Rerun) (task.Task, error) {
	rerun.RequestID = NewRequestID()
	return call[task.Task](ctx, c, post(taskPath(ref, "/retry"), rerun))
}

// RetryAll submits the commands of finished tasks again, all or none.
func (c *Client) RetryAll(ctx context.Context, q RetryRequest) (Batch, error) {
	q.RequestID = NewRequestID()
	return call[Batch](ctx, c, since(2, post("/v1/retry", q)))
}

// Move changes the priority or the group of waiting tasks.
func (c *Client) Move(ctx context.Context, q MoveRequest, v Visitor) error {
	r := since(2, post("/v1/move", q))
	r.unrepeatable = !onlyIDs(q.Selection)
	_, err := c.each(ctx, r, v)
	return err
}

// Summary says how the tasks are going, and why those that failed did.
func (c *Client) Summary(ctx context.Context, q SummaryQuery) (Summary, error) {
	query := parameters{}.selector(q.Selector).number("max_chars", int64(q.MaxChars)).text("metric", q.Metric).flag("only_text", q.OnlyText && q.Metric != "")
	query["task"] = task.Convert[string](q.Tasks)
	return call[Summary](ctx, c, since(2, get("/v1/summary", query)))
}

// Import stores text as the output of a task that never ran.
func (c *Client) Import(ctx context.Context, origin Origin, text io.Reader) (task.Task, error) {
	r := once(post("/v1/import", text))
	r.query = origin.parameters()
	return call[task.Task](ctx, c, r)
}

// Status returns one task.
func (c *Client) Status(ctx context.Context, ref task.Ref) (task.Task, error) {
	return call[task.Task](ctx, c, get(taskPath(ref, ""), nil))
}

// Inspect is Status with a look at the task's processes: a running task has its
// Activity, and LeftBehind lists only those that are still there.
func (c *Client) Inspect(ctx context.Context, ref task.Ref) (task.Task, error) {
	return call[task.Task](ctx, c, get(taskPath(ref, ""), parameters{}.flag("activity", true)))
}

// List returns a page of tasks.
func (c *Client) List(ctx context.Context, q ListQuery) (Page, error) {
	query := parameters{}.selector(q.Selector).text("order", q.Order).number("limit", int64(q.Limit)).number("before", q.Before)
	return call[Page](ctx, c, get("/v1/tasks", query))
}

// Pin turns a name into the id that it stands for now, so that a call which is
// sent again cannot land on a newer task.
func (c *Client) Pin(ctx context.Context, ref task.Ref) (task.Ref, error) {
	if _, isID := ref.ID(); isID {
		return ref, nil
	}
	t, err := c.Status(ctx, ref)
	return task.RefTo(t.ID), err
}

// Output returns a view.
func (c *Client) Output(ctx context.Context, ref task.Ref, q OutputQuery) (output Output, err error) {
	query := parameters{}.budget(q.Budget).number("default_max_lines", int64(q.DefaultMaxLines)).
		number("cursor", q.Cursor).text("lines", q.Lines).text("set", q.Set...).
		text("baseline", string(q.Baseline.Ref)).text("baseline_file", q.Baseline.File).text("encoding", q.Encoding)
	if q.UntilEnd {
		query.text("until", "end")
	}
	if q.Wait > 0 {
		ctx = Within(ctx, q.Wait)
	}
	if q.UntilEnd || q.Wait > 0 {
		if ref, err = c.Pin(ctx, ref); err != nil {
			return output, err
		}
	}
	r, addWait := get(taskPath(ref, "/output"), query), waiting(q.Wait)
	r.needsKeeper = q.UntilEnd || q.Wait > 0
	r.prepare = func(r *request) { addWait(r.query) }
	return call[Output](ctx, c, r)
}

// Search returns the lines of a task's output that match.
func (c *Client) Search(ctx context.Context, ref task.Ref, q SearchQuery) (Found, error) {
	query := parameters{"pattern": {q.Pattern}}.flag("ignore_case", q.IgnoreCase).flag("batch", q.Batch).number("context", int64(q.Context)).
		text("lines", q.Lines).text("encoding", q.Encoding).budget(task.Budget{MaxChars: q.MaxChars, MaxLines: q.MaxLines})
	return call[Found](ctx, c, get(taskPath(ref, "/search"), query))
}

// Kill ends or signals tasks.
func (c *Client) Kill(ctx context.Context, q KillRequest) (killed Tasks, err error) {
	err = c.KillEach(ctx, q, collect(&killed.Tasks))
	return killed, err
}

// KillEach is Kill for any number of tasks.
func (c *Client) KillEach(ctx context.Context, q KillRequest, v Visitor) error {
	r := throughKeeper(post("/v1/kill", q))
	r.unrepeatable = q.Signal != "" || !onlyIDs(q.Selection)
	_, err := c.each(ctx, r, v)
	return err
}

// SetPaused stops or continues tasks.
func (c *Client) SetPaused(ctx context.Context, selection Selection, paused bool) (changed Tasks, err error) {
	err = c.PauseEach(ctx, selection, paused, collect(&changed.Tasks))
	return changed, err
}

// PauseEach is SetPaused for any number of tasks.
func (c *Client) PauseEach(ctx context.Context, selection Selection, paused bool, v Visitor) error {
	r := throughKeeper(post("/v1/"+pauseVerb(paused), selection))
	r.unrepeatable = !onlyIDs(selection)
	_, err := c.each(ctx, r, v)
	return err
}

func pauseVerb(paused bool) string {
	if paused {
		return "pause"
	}
	return "resume"
}

// Send writes to a task's input.
func (c *Client) Send(ctx context.Context, ref task.Ref, q SendRequest) (task.Task, error) {
	if q.Timeout != nil {
		ctx = Within(ctx, time.Duration(*q.Timeout))
	}
	return call[task.Task](ctx, c, throughKeeper(once(post(taskPath(ref, "/send"), q))))
}

// Remove deletes tasks.
func (c *Client) Remove(ctx context.Context, q RemoveRequest) (Removed, error) {
	return call[Removed](ctx, c, throughKeeper(once(post("/v1/remove", q))))
}

// Clean deletes finished tasks.
func (c *Client) Clean(ctx context.Context, q CleanRequest) (Removed, error) {
	return call[Removed](ctx, c, post("/v1/clean", q))
}

// Groups lists the groups.
func (c *Client) Groups(ctx context.Context) (Groups, error) {
	return call[Groups](ctx, c, get("/v1/groups", nil))
}

// SetGroup makes a group or changes it.
func (c *Client) SetGroup(ctx context.Context, name string, change task.GroupChange) (task.Group, error) {
	return call[task.Group](ctx, c, request{method: http.MethodPut, path: "/v1/groups/" + segment(name), body: change})
}

// RemoveGroup removes a group.
func (c *Client) RemoveGroup(ctx context.Context, name string) (task.Group, error) {
	return call[task.Group](ctx, c, once(request{method: http.MethodDelete, path: "/v1/groups/" + segment(name)}))
}

// SetGroupPaused stops or continues a group.
func (c *Client) SetGroupPaused(ctx context.Context, name string, paused bool) (task.Group, error) {
	return call[task.Group](ctx, c, post("/v1/groups/"+segment(name)+"/"+pauseVerb(paused), nil))
}

// Events returns the changes of state after the one numbered after, and waits for
// the first if there is none.
func (c *Client) Events(ctx context.Context, after int64, wait time.Duration) (Events, error) {
	r, addWait := get("/v1/events", parameters{"after": {strconv.FormatInt(after, 10)}}), waiting(wait)
	r.prepare = func(r *request) { addWait(r.query) }
	return call[Events](ctx, c, r)
}

// Info describes the daemon.
func (c *Client) Info(ctx context.Context) (Info, error) {
	return call[Info](ctx, c, get("/v1/info", nil))
}

// Integrity has the daemon read its whole database.
func (c *Client) Integrity(ctx context.Context) (Integrity, error) {
	return call[Integrity](ctx, c, get("/v1/integrity", nil))
}

// Shutdown returns once the daemon has exited. It never starts one.
func (c *Client) Shutdown(ctx context.Context) (Stopped, error) {
	stopped, err := call[Stopped](ctx, &Client{Home: c.Home, Notice: c.Notice}, once(post("/v1/shutdown", nil)))
	if errors.Is(err, ErrNoDaemon) {
		return Stopped{}, nil
	}
	return stopped, err
}
