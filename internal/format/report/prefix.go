package report

import (
	"strings"

	"taskd/internal/format/text"
)

// servicePrefix measures the timestamp that a CI service puts before each line,
// with the columns of `gh run view --log` before it. A logger's stamp is not one.
func servicePrefix(s string) int {
	if len(s) < len("[00:00:00]") {
		return 0
	}
	if n := stampLength(s); n > 0 || s[0] <= ' ' || len(s) < len("a\tb\t2006-01-02T15:04:05.0000000Z") {
		return n
	}
	if job := strings.IndexByte(s, '\t'); job > 0 {
		if step := strings.IndexByte(s[job+1:], '\t'); step > 0 {
			rest := strings.TrimPrefix(s[job+step+2:], text.ByteOrderMark)
			if n := stampLength(rest); n > 0 {
				return len(s) - len(rest) + n
			}
		}
	}
	return 0
}

// stampLength measures "2006-01-02T15:04:05.0Z", with or without brackets, or "[15:04:05]", and the space after it.
func stampLength(s string) int {
	if len(s) < len("[15:04:05]") || !text.IsDigit(s[1]) {
		return 0
	}
	end, closing := 0, "Z"
	if s[0] == '[' {
		end, closing = 1, "Z]"
	}
	switch t := s[end:]; {
	case len(t) > len("2006-01-02T15:04:05") && t[4] == '-' && t[7] == '-' && t[10] == 'T' && t[13] == ':' && t[16] == ':':
		for end += len("2006-01-02T15:04:05"); end < len(s) && (text.IsDigit(s[end]) || s[end] == '.'); {
			end++
		}
	case end == 1 && t[2] == ':' && t[5] == ':':
		end, closing = len("[15:04:05"), "]"
	default:
		return 0
	}
	if rest, found := strings.CutPrefix(s[end:], closing); found && (rest == "" || rest[0] == ' ') {
		return len(s) - max(len(rest)-1, 0)
	}
	return 0
}

// taskTag splits off what a tool that runs several commands side by side puts
// before their lines.
func (r *Reader) taskTag(s string) (tag, rest string) {
	if s == "" || isSpace(s[0]) {
		return "", s
	}
	end := strings.IndexByte(s, ' ')
	if end < 0 {
		end = len(s)
	}
	if end < 2 {
		return "", s
	}
	word, rest := s[:end], s[min(end+1, len(s)):]
	switch last := word[end-1]; {
	case last == ':': // Turborepo's "web:build:"
		if name, task, _ := strings.Cut(word[:end-1], ":"); isTaskName(name) && task != "" && text.IsLetter(task[0]) && isTaskName(task) && !has(task, "::", ".") && !isFile(name) && !isLevel(name) {
			return word, rest
		}
	case word == "INTERNALERROR>": // pytest's own traceback
		return word, rest
	case word[0] == '#': // BuildKit's "#12 3.456"
		if message, found := after(rest, "#"); found && isNumber(word[1:]) && has(rest[:len(rest)-len(message)], ".") && (message == "" || message[0] == ' ') {
			return word, strings.TrimPrefix(message, " ")
		}
	case last == ']': // "[test]" of mise and concurrently
		if word[0] == '[' && word[1] != '-' && isTaskName(word[1:end-1]) && !isLevel(word[1:end-1]) && word == strings.ToLower(word) && !like(word, "[gw#]") && (end == 3 || !has(word, "/") && !isNumber(word[1:end-1])) {
			return word, rest
		}
	case text.IsDigit(last) && (word[end-2] == '-' || word[end-2] == '_'): // Compose's "db-1  |"
		if message, found := strings.CutPrefix(strings.TrimLeft(rest, " "), "|"); found {
			return word, strings.TrimPrefix(message, " ")
		}
	}
	if script := scriptTag(rest); script != "" && isTaskName(word) { // "packages/web test:" of pnpm and bun
		word, rest = s[:end+1+len(script)], strings.TrimPrefix(rest[len(script):], " ")
		if has(word, "/") {
			return word, rest
		}
	}
	if ends(word, ":") && (r.streams[word] != nil || isRunners(rest) && word == strings.ToLower(word) && !isLevel(word[:len(word)-1])) { // "web:" of Nx and Lerna
		return word, rest
	}
	return "", s
}

// scriptTag returns the "test:" or "build:web:" that s starts with.
func scriptTag(s string) string {
	if starts(s, "test", "build", "lint", "typecheck", "check") {
		if script, _, _ := strings.Cut(s, " "); ends(script, ":") {
			return script
		}
	}
	return ""
}

// isRunners recognises a line that shows the word before it to be a task's tag, and no label.
func isRunners(s string) bool {
	s = trim(s)
	return starts(s, "> nx run ", "Test Suites: ", "Test Files ", "RUN  v", "bun test v", "TAP version ", "=== RUN ", "============================= test session") ||
		starts(s, "PASS ", "FAIL ", "✓ ") && has(s, ".test.", ".spec.") || starts(s, "> ") && like(s, "> ~@#.#")
}

func isTaskName(s string) bool {
	for i := range len(s) {
		if b := s[i]; !text.IsLetter(b) && !text.IsDigit(b) && strings.IndexByte("@/-_:.", b) < 0 {
			return false
		}
	}
	return s != ""
}

// isLevel recognises a logger's level, which is no task.
func isLevel(s string) bool {
	switch strings.ToLower(s) {
	case "debug", "info", "notice", "warn", "warning", "error", "fatal", "critical", "trace", "command":
		return true
	}
	return false
}
