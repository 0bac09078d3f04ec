package format

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"taskd/internal/format/cause"
	"taskd/internal/format/command"
	"taskd/internal/format/excerpt"
	"taskd/internal/format/report"
)

// causeChars is the most that Cause quotes.
const causeChars = 1000

// Cause says why the latest attempt of a command failed. The key is equal for runs with the same
// failures, or where no tool names any, with a like error: numbers, paths and the values in params
// are masked in messages. The content quotes the cause as brief does, without a header.
func Cause(src Source, opt Options, params ...string) (key, content string, err error) {
	opt.Failed, opt.Cursor = true, max(opt.Cursor, opt.AttemptStart)
	if src, opt, err = decodeAll(src, opt); err != nil || src.Removed || opt.Cursor == src.Size {
		return "", "", err
	}
	r, err := readRun(src, opt, command.Parse(opt.Argv))
	if err == nil {
		err = r.judge(src)
	}
	if err != nil {
		return "", "", err
	}
	chars := causeChars
	if opt.MaxChars > 0 {
		chars = min(opt.MaxChars, chars)
	}
	e, err := excerpt.Take(excerpt.Request{
		Source: src, Log: r.log, Report: r.report, Model: opt.Model, Failed: true, Stopped: opt.Stopped,
		Aim: chars, Room: excerpt.Room{Chars: chars, Lines: math.MaxInt32}, CauseOnly: true,
	})
	if len(r.report.Failures) == 0 {
		return r.log.Key(opt.Model, params), e.Text, err
	}
	return failuresKey(r.report.Failures, params), e.Text, err
}

// failuresKey is equal for the same failures, in any order.
func failuresKey(failures []report.Failure, params []string) string {
	keys := make([]string, len(failures))
	for i, f := range failures {
		message := cause.Mask(f.Message, params)
		switch {
		case f.Kind == report.FailedTest:
			keys[i] = fmt.Sprint(f.Suite, " ", withoutParams(f.Name, params), " ", message)
		case f.Kind == report.Diagnostic:
			keys[i] = fmt.Sprint(cause.Mask(f.File, params), " ", f.Name, " ", message)
		case !strings.Contains(message, " "): // a bare "AssertionError" says nothing without its place
			keys[i] = fmt.Sprint(message, " ", f.Line)
		default:
			keys[i] = message
		}
	}
	slices.Sort(keys)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Compact(keys), "\n"))))
}

// withoutParams takes a task's values out of the part of a test's name that tells its cases apart.
func withoutParams(name string, params []string) string {
	at := strings.IndexAny(name, "[/( ")
	if at < 0 {
		return name
	}
	words := strings.FieldsFunc(name[at:], func(r rune) bool { return strings.ContainsRune("[]/() ,=-'\"", r) })
	return name[:at] + " " + strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(params, word) }), " ")
}
