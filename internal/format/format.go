// Package format turns a task's output into a view within a budget. It is
// pure: bytes come from an io.ReaderAt, and it imports nothing else of ours.
package format

import "io"

// Source is the output of one task. Offsets count all that the task wrote,
// dropped bytes included.
type Source struct {
	Data    io.ReaderAt // readable from 0 to Size, outside Gaps
	Size    int64
	Gaps    []Gap  // ascending, never empty or touching
	Marks   []Mark // sparse line index, ascending; may be empty
	Path    string // the file that holds the output; empty for a pipe that was not kept
	Removed bool   // the output was deleted: one gap covers all of it
	Growing bool   // more may come, so a view stops before an incomplete character
}

// Mark says how many newlines stand before an offset.
type Mark struct {
	Offset   int64 `json:"o"`
	Newlines int64 `json:"n"`
}

// Gap is a range of output that was dropped. Its marks keep line numbers true.
type Gap struct {
	Start Mark `json:"start"`
	End   Mark `json:"end"`
}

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
	Encoding     string    // of the output; empty for UTF-8
}

// Baseline is the output of a run of the same command that passed.
type Baseline struct {
	Source
	Name string // as a header names it: "task 12", or a file's path
}

// LineRange is 1-based and inclusive. First is 0 when unset, and Last is 0 for
// a range that runs to the end.
type LineRange struct{ First, Last int64 }

// View is the part of the output that is handed back.
type View struct {
	Content   string `json:"content"`
	Truncated bool   `json:"was_truncated"`
	Name      string `json:"view"`
	Cursor    int64  `json:"cursor"`
	Compared  bool   `json:"-"` // the baseline was used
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
