package task

// Ranking orders tasks by a number in their output.
type Ranking struct {
	Metrics  []Metric `json:"metrics,omitzero"` // in rising order; nil unless asked for
	Unranked Unranked `json:"unranked,omitzero"`
	// Ranked is how many tasks have a number. Where Metrics has fewer, those in its middle are left out.
	Ranked int64 `json:"-"`
}

// Metric is the last number that a task printed for a pattern.
type Metric struct {
	ID     int64   `json:"id"`
	Params Params  `json:"params"`
	Value  float64 `json:"value"`
	State  State   `json:"state"`
}

// Unranked holds the ids of the tasks that have started and have no metric.
type Unranked struct {
	NoMatch  []int64 `json:"no_match,omitempty"`
	NoNumber []int64 `json:"no_number,omitempty"` // the last match is other text, such as nan
	Missing  []int64 `json:"missing,omitempty"`   // output that may hold the last match is gone, or out of reach
	Sample   string  `json:"sample,omitempty"`    // the match of the first of NoNumber
}

// Matches counts the lines of one task of a batch that a search found.
type Matches struct {
	ID      int64  `json:"id"`
	Params  Params `json:"params"`
	Matches int64  `json:"matches"`
}

// BatchSearch says which tasks of a batch a search covered.
type BatchSearch struct {
	Searched int64     `json:"searched"` // those that have started
	Matching int64     `json:"matching"`
	Tasks    []Matches `json:"tasks"` // those of them that the answer shows
}
