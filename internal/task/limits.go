package task

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/format"
)

// The bounds of a view.
const (
	DefaultMaxChars = 32_000
	HighestMaxChars = 160_000
	HighestMaxLines = 10_000
	maxPatternBytes = 4096
)

// CharLimitVariable holds the caller's character limit.
const CharLimitVariable = "TASK_MAX_OUTPUT_LENGTH"

// Budget is the view and its limits as one level sets them: a call, a task or
// the config. A zero field leaves the choice to the next level.
type Budget struct {
	View     string `json:"view,omitempty"`
	MaxChars Chars  `json:"max_chars,omitempty"`
	MaxLines Lines  `json:"max_lines,omitempty"`
}

// Or fills what b leaves open from the next level.
func (b Budget) Or(next Budget) Budget {
	return Budget{cmp.Or(b.View, next.View), cmp.Or(b.MaxChars, next.MaxChars), cmp.Or(b.MaxLines, next.MaxLines)}
}

// Chars is a character limit.
type Chars int

// ParseChars reads the named option and caps it.
func ParseChars(option, text string) (Chars, error) {
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 64)
	if n == 0 || err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, Errorf(Invalid, "%s must be a positive integer, got %s", option, shown(text))
	}
	return Chars(min(n, HighestMaxChars)), nil
}

// UnmarshalJSON validates the limit.
func (c *Chars) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*c, err = ParseChars("max_chars", string(data))
	}
	return err
}

// CharsFromEnvironment reads the value of CharLimitVariable. It gives 0 for an
// unset variable, and a warning where the value is not used as it stands.
func CharsFromEnvironment(value string) (limit Chars, warning string) {
	if value == "" {
		return 0, ""
	}
	limit, err := ParseChars(CharLimitVariable, value)
	if err != nil {
		return DefaultMaxChars, fmt.Sprintf("%v; using %d", err, DefaultMaxChars)
	}
	return limit, CapWarning(CharLimitVariable+"=", value)
}

// CapWarning says that a character limit is too high, if it is. The value follows label.
func CapWarning(label, value string) string {
	if n, _ := strconv.Atoi(strings.TrimSpace(value)); n > HighestMaxChars {
		return fmt.Sprintf("%s%s is capped at %d", label, value, HighestMaxChars)
	}
	return ""
}

// Lines is a line limit.
type Lines int

// ParseLines reads the named option.
func ParseLines(option, text string) (Lines, error) {
	n, err := ParseInt(option, text, 1, HighestMaxLines)
	return Lines(n), err
}

// UnmarshalJSON validates the limit.
func (l *Lines) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*l, err = ParseLines("max_lines", string(data))
	}
	return err
}

// ParseInt reads the named option as an integer from low to high.
func ParseInt(option, text string, low, high int64) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < low || n > high {
		if high == Unbounded {
			return 0, Errorf(Invalid, "%s must be an integer of at least %d, got %s", option, low, shown(text))
		}
		return 0, Errorf(Invalid, "%s must be an integer from %d to %d, got %s", option, low, high, shown(text))
	}
	return n, nil
}

// Unbounded is the high end of a range that has none.
const Unbounded = 1<<63 - 1

// ParseView reads the name of a view.
func ParseView(option, text string) (string, error) {
	name := strings.ReplaceAll(strings.ToLower(text), "_", "-")
	if !slices.Contains(format.Names(), name) {
		return "", Errorf(Invalid, "%s: unknown view %q; use one of %s", option, text, strings.Join(format.Names(), ", "))
	}
	return name, nil
}

// ParseLineRange reads A:B, A:, :B or A. A-B, as gap markers write it, works too.
func ParseLineRange(option, text string) (format.LineRange, error) {
	from, to, isRange := strings.Cut(strings.Replace(text, "-", ":", min(max(strings.Index(text, "-"), 0), 1)), ":")
	if !isRange {
		to = from
	}
	first, err := strconv.ParseInt(cmp.Or(from, "1"), 10, 64)
	var last int64
	if err == nil && to != "" {
		last, err = ParseInt(option, to, first, Unbounded)
	}
	if err != nil || first < 1 || text == "" {
		return format.LineRange{}, Errorf(Invalid, "%s must be A:B with 1 <= A <= B, such as 120:180, got %s", option, shown(text))
	}
	return format.LineRange{First: first, Last: last}, nil
}

// ParsePattern compiles a regular expression from a user.
func ParsePattern(pattern string, ignoreCase bool) (*regexp.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, Errorf(TooLarge, "the regular expression has %d bytes; the limit is %d", len(pattern), maxPatternBytes)
	}
	re, err := regexp.Compile(pattern)
	if err == nil && ignoreCase {
		re, err = regexp.Compile("(?i)" + pattern)
	}
	if err != nil {
		return nil, Errorf(Invalid, "%v; the syntax is RE2, so put a backslash before literal punctuation", err)
	}
	return re, nil
}

func shown(value string) string { return fmt.Sprintf("%.60s", cmp.Or(value, `""`)) }
