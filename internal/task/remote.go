package task

// Remote is what a machine keeps of a task that it shares with another.
type Remote struct {
	Machine string `json:"machine,omitempty"` // the worker that claimed it
}
