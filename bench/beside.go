package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// slowest is how much longer than the other build's a time may be.
const slowest = 1.05

var ownPrograms = []string{"taskd", "taskctl", "taskd-hub"}

// otherBuild returns a bench of the programs in a folder, or of those of a commit.
func (b *bench) otherBuild(folderOrCommit string) (*bench, error) {
	other := *b
	other.results = map[*row]result{}
	if info, err := os.Stat(folderOrCommit); err == nil && info.IsDir() {
		other.programs, err = filepath.Abs(folderOrCommit)
		return &other, err
	}
	source := filepath.Join(b.work, "other")
	other.programs = filepath.Join(source, "bin")
	const unpack = `git cat-file -e "$1^{commit}" && mkdir "$2" && git archive "$1" | tar -x -C "$2"`
	if _, err := read(exec.CommandContext(b.ctx, "sh", "-c", unpack, "sh", folderOrCommit, source)); err != nil {
		return nil, fmt.Errorf("-beside takes a folder of programs or a commit: %w", err)
	}
	return &other, b.buildIn(source, "-o", "bin/", "./cmd/...")
}

// measureBeside has the two builds take turns round by round, so that their samples pair up.
// A family that the other build cannot run is no fault.
func (b *bench) measureBeside(other *bench, f family) error {
	var errs [2]error
	var turns []func() (struct{}, bool)
	for i, side := range []*bench{b, other} {
		next, stop := iter.Pull(func(yield func(struct{}) bool) {
			side.endOfRound = func() { yield(struct{}{}) }
			errs[i] = side.inLab(f.name, f.measure)
		})
		defer stop()
		turns = append(turns, next)
	}
	for len(turns) > 0 {
		turns = slices.DeleteFunc(turns, func(next func() (struct{}, bool)) bool {
			_, more := next()
			return !more
		})
	}
	if errs[1] != nil {
		note("%s on the other build: %v", f.name, errs[1])
	}
	return errs[0]
}

// besideTable compares taskd's side of each row with that of the other build. Its error
// names the times that are too long.
func besideTable(rows []*row, ours, others map[*row]result) (string, error) {
	var text strings.Builder
	var slower []string
	text.WriteString("| row | this build | the other | ratio (95% interval) |\n| --- | --- | --- | --- |\n")
	for _, r := range rows {
		both := result{ours[r].ours, others[r].ours}
		if both.ours == nil || both.theirs == nil || strings.HasPrefix(r.work, "floor:") || both.theirs.median() == 0 {
			continue
		}
		figure, holds := ratioAtMost(slowest).judge(both, r.unit)
		if slices.Equal(r.unit, inBytesASecond) {
			_, holds = ratioAtMost(slowest).judge(result{both.theirs, both.ours}, r.unit)
		}
		if !holds && (slices.Equal(r.unit, inSeconds) || slices.Equal(r.unit, inBytesASecond)) {
			slower, figure = append(slower, r.name), "**"+figure+"**"
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", r.name, r.unit.summary(both.ours), r.unit.summary(both.theirs), figure)
	}
	if slower != nil {
		return text.String(), errors.New("these rows are over 5% slower than on the other build: " + strings.Join(slower, ", "))
	}
	return text.String(), nil
}
