package mcpserver

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"taskd/internal/agent"
	"taskd/internal/format"
	"taskd/internal/task"
)

// budget holds the limits of one whole answer.
type budget struct {
	chars, bytes, lines int
	units               int        // of UTF-16, in which a client counts characters: an emoji is two
	asked               task.Chars // chars again, if it outranks the limit stored with a task
	plain               bool       // escape codes are taken out
}

func newBudget(asked, configured task.Chars, client clientLimits) budget {
	b := budget{
		chars: int(cmp.Or(asked, configured, task.DefaultMaxChars)), asked: asked,
		bytes: cmp.Or(client.bytes, math.MaxInt), lines: cmp.Or(client.lines, math.MaxInt),
	}
	b.units = cmp.Or(client.chars, math.MaxInt)
	b.chars = min(b.chars, b.units)
	return b
}

// lower applies a character limit, unless that is zero.
func (b *budget) lower(limit task.Chars) {
	if limit > 0 {
		b.chars = min(b.chars, int(limit))
		b.asked = task.Chars(b.chars)
	}
}

// share gives one of n equal parts of what is left after text.
func (b budget) share(text string, n int) budget {
	b.chars, b.bytes, b.lines = (b.chars-chars(text))/n, (b.bytes-len(text))/n, (b.lines-lines(text))/n
	b.units = (b.units - units(text)) / n
	b.asked = task.Chars(b.chars)
	return b
}

func chars(text string) int { return utf8.RuneCountInString(text) }

func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// lines counts as clients do, for whom a last newline starts another line.
func lines(text string) int { return strings.Count(text, "\n") + 1 }

func (b budget) holds(text string) bool {
	return len(text) <= b.bytes && chars(text) <= b.chars && units(text) <= b.units && lines(text) <= b.lines
}

func (b budget) clean(text string) string {
	if b.plain {
		return format.Plain(text)
	}
	return text
}

// clip is the last resort, for an answer that has no view to make smaller.
func (b budget) clip(text string) string {
	text = b.clean(text)
	for !b.holds(text) {
		text = agent.Shorten(text, max(int(b.room(text, text)), 1))
	}
	return text
}

// room gives the character limit to ask for next, so that an answer which is too
// large fits with a smaller view. It is below 1 where no view fits.
func (b budget) room(answer, view string) task.Chars {
	size := chars(view)
	room := min(size-1, size-(chars(answer)-b.chars))
	scale := func(measure func(string) int, limit int) {
		if over := measure(answer) - limit; over > 0 {
			room = min(room, size*(measure(view)-over)/max(measure(view), 1))
		}
	}
	scale(func(text string) int { return len(text) }, b.bytes)
	scale(units, b.units)
	scale(lines, b.lines)
	return task.Chars(room)
}

// fit returns an answer around a view. Where that is too large it has smaller make
// another, since a view that was cut here would have a false marker and cursor.
func (b budget) fit(answer, view string, smaller func(room task.Chars) (answer, view string, err error)) (string, error) {
	for {
		answer = b.clean(answer)
		if b.holds(answer) {
			return answer, nil
		}
		room := b.room(answer, view)
		if room < 1 {
			return answer, nil
		}
		var err error
		if answer, view, err = smaller(room); err != nil {
			return "", err
		}
	}
}

// rows gives as many whole lines as fit. ending makes the last line, if there is
// to be one, from how many that is.
func (b budget) rows(rows []string, ending func(shown int) string) string {
	shown, size := 0, 0
	for ; shown < min(len(rows), b.lines) && size+chars(rows[shown]) <= b.chars; shown++ {
		size += chars(rows[shown]) + 1
	}
	for ; ; shown-- {
		answer := strings.Trim(strings.Join(rows[:shown], "\n")+"\n"+ending(shown), "\n")
		if shown == 0 || b.holds(answer) {
			return answer
		}
	}
}
