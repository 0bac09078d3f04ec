package api

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"taskd/internal/task"
)

// OutputQuery asks for a view.
type OutputQuery struct {
	task.Budget
	DefaultMaxLines task.Lines // where neither call, task nor config sets a line limit
	Cursor          int64
	Lines           string // A:B
	// Wait puts the answer off until there is something after Cursor, or with
	// UntilEnd until the task has ended. With UntilEnd, zero means for ever.
	Wait     time.Duration
	UntilEnd bool
	Set      []string // condense.KEY=VALUE
	Baseline Baseline
	Encoding string // in place of the task's own
}

// Baseline overrides what a view is compared with. At most one field is set.
type Baseline struct {
	Ref  task.Ref // or task.NoBaseline
	File string   // an absolute path
}

// SearchQuery asks for the lines that match.
type SearchQuery struct {
	Pattern    string
	IgnoreCase bool
	Context    int
	Lines      string // A:B
	MaxChars   task.Chars
	MaxLines   task.Lines
	Encoding   string
	Batch      bool // all of the task's batch, as for a name
}

// SummaryQuery asks how tasks are going. An empty selection is all.
type SummaryQuery struct {
	Selection
	MaxChars task.Chars
	Metric   string // a pattern to rank them by
	OnlyText bool   // the ranking is needed only in the content
}

// ListQuery asks for a page of tasks.
type ListQuery struct {
	task.Selector
	Order  string // empty for the newest first
	Limit  int
	Before int64
}

// The orders of a list.
const (
	OrderNewest = "newest"
	OrderQueue  = "queue" // the unfinished tasks, as they will start
)

// ParseOrder reads the order of a list.
func ParseOrder(option, text string) (string, error) {
	order := strings.ToLower(text)
	if order != OrderNewest && order != OrderQueue {
		return "", task.Errorf(task.Invalid, "%s must be %s or %s, got %.60q", option, OrderNewest, OrderQueue, text)
	}
	return order, nil
}

// Origin says where imported output came from.
type Origin struct {
	Name, Command, Cwd string
	Project, Encoding  string
	ExitCode           *int
	Wrapped            bool // an agent's own shell ran it, so its record goes when its output does

	// For history. Without Started, nothing is said of the run's files.
	Started time.Time // or any time before
	Stopped bool      // by a timeout or a signal
	Partial bool      // some of the output is missing
}

func (o Origin) parameters() parameters {
	p := parameters{}.text("name", o.Name).text("command", o.Command).text("cwd", o.Cwd).text("encoding", o.Encoding).
		text("project", o.Project).flag("wrapped", o.Wrapped).flag("stopped", o.Stopped).flag("partial", o.Partial)
	if o.ExitCode != nil {
		p.text("exit_code", strconv.Itoa(*o.ExitCode))
	}
	if !o.Started.IsZero() {
		p.text("started", o.Started.UTC().Format(time.RFC3339Nano))
	}
	return p
}

// parameters builds a query that leaves out zero values.
type parameters url.Values

func (p parameters) text(name string, values ...string) parameters {
	for _, value := range values {
		if value != "" {
			url.Values(p).Add(name, value)
		}
	}
	return p
}

func (p parameters) number(name string, value int64) parameters {
	if value == 0 {
		return p
	}
	return p.text(name, strconv.FormatInt(value, 10))
}

func (p parameters) flag(name string, set bool) parameters {
	if !set {
		return p
	}
	return p.text(name, "true")
}

func (p parameters) budget(b task.Budget) parameters {
	return p.text("view", b.View).number("max_chars", int64(b.MaxChars)).number("max_lines", int64(b.MaxLines))
}

func (p parameters) selector(s task.Selector) parameters {
	if s.Since != 0 {
		p.text("since", s.Since.String())
	}
	return p.text("name", s.Name).text("group", s.Group).text("state", s.States...).text("match", s.Match).
		text("on", s.On).text("machine", s.Machine).
		text("cwd", string(s.Cwd)).text("project", string(s.Project)).flag("hooks", s.Hooks)
}

// waiting returns a function that adds what is left of limit, so that a request
// which is sent again does not start its wait anew.
func waiting(limit time.Duration) func(parameters) parameters {
	left := countdown(limit)
	return func(p parameters) parameters {
		if limit > 0 {
			p["wait"] = []string{left().String()}
		}
		return p
	}
}

func countdown(limit time.Duration) func() time.Duration {
	began := time.Now()
	return func() time.Duration { return max(limit-time.Since(began), 0) }
}

// segment escapes dots too, or the names "." and ".." would be read as paths.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func taskPath(ref task.Ref, suffix string) string {
	return "/v1/tasks/" + segment(string(ref)) + suffix
}

// checkSegments refuses the two names with which a path would lead to another route.
func checkSegments(path string) error {
	for name := range strings.SplitSeq(path[1:], "/") {
		switch name {
		case "":
			return task.Errorf(task.Invalid, "the id or name is empty; is a variable unset?")
		case segment("/"):
			return task.Errorf(task.NotFound, `no task or group can be named "/"`)
		}
	}
	return nil
}
