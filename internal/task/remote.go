package task

import (
	"slices"
	"time"
)

// MaxOfferBytes bounds a task for another machine, as JSON and with its variables.
const MaxOfferBytes = 512 << 10

// Remote is what the owner keeps of a task for another machine. The owner is the
// machine that the task was submitted to, and the worker is the one that runs it.
type Remote struct {
	InHome   Text      `json:"in_home,omitempty"`  // the folder relative to the submitter's home, if it is inside
	Checkout *Checkout `json:"checkout,omitempty"` // of the task's folder at the submit

	Epoch     int64     `json:"epoch,omitempty"`   // in which it is offered; committed before the offer is sent
	Stored    bool      `json:"stored,omitempty"`  // the hub is known to have had the offer
	Skipped   *Reason   `json:"skipped,omitempty"` // it is to be withdrawn, and to end so unless a worker has it first
	Moved     bool      `json:"moved,omitempty"`   // its offer is to be withdrawn, and made anew with its new priority
	KillGrace *Duration `json:"kill_grace,omitempty"`
	WasPaused bool      `json:"was_paused,omitempty"`

	// Earlier holds the workers that have had attempts of it, and keep their output.
	Earlier []EarlierRun `json:"earlier,omitempty"`

	// These are empty until a claim.
	Worker        string    `json:"peer,omitempty"`    // its id
	Machine       string    `json:"machine,omitempty"` // its name
	TheirCheckout *Checkout `json:"their_checkout,omitempty"`
	OutputPath    string    `json:"output_path,omitempty"`
	Dropped       int64     `json:"dropped,omitempty"`
	// Returning is the worker's result, while its files are not yet here.
	Returning *Report `json:"returning,omitempty"`
}

// EarlierRun is a task's time on a worker that has passed it on.
type EarlierRun struct {
	Worker string `json:"worker"` // its id
	UID    string `json:"uid"`
}

// Runs returns each worker that has had the task, given its present UID.
func (r *Remote) Runs(uid string) []EarlierRun {
	if r.Worker == "" {
		return r.Earlier
	}
	return append(slices.Clone(r.Earlier), EarlierRun{r.Worker, uid})
}

// Guest is what a worker keeps of another machine's task.
type Guest struct {
	Owner    string    `json:"peer,omitempty"`    // its id
	Machine  string    `json:"machine,omitempty"` // its name
	OwnersID int64     `json:"owners_id,omitempty"`
	Checkout *Checkout `json:"checkout,omitempty"` // of the task's folder on this machine
	Before   int       `json:"before,omitempty"`   // its attempts on other workers
	Hold     string    `json:"hold,omitempty"`     // tells this record from an earlier one of the task, whose claim did not arrive
	Held     bool      `json:"held,omitempty"`     // it must not start before its claim has won
	Refusal  string    `json:"refusal,omitempty"`  // why it fails without running
}

// Checkout says which code a folder in a git work tree holds.
type Checkout struct {
	Commit  string `json:"commit,omitempty"`  // empty if git could not tell
	Changes string `json:"changes,omitempty"` // a hash of what is not committed
	// WithResults is that hash with the files that tasks have written there, which the submitter may have fetched.
	WithResults string `json:"with_results,omitempty"`
}

// OtherCode tells of a task whose worker may not have the code that its submitter had.
type OtherCode struct {
	Submitter Checkout  `json:"submitter"`
	Worker    *Checkout `json:"worker"` // nil outside a work tree
}

// OtherCode is nil unless the task was submitted in a work tree and claimed elsewhere.
func (r *Remote) OtherCode() *OtherCode {
	if r.Checkout == nil || r.Worker == "" || r.TheirCheckout.holds(r.Checkout) {
		return nil
	}
	return &OtherCode{*r.Checkout, r.TheirCheckout}
}

func (c *Checkout) holds(other *Checkout) bool {
	return c != nil && c.Commit != "" && c.Commit == other.Commit && (c.Changes == other.Changes || c.WithResults != "" && c.WithResults == other.Changes)
}

