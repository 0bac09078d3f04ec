package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

const (
	// drainTimeout is how long a result waits for the output of a child that outlives its task.
	drainTimeout  = 2 * time.Second
	readSize      = 512 << 10
	usualPipeSize = 64 << 10
	grownPipeSize = 1 << 20
)

var (
	// A task holds a buffer only while it has something to read.
	readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}
	// Linux gives a user tiny pipes once their pipes take 64 MiB in all.
	grownPipes   = make(chan struct{}, 8)
	terminalSize = pty.Winsize{Rows: 24, Cols: 80}
)

// streams connect a task to the keeper. The child's ends are plain blocking
// descriptors; ours belong to the runtime's poller.
type streams struct {
	childInput, childOutput int
	output                  *os.File
	input                   *input // nil for /dev/null
}

func openStreams(kind task.Input) (*streams, error) {
	if kind == task.Terminal {
		return openTerminal()
	}
	var out, in [2]int
	if err := proc.Pipe(&out); err != nil {
		return nil, fmt.Errorf("cannot make a pipe: %w", err)
	}
	s := &streams{childInput: -1, childOutput: out[1], output: pollable(out[0])}
	var err error
	if kind != task.Pipe {
		s.childInput, err = unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	} else if err = proc.Pipe(&in); err == nil {
		file := pollable(in[1])
		s.childInput, s.input = in[0], newInput(file, file, false)
	}
	if err != nil {
		s.closeChildEnds()
		s.close()
		return nil, fmt.Errorf("cannot open the task's input: %w", err)
	}
	return s, nil
}

func openTerminal() (*streams, error) {
	master, slave, err := pty.Open()
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New(err.Error()) // not wrapped: a missing device is not a missing program
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	_ = pty.Setsize(master, &terminalSize)
	ours, ourErr := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	theirs, theirErr := unix.FcntlInt(slave.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err := errors.Join(ourErr, theirErr, unix.SetNonblock(theirs, false)); err != nil {
		unix.Close(ours)
		unix.Close(theirs)
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	file := pollable(ours)
	return &streams{childInput: theirs, childOutput: theirs, output: file, input: newInput(file, slave, true)}, nil
}

func pollable(fd int) *os.File {
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "task")
}

func (s *streams) closeChildEnds() {
	unix.Close(s.childOutput)
	if s.childInput != s.childOutput {
		unix.Close(s.childInput)
	}
}

func (s *streams) close() {
	s.output.Close()
	s.closeInput()
}

// closeInput leaves a terminal open, since that is the output too.
func (s *streams) closeInput() {
	if s.input != nil && !s.input.terminal {
		s.input.file.Close()
	}
}

// drain copies until the last writer has gone or the read deadline has passed.
func drain(from *os.File, write func([]byte)) (stillOpen bool) {
	raw, err := from.SyscallConn()
	if err != nil {
		return false
	}
	var n int
	var readErr error
	copyOnce := func(fd uintptr) bool {
		buffer := readBuffers.Get().(*[readSize]byte)
		defer readBuffers.Put(buffer)
		n, readErr = syscall.Read(int(fd), buffer[:])
		if n > 0 {
			write(buffer[:n])
		}
		return !errors.Is(readErr, syscall.EAGAIN)
	}
	for grown := false; raw.Read(copyOnce) == nil; {
		if n <= 0 && !errors.Is(readErr, syscall.EINTR) {
			return false
		}
		if n >= usualPipeSize/2 && !grown {
			select {
			case grownPipes <- struct{}{}:
				grown = true
				defer func() { <-grownPipes }()
				_ = raw.Control(func(fd uintptr) { proc.GrowPipe(int(fd), grownPipeSize) })
			default:
			}
		}
	}
	// A slow disk may have used up the time, so take what the pipe still holds.
	for range grownPipeSize / readSize {
		_ = raw.Control(func(fd uintptr) { copyOnce(fd) })
	}
	return n > 0 || readErr != nil && !errors.Is(readErr, syscall.EIO)
}
