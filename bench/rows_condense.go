package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"taskd/internal/format"
)

var (
	condenseBuild  = &row{"condense/build", "`auto` on 200 MB of failed builds, on one core", "", inBytesASecond, atLeast(150e6, inBytesASecond)}
	condenseDiff   = &row{"condense/diff", "`auto` on 200 MB of `git diff`, on one core", "", inBytesASecond, atLeast(100e6, inBytesASecond)}
	condenseGrowth = &row{"condense/growth", "`auto` on 200 MB of failed builds", "on 20 MB", inSeconds, ratioAtMost(11)}
	condenseMemory = &row{"condense/memory", "peak RSS of `auto` on 200 MB: the most of both kinds, by file and by pipe", "", inBytes, atMost(64*mib, inBytes)}

	condenseFamily = family{"condense", []*row{condenseBuild, condenseDiff, condenseGrowth, condenseMemory}, measureCondense}
)

const (
	condensedBytes = 200_000_000
	condenseRounds = 3
)

// recording is output of real tools, with the view that auto must choose for it.
type recording struct{ pattern, view, exitCode string }

var (
	failedBuilds = recording{"internal/format/testdata/failures/*.log", "build", "1"}
	gitDiff      = recording{"internal/format/testdata/outputs/diff.log", "git-diff", "0"}
)

// input is a file that repeats a recording.
type input struct {
	recording
	path  string
	size  int
	flags []string // of condense
}

func (r recording) repeatTo(l *lab, size int) (input, error) {
	var text []byte
	paths, _ := filepath.Glob(r.pattern)
	for _, path := range paths {
		part, err := os.ReadFile(path)
		if err != nil {
			return input{}, err
		}
		text = append(text, part...)
	}
	if len(text) == 0 {
		return input{}, fmt.Errorf("there is no text in %s", r.pattern)
	}
	file, err := os.CreateTemp(l.dir, r.view)
	if err != nil {
		return input{}, err
	}
	in := input{recording: r, path: file.Name()}
	for ; in.size < size && err == nil; in.size += len(text) {
		_, err = file.Write(text)
	}
	return in, errors.Join(err, file.Sync(), file.Close())
}

// condense runs a script in which "$@" is taskctl condense, and $input the file.
func (in input) condense(l *lab, script string) error {
	shell := l.tool("/bin/sh", "input="+in.path, "time="+filepath.Join(l.tools, "time/usr/bin/time"))
	answer, err := shell.read(append([]string{"-c", script, "sh", l.program("taskctl"), "condense", "--json", "--exit-code", in.exitCode}, in.flags...)...)
	if err != nil {
		return err
	}
	return expectView(answer, in.view)
}

func (in input) onOneCore(l *lab) trial {
	// The shell's first core is one that this run is allowed to use.
	const script = `exec taskset -c "$(awk '/^Cpus_allowed_list/ {print $2+0}' /proc/self/status)" "$@" "$input"`
	return timed(func() error { return in.condense(l, script) })
}

func measureCondense(l *lab) error {
	builds, buildsErr := failedBuilds.repeatTo(l, l.scaled(condensedBytes))
	diff, diffErr := gitDiff.repeatTo(l, l.scaled(condensedBytes))
	tenth, tenthErr := failedBuilds.repeatTo(l, l.scaled(condensedBytes/10))
	if err := errors.Join(buildsErr, diffErr, tenthErr); err != nil {
		return err
	}
	if l.wants(condenseBuild, condenseDiff, condenseGrowth) {
		taken, err := l.takeTurns(l.scaled(condenseRounds), builds.onOneCore(l), diff.onOneCore(l), tenth.onOneCore(l))
		if err != nil {
			return err
		}
		l.results[condenseBuild] = result{ours: taken[0].rates(builds.size)}
		l.results[condenseDiff] = result{ours: taken[1].rates(diff.size)}
		l.results[condenseGrowth] = result{taken[0], taken[2]}
	}
	if !l.wants(condenseMemory) {
		return nil
	}
	return measureCondenseMemory(l, condenseMemory, builds, diff)
}

// GNU time takes the peak, since the kernel would count ours in that of a child of ours.
func measureCondenseMemory(l *lab, r *row, inputs ...input) error {
	const measured = `"$time" -f %M -o peak "$@"`
	var most float64
	for _, in := range inputs {
		for _, script := range []string{measured + ` "$input"`, `cat "$input" | ` + measured} {
			if err := in.condense(l, script); err != nil {
				return err
			}
			text, readErr := os.ReadFile(filepath.Join(l.dir, "peak"))
			peak, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
			if err = errors.Join(readErr, err); err != nil {
				return err
			}
			most = max(most, peak*kib)
		}
	}
	l.results[r] = result{ours: samples{most}}
	return nil
}

func expectView(answer, want string) error {
	var view format.View
	if err := json.Unmarshal([]byte(answer), &view); err != nil {
		return err
	}
	return expect("the chosen view", view.Name, want)
}
