package protocol

// The types of this file are those of package format, as they cross machines.

// ViewOptions are what the owner chooses. The worker adds what it knows of the task.
type ViewOptions struct {
	View     string    `json:"view"`
	MaxChars int       `json:"max_chars"`
	MaxLines int       `json:"max_lines,omitempty"`
	Cursor   int64     `json:"cursor,omitempty"`
	Lines    LineRange `json:"lines,omitzero"`
	Encoding string    `json:"encoding,omitempty"`
	Condense Condense  `json:"condense"`
	History  *History  `json:"history,omitempty"`
}

// LineRange includes both ends.
type LineRange struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Condense holds the settings of the condensed views.
type Condense struct {
	Enabled bool     `json:"enabled"`
	GitDiff HeadTail `json:"git_diff"`
	GitLog  Capped   `json:"git_log"`
	Grep    Capped   `json:"grep"`
	Ls      Capped   `json:"ls"`
	Build   HeadTail `json:"build"`
}

// HeadTail sets a view that keeps its first and last lines.
type HeadTail struct {
	Enabled   bool `json:"enabled"`
	HeadLines int  `json:"head_lines"`
	TailLines int  `json:"tail_lines"`
}

// Capped sets a view that keeps a number of items.
type Capped struct {
	Enabled bool `json:"enabled"`
	Max     int  `json:"max"`
}

// History says how a run compares with earlier ones, which only the owner knows.
type History struct {
	Lines           []string `json:"lines,omitempty"`
	Changes         []Change `json:"changes,omitempty"`
	Previous        int64    `json:"previous,omitempty"`
	NoLongerFailing []string `json:"no_longer_failing,omitzero"`
}

// Change is what earlier runs tell of one failure.
type Change struct {
	FirstLine           int64  `json:"first_line"`
	Name                string `json:"name,omitempty"`
	Change              string `json:"change,omitempty"`
	FailedOnHead        int64  `json:"failed_on_head,omitempty"`
	PassedWithSameFiles int64  `json:"passed_with_same_files,omitempty"`
	NewPrints           bool   `json:"new_prints,omitempty"`
}

// View is a part of an output.
type View struct {
	Content         string      `json:"content"`
	Truncated       bool        `json:"was_truncated,omitempty"`
	Name            string      `json:"view"`
	Cursor          int64       `json:"cursor"`
	NextLine        int64       `json:"next_line,omitempty"`
	NextCursor      int64       `json:"next_cursor,omitempty"`
	Gaps            []LineRange `json:"gaps,omitempty"`
	Failures        []Failure   `json:"failures,omitzero"`
	Previous        *int64      `json:"previous,omitempty"`
	NoLongerFailing []string    `json:"no_longer_failing,omitzero"`
}

// Failure is a failed test, a diagnostic or a crash.
type Failure struct {
	Kind                string  `json:"kind"`
	Name                *string `json:"name,omitempty"`
	Message             *string `json:"message,omitempty"`
	File                *string `json:"file,omitempty"`
	Line                *int64  `json:"line,omitempty"`
	FirstLine           int64   `json:"first_line"`
	LastLine            int64   `json:"last_line"`
	Change              *string `json:"change,omitempty"`
	FailedOnHead        *int64  `json:"failed_on_head,omitempty"`
	PassedWithSameFiles *int64  `json:"passed_with_same_files,omitempty"`
}

// Found is the result of a search.
type Found struct {
	Content    string `json:"content"`
	Truncated  bool   `json:"was_truncated,omitempty"`
	Matches    int64  `json:"matches"`
	Omitted    int64  `json:"omitted,omitempty"`
	NextLine   int64  `json:"next_line,omitempty"`
	Unsearched int64  `json:"unsearched_bytes,omitempty"`
}
