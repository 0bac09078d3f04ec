package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"taskd/internal/api"
	"taskd/internal/format"
)

// A step is one command of a coding agent's. Failed has the last part of each failed test's name.
type step struct {
	Series   string
	Step     int
	Command  string
	ExitCode *int `json:"exit_code"`
	Output   string
	Failed   []string
}

// longestCommand keeps a here-document within an argument's limit.
const longestCommand = 100 << 10

// replay feeds each series through condense --keep, in a folder of its own. It runs none of the commands.
func replay(h *home, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	var series, folder string
	var failedBefore map[string]bool
	var steps, repeats, compared, gone, wronglyGone int
	for decoder := json.NewDecoder(text); decoder.More(); steps++ {
		var s step
		if err := decoder.Decode(&s); err != nil {
			return err
		}
		if s.Series != series {
			series, failedBefore = s.Series, map[string]bool{}
			if folder, err = h.project(); err != nil {
				return err
			}
		}
		args := []string{"--keep", "--command", s.Command[:min(len(s.Command), longestCommand)]}
		if s.ExitCode != nil && *s.ExitCode >= 0 {
			args = append(args, fmt.Sprint("--exit-code=", *s.ExitCode))
		}
		output, err := h.brief(folder, s.Output, "condense", args...)
		if err != nil {
			return fmt.Errorf("%s %d: %w", s.Series, s.Step, err)
		}
		if again := slices.DeleteFunc(slices.Clone(s.Failed), func(name string) bool { return !failedBefore[name] }); len(again) > 0 {
			if repeats++; isCompared(output, again) {
				compared++
			} else if *misses {
				fmt.Printf("not compared: %s %d, %d failures read, %.60q\n", s.Series, s.Step, len(output.Failures), again)
			}
		}
		for _, name := range output.NoLongerFailing {
			if gone++; slices.ContainsFunc(s.Failed, func(failing string) bool { return hasPart(name, failing) }) {
				wronglyGone++
				fmt.Printf("still failing: %s %d, %s\n", s.Series, s.Step, name)
			}
		}
		for _, name := range s.Failed {
			failedBefore[name] = true
		}
	}
	fmt.Printf("%d steps. In %d a test fails that had failed before, and %d of those are compared (%.1f%%; target 90).\n",
		steps, repeats, compared, 100*float64(compared)/float64(repeats))
	fmt.Printf("%d failures are called no longer failing, and %d of those are failing (target 0).\n", gone, wronglyGone)
	if 10*compared < 9*repeats || wronglyGone > 0 {
		return errors.New("a target is missed")
	}
	return nil
}

// isCompared asks for more than the line: one of the tests that fail again must have a change.
func isCompared(output api.Output, again []string) bool {
	return strings.Contains(output.Content, "[Since task ") && slices.ContainsFunc(output.Failures, func(f format.Failure) bool {
		return f.Change != nil && f.Name != nil && slices.ContainsFunc(again, func(name string) bool { return hasPart(*f.Name, name) })
	})
}

func hasPart(name, part string) bool {
	return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(part) + `($|\W)`).MatchString(name)
}
