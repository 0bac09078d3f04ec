package task

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	// MaxNamedFiles bounds each list of names that a task or a submit shows.
	MaxNamedFiles = 20
	maxPaths      = 1000 // of --send, and of --return
)

// Snapshot is the copy of a work tree that a task runs in.
type Snapshot struct {
	ID     string `json:"id"`
	Commit string `json:"commit,omitempty"`
	Clean  bool   `json:"clean,omitempty"` // it holds just the files of the commit
	Top    Text   `json:"top"`             // of the tree, on the submitter
	Dir    Text   `json:"dir"`             // the task's folder, from the top
	At     int64  `json:"at,omitempty"`    // when it was taken, by the clock of files

	Inputs  []Results `json:"inputs,omitempty"`  // that are laid over it, in this order
	Earlier []string  `json:"earlier,omitempty"` // the results of the runs that the task retries
	Owner   string    `json:"owner,omitempty"`   // on a worker: the id of the machine whose it is
}

// Results are the files that a task has returned, as an input of one that starts after it.
type Results struct {
	ID string `json:"id"`
	// Late says that they came after the snapshot was taken. Others give way to its files.
	Late bool `json:"late,omitempty"`
}

// ShownSnapshot is what callers see of a snapshot.
type ShownSnapshot struct {
	ID       string    `json:"id"`
	Commit   *string   `json:"commit"`
	Contents *Contents `json:"contents,omitempty"` // only in the answer to the submit that took it
}

// Shown is nil for nil.
func (s *Snapshot) Shown() *ShownSnapshot {
	if s == nil {
		return nil
	}
	return &ShownSnapshot{ID: s.ID, Commit: OrNil(s.Commit)}
}

// Contents says what a snapshot holds, and what it does not.
type Contents struct {
	Files     int   `json:"files"`
	Bytes     int64 `json:"bytes"`
	Untracked Names `json:"untracked,omitzero"`
	HeldBack  Names `json:"held_back,omitzero"` // they look like credentials
}

// Names counts files, and has the first of their paths.
type Names struct {
	Count int      `json:"count"`
	Paths []string `json:"paths"`
}

// Add counts one more.
func (n *Names) Add(name string) {
	if n.Count++; len(n.Paths) < MaxNamedFiles {
		n.Paths = append(n.Paths, name)
	}
}

// Files are the facts of what a task wrote in its snapshot.
type Files struct {
	Folder    string   `json:"folder,omitempty"` // that it ran in
	Count     int      `json:"count"`
	Bytes     int64    `json:"bytes"`
	Results   string   `json:"results,omitempty"`   // the id of those that it returns
	Unmatched []string `json:"unmatched,omitempty"` // globs of return
	Returned  Placed   `json:"returned,omitzero"`
	Fault     string   `json:"fault,omitempty"` // why they were not kept, or not returned
}

// Placed says what became of the files that were brought to a folder.
type Placed struct {
	Count   int   `json:"count"`
	At      int64 `json:"at,omitempty"`     // when all of a task's results were there, in Unix nanoseconds
	Beside  Names `json:"beside,omitzero"`  // by their new names, since the old ones have changed
	Refused Names `json:"refused,omitzero"` // they lead out of the folder, or into .git
	Kept    Names `json:"kept,omitzero"`    // the copies of files that were replaced, and that no task had seen
}

// File is one that a task wrote.
type File struct {
	Path  Text  `json:"path"` // from the top of its tree
	Bytes int64 `json:"bytes"`
}

// WantsSnapshot reports whether the spec asks for one. A task for another machine also gets one in a work tree.
func (s *Spec) WantsSnapshot() bool { return s.TakeSnapshot || len(s.Send)+len(s.Return) > 0 }

func (s *Spec) checkTree() error {
	switch {
	case s.InPlace && s.WantsSnapshot():
		return Errorf(Invalid, "--in-place takes no snapshot, so it does not go with --snapshot, --send or --return")
	case len(s.Send) > maxPaths || len(s.Return) > maxPaths:
		return Errorf(TooLarge, "--send and --return can each be given %d times; name a folder instead", maxPaths)
	}
	for _, name := range s.Send {
		if placeholder := firstPlaceholder(string(name), s.Each); placeholder != "" {
			return Errorf(Invalid, "send: {%s} is not replaced here, since all tasks of a sweep share one snapshot; send the folder", placeholder)
		}
	}
	_, err := parseTemplates(s.Return, s.Each)
	return err
}

func checkSend(option, text string) (string, error) {
	if text == "" {
		return "", Errorf(Invalid, "%s is empty; name a file or folder", option)
	}
	return text, CheckArguments(option, Text(text))
}

// CheckGlob refuses what could name no file of a snapshot.
func CheckGlob(option, text string) (string, error) {
	switch {
	case text == "" || !doublestar.ValidatePattern(text):
		return "", Errorf(Invalid, "%s: %.80q is no glob; give one such as 'out/**' or '*.csv'", option, text)
	case path.IsAbs(text):
		return "", Errorf(Invalid, "%s: %.80q starts at the root; give it from the task's folder", option, text)
	}
	return text, CheckArguments(option, Text(text))
}

func escapeGlob(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`\*?[]{},`, text[i]) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}

// ReturnGlobs are those of Return from the top of the snapshot, with the task's values in them.
func (d *Definition) ReturnGlobs() (globs []string) {
	axes, values := make([]Axis, len(d.Params)), make(Params, len(d.Params))
	for i, param := range d.Params {
		axes[i].Name, values[i].Value = param.Name, Text(escapeGlob(string(param.Value)))
	}
	filled := d.Return
	if templates, err := parseTemplates(d.Return, axes); err == nil && templates != nil {
		filled = fillTemplates(templates, values)
	}
	for _, glob := range filled {
		globs = append(globs, d.Snapshot.FromTop(string(glob)))
	}
	return globs
}

// FromTop spells a glob in the task's folder from the top of the snapshot.
func (s *Snapshot) FromTop(glob string) string { return path.Join(escapeGlob(string(s.Dir)), glob) }

// CheckReturn refuses a glob that leads out of the snapshot from a folder in it.
func CheckReturn(dir string, globs []Text) error {
	for _, glob := range globs {
		if !filepath.IsLocal(path.Join(dir, string(glob))) {
			return Errorf(Invalid, "--return %.80q leads out of the work tree, and only files in it come back", glob)
		}
	}
	return nil
}

// FilesOnTheWay is the reason of a task that waits for a transfer. It sets Detail.
const FilesOnTheWay ReasonCode = "files_on_the_way"

// ResultsAreMissing is why a task has failed whose command has not.
const ResultsAreMissing = "its command succeeded, but its files were not returned"

// NotReturned is the Fault of files that are kept where the task ran.
func NotReturned(id int64, cause error) string {
	return fmt.Sprintf("its files were not returned: %v; `taskctl files %d --to DIR` copies those that are kept", cause, id)
}
