// Package format turns a task's output into a view within a budget. It is
// pure: bytes come from an io.ReaderAt, and of ours it imports only the
// packages below it.
package format

import (
	"taskd/internal/format/cause"
	"taskd/internal/format/text"
)

// The types that callers fill in.
type (
	Source    = text.Source
	Mark      = text.Mark
	Gap       = text.Gap
	LineRange = text.LineRange
)

// Printable makes one line harmless for a terminal.
func Printable(s string) string { return text.Printable(s) }

// Plain returns s without escape sequences, control characters and redraws.
func Plain(s string) string { return text.Plain(s) }

// Options select a view and its budget.
type Options struct {
	View     string
	MaxChars int       // at least 1
	MaxLines int       // 0 for no line limit
	Cursor   int64     // only what came after this offset
	Lines    LineRange // when set, these lines instead of View
	Argv     []string  // a hint for auto
	Failed   bool      // a hint for auto: the command did not succeed
	Condense Condense

	Stopped      bool      // a hint: a timeout or a signal ended the command
	AttemptStart int64     // where the output of the latest attempt begins
	Baseline     *Baseline // nil for none
	History      *History  // nil for none
	Encoding     string    // of the output; empty for UTF-8

	Model *cause.Model // nil for the fitted weights
}

// Baseline is the output of a run of the same command that passed.
type Baseline struct {
	Source
	Name string // as a header names it: "task 12", or a file's path
}

// View is the part of the output that is handed back.
type View struct {
	Content   string `json:"content"`
	Truncated bool   `json:"was_truncated"`
	Name      string `json:"view"`
	Cursor    int64  `json:"cursor"`

	// What was cut, for a front end to word in its own way.
	NextLine   int64       `json:"next_line,omitempty"`   // a range of lines goes on with this one
	NextCursor int64       `json:"next_cursor,omitempty"` // a limit ended head, or a range of lines, at this cursor
	Gaps       []LineRange `json:"gaps,omitempty"`        // the lines that a condensed view's markers stand for

	// Only brief sets these, and then neither list is nil.
	Failures        []Failure `json:"failures,omitzero"`
	Previous        *int64    `json:"previous"`
	NoLongerFailing []string  `json:"no_longer_failing,omitzero"`
}

// Condense holds the settings of the condensed views.
type Condense struct {
	Enabled bool
	GitDiff HeadTail
	GitLog  Capped
	Grep    Capped
	Ls      Capped
	Build   HeadTail
}

// HeadTail sets a view that keeps its first and last lines.
type HeadTail struct {
	Enabled              bool
	HeadLines, TailLines int
}

// Capped sets a view that keeps a number of items.
type Capped struct {
	Enabled bool
	Max     int
}

// DefaultCondense returns the settings that hold without a config file.
func DefaultCondense() Condense {
	return Condense{
		Enabled: true,
		GitDiff: HeadTail{Enabled: true, HeadLines: 80, TailLines: 20},
		GitLog:  Capped{Enabled: true, Max: 50},
		Grep:    Capped{Enabled: true, Max: 50},
		Ls:      Capped{Enabled: true, Max: 100},
		Build:   HeadTail{Enabled: true, HeadLines: 10, TailLines: 30},
	}
}
