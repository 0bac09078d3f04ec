package cause

import (
	"bytes"
	"math"

	"taskd/internal/format/text"
)

// level is what a tag such as [ERROR] says of its line.
type level uint8

const (
	levelNone level = iota
	levelDebug
	levelWarning
	levelError
	levelAnnotation // an error that the CI service itself reports
)

// A prefix is what CI services, loggers and wrappers put before a message. It
// is set aside to judge the line, and still quoted with it.
type prefix struct {
	stamps   uint8 // how many timestamps it holds
	unstamps int   // where the first of them ends
	level    level
	stage    uint8 // of docker build, from 1
}

// shortestPrefixed spares short lines the search, but for a bare tag such as [INFO].
const shortestPrefixed = len("db-1  | ")

// splitPrefix returns the message of a line, with its indentation.
func splitPrefix(line []byte) (prefix, []byte) {
	var p prefix
	if len(line) < shortestPrefixed && !text.Starts(line, "[") {
		return p, line
	}
	rest := line[jobAndStep(line):]
	if text.Starts(rest, text.ByteOrderMark) {
		rest = rest[len(text.ByteOrderMark):]
	}
	for range 4 {
		n := timestamp(rest)
		if n > 0 {
			p.stamps++
			if p.stamps == 1 {
				p.unstamps = len(line) - len(rest) + n
			}
		} else if n = p.tag(rest); n == 0 {
			break
		}
		rest = rest[n:]
		if text.Starts(rest, " ") {
			rest = rest[1:]
		}
	}
	return p, rest
}

// leadingStamp measures the timestamp that opens the line, with the space after it
// and the columns of `gh run view --log` before it.
func (p prefix) leadingStamp(line []byte) uint8 {
	if p.unstamps == 0 || p.unstamps != timestamp(line) && jobAndStep(line) == 0 || p.unstamps >= math.MaxUint8 {
		return 0
	}
	if text.Starts(line[p.unstamps:], " ") {
		return uint8(p.unstamps + 1)
	}
	return uint8(p.unstamps)
}

// jobAndStep measures the two columns that `gh run view --log` puts before the timestamp.
func jobAndStep(line []byte) int {
	job := bytes.IndexByte(line, '\t') + 1
	if job <= 1 {
		return 0
	}
	step := job + bytes.IndexByte(line[job:], '\t') + 1
	if rest := line[step:]; step > job && (text.StartsLike(rest, "0000-00-00T") || text.StartsLike(rest, text.ByteOrderMark+"0000-")) {
		return step
	}
	return 0
}

// timestamp measures the time that text starts with, with its date and brackets.
func timestamp(s []byte) int {
	if len(s) < len("00:00:00") {
		return 0
	}
	i := 0
	if s[0] == '[' {
		i++
	}
	switch {
	case !text.IsDigit(s[i]):
		if len(s) < i+7 || s[i+3] != ' ' || !text.IsDigit(s[i+5]) || s[i+6] != ' ' {
			return 0
		}
		i += len("Jan 02 ")
	case text.StartsLike(s[i:], "0000-00-00") || text.StartsLike(s[i:], "0000/00/00"):
		i = min(i+len("2006-01-02T"), len(s))
	}
	if !text.StartsLike(s[i:], "00:00:00") {
		return 0
	}
	for i += len("00:00:00"); i < len(s) && (text.IsDigit(s[i]) || s[i]-'+' <= '.'-'+' || s[i] == ':' || s[i] == 'Z'); {
		i++
	}
	if text.Starts(s[i:], "]") {
		i++
	}
	return i
}

// tag measures the tag that text starts with, and notes its level.
func (p *prefix) tag(s []byte) int {
	if len(s) < 4 {
		return 0
	}
	switch s[0] {
	case '#':
		if text.Starts(s, "##[error]") {
			p.level = levelAnnotation
			return len("##[error]")
		}
		n := buildKitTag(s)
		if n > 0 {
			p.stage = stageOf(s)
		}
		return n
	case '=': // Valgrind's process id
		if n := text.Digits(s[2:]); s[1] == '=' && n > 0 && text.Starts(s[2+n:], "== ") {
			return n + len("====")
		}
		return 0
	case '[':
		end := bytes.IndexByte(s[:min(len(s), len("[WARNING]"))], ']') + 1
		switch string(s[:end]) {
		case "[INFO]", "[info]":
		case "[DEBUG]", "[debug]", "[TRACE]":
			p.level = levelDebug
		case "[WARNING]", "[WARN]", "[warn]", "[warning]":
			p.level = levelWarning
		case "[ERROR]", "[error]", "[FATAL]":
			p.level = max(p.level, levelError)
		default:
			return 0
		}
		return end
	}
	if text.IsDigit(s[0]) {
		return seconds(s) // docker build repeats the end of the stage that failed, with its times
	}
	return taskTag(s)
}

// taskTag measures the "web:build:" of Turborepo and the "db-1  |" of Docker
// Compose, which run several commands side by side.
func taskTag(s []byte) int {
	end := bytes.IndexByte(s, ' ')
	if end < len("a:b:") {
		return 0
	}
	switch last := s[end-1]; {
	case last == ':' && text.IsLetter(s[end-2]):
		if colon := bytes.IndexByte(s, ':'); colon < end-1 && text.IsLetter(s[colon+1]) && !bytes.ContainsAny(s[:end], ".(") {
			return end
		}
	case text.IsDigit(last) && s[end-2] == '-':
		if bar := end + text.Indentation(s[end:]); text.Starts(s[bar:], "|") {
			return bar + 1
		}
	}
	return 0
}

// buildKitTag measures the "#12 3.456" before each line of a step of docker build.
func buildKitTag(s []byte) int {
	i := 1 + text.Digits(s[1:])
	if i == 1 || !text.Starts(s[i:], " ") {
		return 0
	}
	if n := seconds(s[i+1:]); n > 0 {
		return i + 1 + n
	}
	return 0
}

// seconds measures a time such as 3.456, which is a word of its own.
func seconds(s []byte) int {
	n := text.Digits(s)
	if n == 0 || !text.StartsLike(s[n:], ".0") {
		return 0
	}
	n += 1 + text.Digits(s[n+1:])
	if n < len("0.000") || n < len(s) && s[n] != ' ' {
		return 0
	}
	return n
}

// stageOf reads the 12 of "#12".
func stageOf(s []byte) (stage uint8) {
	for _, digit := range s[1 : 1+text.Digits(s[1:])] {
		stage = stage*10 + digit - '0'
	}
	return stage
}
