package history

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A message that holds the time is another on each run. A date far from the run is a
// test's own value, and stays.
const (
	zones     = 24 * time.Hour
	nearEpoch = 366 * 24 * time.Hour // as when a token expires
)

// dayLayouts are how languages print a date.
var dayLayouts = []string{"2006-01-02", "2006/01/02", "Jan 02", "Jan 2", "02 Jan", "2 Jan", "1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006", "2006, 1, 2"}

// clockReading matches seconds since 1970 down to nanoseconds, a time of day, and that of Python's datetime.
var clockReading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b\d{10}(?:\d{3}){0,3}(?:\.\d+)?\b|\d\d?:\d\d:\d\d(?:[.,]\d+)?|datetime\(\d{4}(?:, \d+)+`)
})

// A clock knows what a run's messages may say of the present.
type clock struct {
	now  time.Time
	days []string
}

func clockAt(now time.Time) clock {
	c := clock{now: now}
	for _, layout := range dayLayouts {
		for _, shift := range []time.Duration{-zones, 0, zones} {
			c.days = append(c.days, now.Add(shift).UTC().Format(layout))
		}
	}
	return c
}

// without takes the present time out of a message.
func (c clock) without(message string) string {
	if c.now.IsZero() || !clockReading().MatchString(message) {
		return message
	}
	today := slices.ContainsFunc(c.days, func(day string) bool { return strings.Contains(message, day) })
	return clockReading().ReplaceAllStringFunc(message, func(reading string) string {
		seconds, err := strconv.ParseInt(reading[:min(len(reading), 10)], 10, 64)
		if err == nil && c.now.Sub(time.Unix(seconds, 0)).Abs() < nearEpoch || err != nil && today {
			return "#"
		}
		return reading
	})
}
