package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"taskd/internal/format/report"
	"taskd/internal/format/text"
)

// A Failure is what it takes to know a failure again.
type Failure struct {
	Kind      report.Kind `json:"kind"`
	Tool      string      `json:"tool,omitempty"`
	Suite     string      `json:"suite,omitempty"`
	Name      string      `json:"name,omitempty"`
	File      string      `json:"file,omitempty"`
	Line      int         `json:"line,omitempty"`
	FirstLine int64       `json:"first_line,omitempty"`

	// Hashes, without what differs from one run to the next.
	Message string   `json:"message,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	Cause   string   `json:"cause,omitempty"`
	Gist    string   `json:"gist,omitempty"` // the message without the class of its error, where it has one
	Printed uint32   `json:"printed,omitempty"`
	Quoted  uint32   `json:"quoted,omitempty"`
	Starts  []string `json:"starts,omitempty"` // of the message, up to where the runner has shortened it

	Shortened bool `json:"shortened,omitempty"`
	// Blocks says that a tool which reports this may not have got to the other diagnostics.
	Blocks bool   `json:"blocks,omitempty"`
	Source Source `json:"source,omitzero"`
}

const (
	hashBytes = 6
	// A shortened message is compared in steps of this many bytes.
	startStep, mostStarts = 12, 6
)

var (
	// volatile matches addresses, ids, times, temporary paths, ports, and the lines of places.
	volatile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`0x[0-9a-fA-F]{9,}|\b(?:at |pc=|addr=)0x[0-9a-fA-F]{6,}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\bgoroutine \d+|\bpid[ =:]+\d+` +
			`|\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.,]\d+|\b\d+\.\d+ ?(?:[nµum]?s|seconds)\b|(?:/private)?/(?:tmp|var/folders)/[^\s'":,)]+` +
			`|(?:localhost|127\.0\.0\.1|\[::1\]):\d{5}\b|\.[a-z]{1,4}(?::\d+)+|\bline \d+| id='\d+'`)
	})
	// objectName matches the ids of commits and the like in what a test logs.
	objectName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:\d+[a-f][0-9a-f]{5,}|[a-f]+\d[0-9a-f]{5,})\b`)
	})
	// set matches one of Python's, whose order differs from one run to the next.
	set        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{'[^{}:]*'\}`) })
	errorClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.]*(?:Error|Exception)(?: \[\w+\])?: `) })
	blocking   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)syntax|pars(?:e|ing) error|unexpected (?:token|char|end|eof|ind|clos)|unterminated|unclosed|too many errors|typecheck|fatal|no such file` +
			`|(?:unresolved|could not|cannot|failed to) (?:import|find (?:module|package)|resolve)|no required module|is not in std|^ ?expected [^,]*(?:, found| before| at end)|^TS1\d{3} `)
	})
)

func failureOf(f *report.Failure, at clock) Failure {
	message := at.without(steady(f.Message))
	start, _, cut := strings.Cut(message, "...")
	detail := f.Detail
	if strings.Contains(f.Message+detail, "Extra items in the ") || strings.Contains(detail, "Differing items:") || strings.Contains(f.Message, " set but not the ") {
		detail = strings.Join(slices.Sorted(strings.SplitSeq(detail, "\n")), "\n")
	}
	kept := Failure{
		Kind: f.Kind, Tool: f.Tool, Suite: shortened(f.Suite), Name: shortened(f.Name), File: shortened(f.File), Line: f.Line, FirstLine: f.First,
		Message: hash(message), Detail: hash(objectName().ReplaceAllString(at.without(steady(detail)), "#")), Printed: f.Printed, Quoted: f.Quoted, Shortened: cut,
		Cause:  hash(at.without(steady(f.Cause))),
		Blocks: f.Kind == report.Diagnostic && blocking().MatchString(f.Name+" "+f.Message),
	}
	if class := errorClass().FindString(message); class != "" && f.Kind == report.FailedTest {
		kept.Gist = hash(message[len(class):])
	}
	for n := startStep; f.Kind == report.FailedTest && n <= min(len(start), mostStarts*startStep); n += startStep {
		kept.Starts = append(kept.Starts, hash(start[:n]))
	}
	return kept
}

func steady(message string) string {
	if strings.Contains(message, "{'") {
		message = set().ReplaceAllStringFunc(message, func(items string) string {
			return "{" + strings.Join(slices.Sorted(strings.SplitSeq(items[1:len(items)-1], ", ")), ", ") + "}"
		})
	}
	return strings.Join(strings.Fields(volatile().ReplaceAllString(message, "#")), " ")
}

func (f *Failure) isTest() bool { return f.Kind == report.FailedTest }

func (f *Failure) isDoctest() bool {
	_, is := doctestName(f.Name)
	return is
}

// label names the failure for a reader.
func (f *Failure) label() string {
	for _, name := range []string{f.Name, f.File} {
		if name != "" {
			return name
		}
	}
	return string(f.Kind)
}

// failsLike reports whether two failures say the same. alike is set if their runs had
// the same options for what they print, without which a runner words one failure in two ways.
func (f *Failure) failsLike(other *Failure, alike bool) bool {
	switch {
	case f.Message == "" || other.Message == "":
		return true // a filter has left only the name, or the test says nothing
	case f.Cause != other.Cause && f.Cause != "" && other.Cause != "":
		return false
	case f.Tool != other.Tool && f.isTest(): // two reporters of one runner
		return cmp.Or(f.Gist, f.Message) == cmp.Or(other.Gist, other.Message)
	case !alike && (f.Shortened || other.Shortened):
		common := min(len(f.Starts), len(other.Starts))
		return common == 0 || f.Starts[common-1] == other.Starts[common-1]
	case !f.isTest() || !alike && (f.Tool == "pytest" || f.Detail == "" || other.Detail == ""):
		return f.Message == other.Message
	}
	return f.Message == other.Message && f.Detail == other.Detail
}

func rawHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return string(sum[:hashBytes])
}

// hash is empty for no text.
func hash(parts ...string) string {
	if joined := strings.Join(parts, "\x00"); joined != "" {
		return base64.RawStdEncoding.EncodeToString([]byte(rawHash(joined)))
	}
	return ""
}

// shortened keeps two long names apart that start alike.
func shortened(name string) string {
	if len(name) <= longestName || text.Chars(name) <= longestName {
		return name
	}
	sum := hash(name)
	return text.FirstChars(name, longestName-len(sum)-1) + text.Ellipsis + sum
}
