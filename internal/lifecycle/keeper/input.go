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
	openLine int           // the bytes sent since the last end of a line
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
	if in.terminal {
		if err := in.prepare(data); err != nil {
			return err
		}
	}
	if eof && in.terminal {
		// After text, a terminal takes the first Ctrl-D for the end of that text.
		data = append(data, endOfTransmission)
		if in.openLine > 0 {
			data = append(data, endOfTransmission)
		}
		in.openLine = 0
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

// prepare fits text to the terminal's mode, or refuses it if the terminal would drop a part.
func (in *input) prepare(text []byte) error {
	mode := in.mode()
	takesLines, line := mode.Lflag&unix.ICANON != 0, in.openLine
	for _, b := range text {
		switch {
		case b == '\n' || b == '\r' || b == endOfTransmission:
			line = 0
		case !takesLines:
			line = 1 // the program takes each byte as it comes
		case b == mode.Cc[unix.VINTR] || b == mode.Cc[unix.VKILL]:
			line = 0
		case line == longestLine:
			return task.Errorf(task.Invalid, "the task's terminal takes at most %d bytes in a line, so nothing was sent; start it with --stdin to send longer ones", longestLine)
		default:
			line++
		}
	}
	in.openLine = line
	// Only in this mode does a program get the Enter key as it is, a carriage
	// return. In any other a newline has the same effect as that key.
	if !takesLines && mode.Iflag&(unix.ICRNL|unix.IGNCR) == 0 {
		pressEnter(text)
	}
	return nil
}

// mode is zero for a terminal that is closed.
func (in *input) mode() (mode unix.Termios) {
	if conn, err := in.file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			if now, err := unix.IoctlGetTermios(int(fd), getTerminalMode); err == nil {
				mode = *now
			}
		})
	}
	return mode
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
