package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskd/internal/task"
)

const maxBatchFileBytes = 64 << 20

// readBatch returns the commands of a file that has one on each line.
func readBatch(path string) ([]task.Text, error) {
	file, name, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, task.MaxArgBytes+len("\r\n"))
	var commands []task.Text
	number, size := 1, 0
	for ; lines.Scan(); number++ {
		if size += len(lines.Bytes()) + 1; size > maxBatchFileBytes {
			return nil, task.Errorf(task.TooLarge, "%s is larger than the limit of %d MiB; split it", name, maxBatchFileBytes>>20)
		}
		// Joining files leaves byte order marks inside the result.
		line := string(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if err := checkBatchLine(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
		if isCommand(line) {
			commands = append(commands, task.Text(line))
		}
		if len(commands) > task.MaxBatch {
			return nil, task.Errorf(task.TooLarge, "%s, line %d: a batch has at most %d commands; split it", name, number, task.MaxBatch)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, task.Errorf(task.TooLarge, "%s, line %d: a command has at most %d bytes; put it in a script", name, number, task.MaxArgBytes)
	case err != nil:
		return nil, task.Errorf(task.Invalid, "cannot read %s: %v", name, err)
	case len(commands) == 0:
		return nil, task.Errorf(task.Invalid, "%s holds no command; write one on each line", name)
	}
	return commands, nil
}

func isCommand(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

func checkBatchLine(line string) error {
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	switch {
	case strings.Contains(strings.TrimRight(line, "\r"), "\r"):
		return task.Errorf(task.Invalid, "it holds a carriage return; save the file with LF or CRLF line ends")
	case isCommand(line) && backslashes%2 == 1:
		return task.Errorf(task.Invalid, "it ends in a backslash, but each line is a task of its own; join it with the next")
	}
	return task.CheckArguments("the command", task.Text(line))
}

// openInput opens a file, or standard input for "-", and names it for messages.
func openInput(path string) (file *os.File, name string, err error) {
	if path == "-" {
		return os.Stdin, "standard input", nil
	}
	if file, err = os.Open(path); err != nil {
		return nil, path, task.Errorf(task.Invalid, "cannot %v; check the path", err)
	}
	return file, path, nil
}
