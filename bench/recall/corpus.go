package main

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"taskd/internal/format"
)

// A run is one line of labels.jsonl: a failed run's log, and the lines that say why it failed.
type run struct {
	Log      string   `json:"log"`
	Baseline string   `json:"baseline"` // a run of the same command that passed
	Command  string   `json:"command"`
	Project  string   `json:"project"`
	Cause    []string `json:"cause"`

	set            *set
	text, baseline []byte
	fold           int
}

// A set is a folder of labelled logs.
type set struct {
	name    string
	runs    []*run
	wrapped bool // its logs are those of another set
}

func readSet(folder string) (*set, error) {
	labels, err := os.Open(filepath.Join(folder, "labels.jsonl"))
	if err != nil {
		return nil, err
	}
	defer labels.Close()
	s := &set{name: filepath.Base(folder)}
	for lines := json.NewDecoder(bufio.NewReader(labels)); lines.More(); {
		r := &run{set: s}
		if err := lines.Decode(r); err != nil {
			return nil, fmt.Errorf("%s, label %d: %w", labels.Name(), len(s.runs)+1, err)
		}
		if len(r.Cause) == 0 {
			return nil, fmt.Errorf("%s gives no cause for %s", labels.Name(), r.Log)
		}
		if r.text, err = readLog(folder, r.Log); err != nil {
			return nil, err
		}
		if r.baseline, err = readLog(folder, r.Baseline); err != nil {
			return nil, err
		}
		r.Project = cmp.Or(r.Project, projectOf(r.Log))
		s.runs = append(s.runs, r)
	}
	if len(s.runs) == 0 {
		return nil, fmt.Errorf("%s is empty", labels.Name())
	}
	return s, nil
}

func readLog(folder, name string) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil || !strings.HasSuffix(name, ".gz") {
		return data, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return io.ReadAll(unzipped)
}

// projectOf takes a log's own folder for its project, or else its name up to the last dash.
func projectOf(log string) string {
	if strings.Count(log, "/") > 1 {
		return path.Base(path.Dir(log))
	}
	name := path.Base(log)
	return name[:max(strings.LastIndexByte(name, '-'), 1)]
}

// deal gives each project to one fold, set by set in the order of their names.
func deal(sets []*set, folds int) {
	dealt := map[string]int{}
	for _, s := range sets {
		for _, r := range slices.SortedFunc(slices.Values(s.runs), func(a, b *run) int { return strings.Compare(a.Project, b.Project) }) {
			if _, known := dealt[r.Project]; !known {
				dealt[r.Project] = len(dealt) % folds
			}
			r.fold = dealt[r.Project]
		}
	}
}

func source(text []byte) format.Source {
	return format.Source{Data: bytes.NewReader(text), Size: int64(len(text)), Path: "/home/dev/.local/state/taskd/output/12.output"}
}

// plainLines returns each line without escapes, and with its blanks collapsed.
func plainLines(text string) []string {
	lines := strings.Split(format.Plain(text), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return lines
}

// matched is what the setup actions for Go and Node mark as an error, in a test that passed too.
var matched = regexp.MustCompile(`^\s*\S+\.go:\d+(:\d+)?: |^\S+\(\d+,\d+\): error TS|^\s+\d+:\d+\s+error\s`)

// inJob returns a set's logs as the failed step of a CI job, whose {output} they replace.
func (s *set) inJob(job string) *set {
	wrapped := &set{name: s.name + " in a job", wrapped: true}
	stamp := func(job string, output []byte) (text []byte) {
		for i, line := range strings.SplitAfter(strings.Replace(job, "{output}\n", string(output), 1), "\n") {
			if matched.MatchString(line) {
				line = "##[error]" + line
			}
			if line != "" {
				text = fmt.Appendf(text, "2026-01-02T03:04:05.%07dZ %s", i, line)
			}
		}
		return text
	}
	for _, r := range s.runs {
		inside := &run{Log: r.Log, Project: r.Project, Cause: r.Cause, set: wrapped, text: stamp(job, r.text)}
		if r.baseline != nil {
			inside.baseline = stamp(strings.Replace(job, "##[error]Process completed with exit code 1.\n", "", 1), r.baseline)
		}
		wrapped.runs = append(wrapped.runs, inside)
	}
	return wrapped
}
