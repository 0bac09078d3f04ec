package format

// History says how a run compares with earlier ones.
type History struct {
	// Lines open a brief view, as "[Since task 12: 1 new]" does. They are printable and
	// have no newline. Those that do not fit are dropped, the last first.
	Lines           []string
	Changes         []Change
	Previous        int64 // the run compared with, or 0
	NoLongerFailing []string
}

// A Change is what earlier runs tell of the failure with that first line and name.
type Change struct {
	FirstLine                         int64
	Name                              string
	Change                            string // ChangeNew, ChangeChanged, ChangeSame, or empty if no run tells
	FailedOnHead, PassedWithSameFiles int64  // the ids of runs, or 0
}

// How a failure compares with the last time.
const (
	ChangeNew     = "new"
	ChangeChanged = "changed"
	ChangeSame    = "same"
)

// A Failure is a failed test, a diagnostic or a crash. What the output does not say is nil.
type Failure struct {
	Kind      string  `json:"kind"`
	Name      *string `json:"name"`
	Message   *string `json:"message"`
	File      *string `json:"file"`
	Line      *int64  `json:"line"`
	FirstLine int64   `json:"first_line"`
	LastLine  int64   `json:"last_line"`

	Change              *string `json:"change"`
	FailedOnHead        *int64  `json:"failed_on_head"`
	PassedWithSameFiles *int64  `json:"passed_with_same_files"`
}
