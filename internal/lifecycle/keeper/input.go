package keeper

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"taskd/internal/task"
)

const endOfTransmission = 4 // Ctrl-D

// input is the writing end of a task's stdin or terminal.
type input struct {
	file     *os.File
	theirs   os.FileInfo // what the task reads from
	terminal bool
	turn     chan struct{} // held for a whole send, so that two never mix
	openLine bool
}

func newInput(file, theirs *os.File, terminal bool) *input {
	in := &input{file: file, terminal: terminal, turn: make(chan struct{}, 1)}
	in.theirs, _ = theirs.Stat()
	return in
}

func (in *input) send(data []byte, eof bool, timeout time.Duration) error {
	if in == nil {
		return task.Errorf(task.Conflict, "the task has no input")
	}
	deadline := time.Now().Add(timeout)
	select {
	case in.turn <- struct{}{}:
		defer func() { <-in.turn }()
	case <-time.After(timeout):
		return notRead(0, len(data), timeout)
	}
	size := len(data)
	if size > 0 {
		in.openLine = data[size-1] != '\n' && data[size-1] != '\r'
	}
	if in.terminal && in.isRaw() {
		pressEnter(data)
	}
	if eof && in.terminal {
		// After text, a terminal takes the first Ctrl-D for the end of that text.
		data = append(data, endOfTransmission)
		if in.openLine {
			data = append(data, endOfTransmission)
		}
		in.openLine = false
	}
	_ = in.file.SetWriteDeadline(deadline)
	n, err := in.file.Write(data)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return notRead(min(n, size), size, timeout)
	case err != nil && size > 0:
		return task.Errorf(task.Conflict, "the task's input is closed; it took %d of %d bytes", min(n, size), size)
	case eof && !in.terminal:
		in.file.Close()
	}
	return nil
}

// isRaw reports whether the terminal hands a program the Enter key as it is, a
// carriage return. In any other mode a newline has the same effect as that key.
func (in *input) isRaw() (raw bool) {
	if conn, err := in.file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			mode, err := unix.IoctlGetTermios(int(fd), getTerminalMode)
			raw = err == nil && mode.Lflag&unix.ICANON == 0 && mode.Iflag&(unix.ICRNL|unix.IGNCR) == 0
		})
	}
	return raw
}

// pressEnter turns each newline into the Enter key, unless it follows that key.
func pressEnter(text []byte) {
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == '\n' && (i == 0 || text[i-1] != '\r') {
			text[i] = '\r'
		}
	}
}

func notRead(taken, size int, timeout time.Duration) error {
	return task.Errorf(task.Timeout, "the task is not reading its input: %d of %d bytes were delivered in %v; send the rest when it reads", taken, size, timeout)
}
