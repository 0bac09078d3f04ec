package cause

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"taskd/internal/format/text"
)

// A likeness is one way in which reports can be the same.
type likeness struct {
	hash    uint32
	applies bool
	shown   int // how many are shown before the rest count as alike; the weaker the likeness, the more
}

// specificMessage is the length from which two tests seldom give the same message for different reasons.
const specificMessage = 48

// likenesses returns them for a full report. The first is that of a report printed twice.
func (l *Log) likenesses(r *report) [6]likeness {
	head := &l.entries[r.head]
	var place uint32
	var message []byte
	if r.nearest() >= 0 {
		place = l.entries[r.nearest()].place
	}
	if r.message >= 0 {
		message = withoutPlace(&l.entries[r.message])
	}
	sameWords, sameButNumbers := 1, 2
	if r.test {
		sameButNumbers = 5
		if len(message) < specificMessage {
			sameWords = 3
		}
	}
	samePlace, placed := mix(place, hashOpening(message)), place != 0 && (r.test || r.firstFrame >= 0)
	return [...]likeness{
		{mix(mix(head.exact, place), hash(message)), true, 1},
		{mix(samePlace, hashFamily(head.message)), placed, 1},
		{mix(place, r.said), placed, 1},
		{samePlace, placed, 3}, // unrelated tests may share a helper
		{r.said, r.said != 0, sameWords},
		{r.masked, r.said != 0, sameButNumbers},
	}
}

// findAlike links each report to an earlier one of its step that says the same,
// or that is a test which fails in the same way at the same place.
func (l *Log) findAlike() {
	type key struct {
		step       int32
		kind, hash uint32
	}
	firsts, counts, ordinals := map[key]int32{}, map[key]int{}, map[int32]int{}
	for i := range l.reports {
		r := &l.reports[i]
		if !r.full() {
			continue
		}
		head := &l.entries[r.head]
		for kind, k := range l.likenesses(r) {
			if !k.applies {
				continue
			}
			key := key{head.step, uint32(kind), k.hash}
			counts[key]++
			switch {
			case counts[key] == 1:
				firsts[key] = int32(i + 1)
			case counts[key] > k.shown && r.first == 0:
				r.first = firsts[key]
			}
		}
		if r.first == 0 {
			ordinals[head.step]++
		} else {
			if original := l.reports[r.first-1].first; original != 0 {
				r.first = original
			}
		}
		r.ordinal = ordinals[head.step]
	}
}

// findListed finds the lines that only list a test beside its full report, by its name or by how its message ends.
func (l *Log) findListed() {
	const ending = 24
	reported := map[uint32]bool{}
	name := func(r *report) uint32 {
		return mix(uint32(l.entries[r.verdict].step), hashName(l.entries[r.verdict].message))
	}
	end := func(e *entry) uint32 { return mix(uint32(e.step), hash(e.message[max(len(e.message)-ending, 0):])) }
	for i := range l.reports {
		if r := &l.reports[i]; r.test && r.full() {
			reported[name(r)] = true
			if r.message >= 0 {
				reported[end(&l.entries[r.message])] = true
			}
		}
	}
	for i := range l.reports {
		switch r := &l.reports[i]; {
		case r.test:
			r.listed = !r.full() && reported[name(r)]
		case !l.entries[r.head].has(fromTool):
			r.listed = reported[end(&l.entries[r.head])]
		}
	}
}

// endingTime matches the duration or the share of the run that ends a title.
var endingTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\d.]+ ?(m?s|sec|%)[)\]]?$`) })

// hashName hashes the last words of a test's name, which a list and a report spell alike.
func hashName(title []byte) (h uint32) {
	if n := text.Digits(title); n > 0 && text.Starts(title[n:], ") ") { // the number is all that Mocha's and RSpec's have in common
		return hash(title[:n])
	}
	if _, number, found := bytes.Cut(title, []byte("(FAILED - ")); found {
		return hash(number[:text.Digits(number)])
	}
	if text.Starts(title, "thread '") {
		title, _, _ = bytes.Cut(title, []byte("' "))
	}
	if text.Starts(title, "FAILED ") {
		title, _, _ = bytes.Cut(title, []byte(" - "))
	}
	words := wordsOf(endingTime().ReplaceAll(title, nil))
	for len(words) > 1 && slices.Contains([]string{"FAIL", "FAILED", "ERROR", "stdout"}, string(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	for _, word := range words[max(len(words)-2, 0):] {
		h = mix(h, hash(word))
	}
	return h
}

// hashFamily hashes the first word of a test's name, which its cases share.
func hashFamily(title []byte) uint32 {
	for _, word := range wordsOf(title) {
		word = bytes.TrimPrefix(bytes.TrimPrefix(word, []byte("test")), []byte("Test"))
		if len(word) > 1 && !text.IsDigit(word[0]) && !slices.Contains([]string{"RUN", "FAIL", "FAILED", "ERROR", "not", "ok", "thread"}, string(word)) {
			return hash(word)
		}
	}
	return 0
}

func wordsOf(title []byte) [][]byte {
	return bytes.FieldsFunc(title, func(r rune) bool { return r >= 0x80 || !text.IsLetter(byte(r)) && !text.IsDigit(byte(r)) })
}
