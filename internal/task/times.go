package task

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Duration is written with a unit, as in "30s".
type Duration time.Duration

// ParseDuration reads the value of the named option. Beside Go's units it knows
// days, which come first.
func ParseDuration(option, text string) (Duration, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if days, rest, found := strings.Cut(lower, "d"); found && strings.Trim(days, "0123456789.") == "" {
		if n, err := strconv.ParseFloat(days, 64); err == nil {
			lower = strconv.FormatFloat(n*24, 'f', -1, 64) + "h" + rest
		}
	}
	d, err := time.ParseDuration(lower)
	if err != nil || d < 0 {
		return 0, Errorf(Invalid, "%s: %q is not a duration; give a number with a unit, such as 30s, 5m, 2h or 7d", option, text)
	}
	return Duration(d), nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes the duration with its unit.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration with a unit.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration("duration", string(text))
	return err
}

// Forever is a wait without a limit.
const Forever = time.Duration(math.MaxInt64)

// MaxDelay is how far ahead a start may lie.
const MaxDelay = 100 * 365 * 24 * time.Hour

// ParseTime reads RFC 3339, a date with or without a time of day, or a time of day
// alone, which means the next one. The last two are in the zone of now.
func ParseTime(option, text string, now time.Time) (time.Time, error) {
	plain := strings.Replace(strings.Join(strings.Fields(strings.ToUpper(text)), " "), "T", " ", 1)
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, plain, now.Location()); err == nil {
			return at, CheckStart(option, at, now)
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		clock, err := time.Parse(layout, plain)
		for day := now.Day(); err == nil; day++ {
			at := time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if at.After(now) {
				return at, nil
			}
		}
	}
	return time.Time{}, Errorf(Invalid, "%s: %.60q is not a time; write it as 02:00, 2026-03-05 02:00 or 2026-03-05T02:00:00+01:00", option, text)
}

// CheckStart refuses a start in the past or too far ahead.
func CheckStart(option string, at, now time.Time) error {
	switch {
	case at.Before(now):
		return Errorf(Invalid, "%s: %s is in the past; give a later time, or leave it out to start now", option, at.Format(time.RFC3339))
	case at.Sub(now) > MaxDelay:
		return Errorf(Invalid, "%s: %s is more than 100 years ahead; give an earlier time", option, at.Format(time.RFC3339))
	}
	return nil
}
