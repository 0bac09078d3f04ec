package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskd/internal/task"
)

const maxListFileBytes = 64 << 20

// readLines returns the lines of a file that take accepts. Each is a noun: a command or a value.
func readLines(path, noun string, take func(line string) (bool, error)) ([]task.Text, error) {
	file, name, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, task.MaxArgBytes+len("\r\n"))
	var taken []task.Text
	number, size := 1, 0
	for ; lines.Scan(); number++ {
		size += len(lines.Bytes()) + 1
		if size > maxListFileBytes {
			return nil, task.Errorf(task.TooLarge, "%s is larger than the limit of %d MiB; split it", name, maxListFileBytes>>20)
		}
		// Joining files leaves byte order marks inside the result.
		line := string(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		wanted, err := take(line)
		if err := cmp.Or(checkLine(line, noun), err); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, number, err)
		}
		if wanted {
			taken = append(taken, task.Text(strings.TrimRight(line, "\r")))
		}
		if len(taken) > task.MaxBatch {
			return nil, task.Errorf(task.TooLarge, "%s, line %d: a batch has at most %d %ss; split it", name, number, task.MaxBatch, noun)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, task.Errorf(task.TooLarge, "%s, line %d: a %s has at most %d bytes; put it in a script", name, number, noun, task.MaxArgBytes)
	case err != nil:
		return nil, task.Errorf(task.Invalid, "cannot read %s: %v", name, err)
	case len(taken) == 0:
		return nil, task.Errorf(task.Invalid, "%s holds no %s; write one on each line", name, noun)
	}
	return taken, nil
}

func checkLine(line, noun string) error {
	if strings.Contains(strings.TrimRight(line, "\r"), "\r") {
		return task.Errorf(task.Invalid, "it holds a carriage return; save the file with LF or CRLF line ends")
	}
	return task.CheckArguments("the "+noun, task.Text(line))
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
