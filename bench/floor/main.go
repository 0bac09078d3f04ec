//go:build linux

// Command floor does only the work that a row of the benchmark cannot avoid, so that a
// miss can be told from a limit of the machine or of Go. It keeps no state and no promise.
//
//	floor serve SOCKET       for each byte received: a synced write, `true`, a synced write
//	floor copy FILE COMMAND  moves a shell command's output through a pipe into FILE
//	floor batch COUNT WIDTH  runs `sh -c true`, each in a session and with a pipe of its own
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	page     = 4096
	pipeSize = 1 << 20
)

func main() {
	err := errors.New("usage: floor serve SOCKET | copy FILE COMMAND | batch COUNT WIDTH")
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "serve":
		err = serve(args[1])
	case len(args) == 3 && args[0] == "copy":
		err = copyOutput(args[1], args[2])
	case len(args) == 3 && args[0] == "batch":
		err = batch(args[1], args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run starts a program with its output on a pipe, drains that, and waits for the exit.
func run(drain func(pipe int) error, argv ...string) error {
	var pipe [2]int
	if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
		return err
	}
	defer syscall.Close(pipe[0])
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, uintptr(pipe[1]), uintptr(pipe[1])}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	syscall.Close(pipe[1])
	if err != nil {
		return err
	}
	if err := drain(pipe[0]); err != nil {
		return err
	}
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil || status != 0 {
		return errors.Join(err, errors.New(argv[0]+" failed"))
	}
	return nil
}

func awaitEnd(pipe int) error {
	_, err := syscall.Read(pipe, make([]byte, 1))
	return err
}

// serve overwrites one page, which is the cheapest write that a disk can sync.
func serve(socket string) error {
	file, err := os.Create(socket + ".log")
	if err != nil {
		return err
	}
	record := make([]byte, page)
	commit := func() error {
		record[0]++
		_, err := file.WriteAt(record, 0)
		return errors.Join(err, unix.Fdatasync(int(file.Fd())))
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			go answer(conn, func() error { return errors.Join(commit(), run(awaitEnd, "/bin/true"), commit()) })
		}
	}
	return err
}

func answer(conn net.Conn, work func() error) {
	defer conn.Close()
	for request := make([]byte, 1); ; {
		if _, err := io.ReadFull(conn, request); err != nil {
			return
		}
		if err := work(); err != nil {
			log.Print(err)
			return
		}
		_, _ = conn.Write(request) // the next read fails too
	}
}

// copyOutput goes through a second pipe, so that the first is not locked against its
// writer while the file is written. No other way was found to be quicker.
func copyOutput(path, command string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var relay [2]int
	if err := syscall.Pipe2(relay[:], syscall.O_CLOEXEC); err != nil {
		return err
	}
	return run(func(pipe int) error {
		for _, fd := range []int{pipe, relay[0]} {
			if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize); err != nil {
				return err
			}
		}
		for {
			left, err := unix.Splice(pipe, nil, relay[1], nil, pipeSize, 0)
			if left <= 0 {
				return err
			}
			for left > 0 {
				moved, err := unix.Splice(relay[0], nil, int(file.Fd()), nil, pipeSize, 0)
				if err != nil {
					return err
				}
				left -= moved
			}
		}
	}, "/bin/sh", "-c", command)
}

func batch(countText, widthText string) error {
	count, countErr := strconv.Atoi(countText)
	width, widthErr := strconv.Atoi(widthText)
	if err := errors.Join(countErr, widthErr); err != nil {
		return err
	}
	ended := make(chan error)
	for slot := range width {
		go func() {
			var err error
			for n := slot; n < count && err == nil; n += width {
				err = run(awaitEnd, "/bin/sh", "-c", "true")
			}
			ended <- err
		}()
	}
	var err error
	for range width {
		err = errors.Join(err, <-ended)
	}
	return err
}
