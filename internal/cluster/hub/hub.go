// Package hub is the embedded NATS JetStream server that carries tasks between
// machines. It holds no truth about a task: only who is a member, and messages
// that have yet to be read. Only taskd-hub may import it.
package hub

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// DefaultListen is where a hub listens that was never given an address.
const DefaultListen = "0.0.0.0:7422"

// roundInterval is how often the store is read through, and the times at which machines were seen are saved.
const roundInterval = time.Minute

// Options set up a hub. An address that is not given stays as it last was.
type Options struct {
	Listen, Advertise string
	Log               *slog.Logger
	// Ready is told once where the hub listens, and the address that tokens carry.
	Ready func(listen, address string)
}

// Serve runs the hub until ctx ends. The server starts again within the process
// for a new epoch, and when a full disk has room again.
func Serve(ctx context.Context, h home.Home, options Options) error {
	folder := FolderIn(h)
	if err := os.MkdirAll(string(folder), 0o700); err != nil {
		return h.Unusable(err)
	}
	lock, err := home.TryLock(folder.path("hub.lock"))
	if errors.Is(err, home.ErrLocked) {
		return task.Errorf(task.Conflict, "another hub serves %s; stop it first", folder)
	} else if err != nil {
		return h.Unusable(err)
	}
	defer lock.Close()
	notices, err := home.Listen(folder.socket())
	if err != nil {
		return h.Unusable(err)
	}
	defer notices.Close()

	var current atomic.Pointer[broker]
	for first := true; ctx.Err() == nil; first = false {
		b, err := startBroker(folder, options)
		if errors.Is(err, errNewEpoch) {
			b, err = startBroker(folder, options)
		}
		if err != nil {
			return err
		}
		current.Store(b)
		b.reload() // a revocation during the start told the previous broker
		if first {
			options.Listen = net.JoinHostPort(b.host, strconv.Itoa(b.port()))
			options.Advertise = b.snapshot().Advertise
			go takeNotices(notices, &current)
			options.Ready(options.Listen, b.snapshot().Address)
		}
		b.run(ctx)
	}
	return nil
}

// takeNotices reads the state again for each connection, and then hangs up.
func takeNotices(listener net.Listener, current *atomic.Pointer[broker]) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		current.Load().reload()
		conn.Close()
	}
}

// SplitAddress reads HOST:PORT.
func SplitAddress(option, address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(digits, 10, 16)
	if cmp.Or(err, portErr) != nil {
		return "", 0, task.Errorf(task.Invalid, "%s must be HOST:PORT, such as 192.0.2.1:7422, got %.80q", option, address)
	}
	return host, int(number), nil
}

// CheckAdvertise refuses an address that no machine could dial.
func CheckAdvertise(address string) error {
	host, port, err := SplitAddress("--advertise", address)
	if err == nil && (port == 0 || isAnyHost(host)) {
		return task.Errorf(task.Invalid, "--advertise is what other machines dial, so it needs a real host and port, got %.80q", address)
	}
	return err
}

func isAnyHost(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

// reachableAt guesses what other machines dial.
func reachableAt(host string, port int) string {
	if name, err := os.Hostname(); err == nil && isAnyHost(host) {
		host = name
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}
