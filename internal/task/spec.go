package task

import (
	"iter"
	"slices"
	"time"
)

// Limits on what a submit may hold.
const (
	MaxBatch        = 1_000_000
	MaxRetries      = 100
	MaxPriority     = 1_000_000_000
	MaxParallel     = 100_000
	MaxCommandBytes = 2 << 20 // all arguments together, and all variables together
	MaxArgBytes     = 128<<10 - 1
	maxBatchBytes   = 1 << 30 // all commands and values of a sweep
	maxLabelBytes   = 256
	maxDependencies = 10_000
)

// Spec is a request to run a definition. Exactly one of Argv, Command and Commands is set.
type Spec struct {
	Definition
	Environment
	Command      Text      `json:"command,omitempty"`
	Commands     []Text    `json:"commands,omitempty"` // a batch: a task for each
	Each         []Axis    `json:"each,omitempty"`     // a batch: a task for each combination
	Key          string    `json:"key,omitempty"`
	After        []Ref     `json:"after,omitempty"`
	AfterAny     []Ref     `json:"after_any,omitempty"`
	At           time.Time `json:"at,omitzero"`
	Delay        Duration  `json:"delay,omitempty"`
	TakeSnapshot bool      `json:"snapshot,omitempty"`
	InPlace      bool      `json:"in_place,omitempty"`
	// RequestID makes a submit safe to send again when its answer was lost.
	RequestID string `json:"request_id,omitempty"`
}

// IsBatch reports whether the spec makes a batch, which may be of one task.
func (s *Spec) IsBatch() bool { return len(s.Commands)+len(s.Each) > 0 }

// Count is the number of tasks that a valid spec makes.
func (s *Spec) Count() int { return max(len(s.Commands), 1) * combinations(s.Each) }

// Definitions yields the definition of each task of a valid spec.
func (s *Spec) Definitions() iter.Seq[Definition] {
	return func(yield func(Definition) bool) {
		s.DefinitionsBetween(0, s.Count())(func(_ int, d Definition) bool { return yield(d) })
	}
}

// DefinitionsBetween yields those with a number in this range, which leaves out its end.
func (s *Spec) DefinitionsBetween(from, to int) iter.Seq2[int, Definition] {
	return func(yield func(int, Definition) bool) {
		templates, _ := parseTemplates(s.Argv, s.Each)
		for i := from; i < to; i++ {
			d := s.Definition
			if len(s.Each) > 0 {
				d.Params = combination(s.Each, i)
			}
			switch {
			case len(s.Commands) > 0:
				d.SetCommand(s.Commands[i/combinations(s.Each)])
			case s.Command != "":
				d.SetCommand(s.Command)
			case len(s.Each) > 0:
				d.Argv = fillTemplates(templates, d.Params)
			}
			if !yield(i, d) {
				return
			}
		}
	}
}

// DefinitionAt returns that of the task with this number.
func (s *Spec) DefinitionAt(n int) (d Definition) {
	for _, d = range s.DefinitionsBetween(n, n+1) {
		break
	}
	return d
}

// Validate refuses a spec that could not run as written, and puts its options in
// canonical form.
func (s *Spec) Validate() error {
	for _, check := range []func() error{s.checkCommand, s.Check, s.CheckFolder, s.checkOptions, s.checkSweep, s.checkTree, s.checkVariables} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spec) checkCommand() error {
	switch {
	case min(len(s.Argv), 1)+min(len(s.Command), 1)+min(len(s.Commands), 1) != 1:
		return Errorf(Invalid, "give exactly one of argv, command and commands")
	case len(s.Commands) > MaxBatch:
		return Errorf(TooLarge, "the batch has %d commands; the limit is %d, so split it", len(s.Commands), MaxBatch)
	case s.IsBatch() && s.Key != "":
		return Errorf(Invalid, "a key names one task, so a batch cannot have one")
	case len(s.Argv) > 0 && s.Argv[0] == "":
		return Errorf(Invalid, "the program's name is empty")
	case len(s.Argv) > 0 && s.Shell != "":
		return Errorf(Invalid, "a shell runs a command that is given as text; give it with -c, or leave the shell out")
	}
	for _, command := range s.Commands {
		if err := CheckArguments("a command of the batch", command); err != nil {
			return err
		}
	}
	if err := CheckArguments("the command", s.Command); err != nil {
		return err
	}
	return CheckArguments("the command", s.Argv...)
}

func (s *Spec) checkOptions() error {
	switch needed := len(s.After) + len(s.AfterAny); {
	case len(s.RequestID) > maxLabelBytes:
		return checkKey(s.RequestID)
	case needed > maxDependencies:
		return Errorf(TooLarge, "a task can wait for at most %d others, got %d", maxDependencies, needed)
	case s.MaxFails != 0 && !s.IsBatch():
		return Errorf(Invalid, "max_fails stops a batch, and this is one task; add --each or --batch, or leave it out")
	case s.Machine != "" && s.On == "":
		return Errorf(Invalid, "machine picks a worker within a pool; name the pool with --on")
	case !s.At.IsZero() && s.Delay != 0:
		return Errorf(Invalid, "at and delay both set the start; give one of them")
	}
	for _, option := range slices.Concat(Options(), ViewOptions()) {
		if err := option.check(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spec) checkVariables() error {
	for _, param := range s.Params {
		if err := checkAxis(Axis{param.Name, []Text{param.Value}}); err != nil {
			return err
		}
	}
	return CheckArguments("env_names", Convert[Text](s.EnvNames)...)
}

func checkKey(key string) error {
	if len(key) > maxLabelBytes {
		return Errorf(TooLarge, "a key or request id has at most %d bytes; use a hash of it", maxLabelBytes)
	}
	return nil
}
