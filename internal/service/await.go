package service

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"taskd/internal/service/status"
	"taskd/internal/storage/home"
)

const (
	// A take-over waits for the old daemon, and an upgrade for a backup.
	startTimeout = 2 * time.Minute
	// launchd starts a job some time after it has loaded it.
	launchTimeout = 2 * time.Second
	askInterval   = 50 * time.Millisecond
)

// awaitDaemon waits until the service's own process answers in its home. A
// manager calls a service started before it can fail, and until the take-over
// it is another daemon that answers.
func (s Service) awaitDaemon(ctx context.Context, h home.Home) (status.Report, error) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	socket := h.Socket()
	if s.Program == status.Hub {
		socket = filepath.Join(h.Dir, "hub", "hub.sock")
	}
	for {
		pid, err := answeringPID(ctx, socket)
		state := s.Program.Of(ctx, s.System)
		if err == nil && state.Running && pid == state.PID {
			return state, nil
		}
		if ctx.Err() != nil || !state.Running && time.Since(began) > launchTimeout {
			return state, fmt.Errorf("the %s is installed, but its daemon does not answer in %s; %s", kind(s.System), h.Dir, s.whereToLook(state))
		}
		time.Sleep(askInterval)
	}
}

// answeringPID returns the pid behind a socket, once that process has dealt with
// a connection. It asks the kernel, since the daemon hangs up on root as it does
// on any other account.
func answeringPID(ctx context.Context, socket string) (int, error) {
	// A link gives a socket at a path of any length a name that fits an address.
	dir, err := os.MkdirTemp("/tmp", "taskd")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, "socket")
	if err := os.Symlink(socket, link); err != nil {
		return 0, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: link})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var pid int
	if controlErr := raw.Control(func(fd uintptr) { pid, err = peerPID(int(fd)) }); controlErr != nil {
		return 0, controlErr
	}
	if err != nil {
		return 0, err
	}
	// With no request to read, a server that accepts hangs up.
	_ = conn.CloseWrite()
	_, err = io.Copy(io.Discard, conn)
	return pid, err
}