// OtherCodeGroup counts tasks of which the same is to be told.
type OtherCodeGroup struct {
	Count   int    `json:"count"`
	Machine string `json:"machine"`
	OtherCode
}

// Report is what a worker says of a guest. Times are Unix nanoseconds on its clock.
type Report struct {
	State     State     `json:"state"`
	Reason    Reason    `json:"reason,omitzero"`
	ExitCode  *int      `json:"exit_code,omitempty"`
	Signal    string    `json:"signal,omitempty"`
	Pid       int       `json:"pid,omitempty"`
	Slot      string    `json:"slot,omitempty"`
	Attempt   int       `json:"attempt,omitempty"`
	Attempts  []Attempt `json:"attempts,omitempty"`
	StartedAt int64     `json:"started_at,omitempty"`
	EndedAt   int64     `json:"ended_at,omitempty"`
	SentAt    int64     `json:"sent_at,omitempty"` // by which the owner tells how the clocks differ
	Facts     Facts     `json:"facts,omitzero"`
	Checkout  *Checkout `json:"checkout,omitempty"`

	OutputPath string `json:"output_path,omitempty"`
	Bytes      int64  `json:"bytes,omitempty"`
	Newlines   int64  `json:"newlines,omitempty"`
	OpenLine   bool   `json:"open_line,omitempty"`
	Dropped    int64  `json:"dropped,omitempty"`
	Copy       *Copy  `json:"copy,omitempty"`      // only with the end
	ToReturn   string `json:"to_return,omitempty"` // names the files that the owner must have before the task ends
}

// Shift moves the report's times to another clock.
func (r *Report) Shift(by time.Duration) {
	if by.Abs() < SkewTolerance {
		return
	}
	for _, at := range []*int64{&r.StartedAt, &r.EndedAt} {
		if *at != 0 {
			*at += int64(by)
		}
	}
	r.Attempts = slices.Clone(r.Attempts)
	for i := range r.Attempts {
		a := &r.Attempts[i]
		if a.EndedAt = a.EndedAt.Add(by); a.StartedAt != nil {
			a.StartedAt = new(a.StartedAt.Add(by))
		}
	}
}

// Processes is what a worker sees of a guest's processes.
type Processes struct {
	Activity   *Activity   `json:"activity,omitempty"`
	LeftBehind *LeftBehind `json:"left_behind,omitempty"`
}

// Copy is the part of a finished task's output that its owner can show without the worker.
type Copy struct {
	Start    int64  `json:"start,omitempty"` // the offset of Tail
	Tail     []byte `json:"tail,omitempty"`
	Brief    string `json:"brief,omitempty"`    // empty if the owner can make it from the tail
	Baseline int64  `json:"baseline,omitempty"` // of the brief, by the owner's id
}

// The reasons of a task for another machine, with the fields of Reason that each sets.
const (
	WaitsForWorker  ReasonCode = "waits_for_worker"  // Pool, and Count of its workers that take tasks; Machine, Ahead, Detail
	WaitsForReports ReasonCode = "waits_for_reports" // Machine, the first of Count that may have it
	WaitsForClaim   ReasonCode = "waits_for_claim"   // on the worker
	HubIsAway       ReasonCode = "hub_is_away"       // Since, Detail; Killing
	WorkerIsAway    ReasonCode = "worker_is_away"    // Machine, Since, Detail; Killing
	WorkerRefused   ReasonCode = "worker_refused"    // Machine, Detail
	PausedOnWorker  ReasonCode = "paused_on_worker"  // Machine
	PassedOn        ReasonCode = "passed_on"         // on the worker: its next attempt is for another
	WorkerWasCutOff ReasonCode = "worker_was_cut_off"
	WorkerForgot    ReasonCode = "worker_forgot" // Machine
	HubForgot       ReasonCode = "hub_forgot"
	OwnerWasCutOff  ReasonCode = "owner_was_cut_off"
)

// Away is the error for a worker that cannot be asked.
type Away struct{ Why Reason }

func (a *Away) Error() string { return "the task's worker cannot be reached" }
