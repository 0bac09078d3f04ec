package home

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
)

// Listener accepts connections from this user only.
type Listener struct {
	mu     sync.Mutex // guards the fields below
	socket *socket
	closed bool
	leave  bool // Close leaves the file
}

// socket is one listening socket and its file.
type socket struct {
	*net.UnixListener
	path string
	file os.FileInfo
}

// Listen replaces whatever stands at path. The caller holds the lock that
// guards it.
func Listen(path string) (*Listener, error) {
	s, err := listen(path)
	if err != nil {
		return nil, err
	}
	return &Listener{socket: s}, nil
}

func listen(path string) (*socket, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	short, release, err := address(path)
	if err != nil {
		return nil, err
	}
	defer release()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	file, err := os.Stat(path)
	if err = errors.Join(err, os.Chmod(path, 0o600)); err != nil {
		listener.Close()
		return nil, err
	}
	return &socket{listener, path, file}, nil
}

func (l *Listener) current() *socket {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.socket
}

// IsAt reports whether path leads to this listener.
func (l *Listener) IsAt(path string) bool { return LeadsTo(path, l.current().file) }

// Restore listens anew at path, unless that still leads to this listener. Accept goes on.
func (l *Listener) Restore(path string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || LeadsTo(path, l.socket.file) {
		return nil
	}
	s, err := listen(path)
	if err == nil {
		l.socket.Close()
		l.socket = s
	}
	return err
}

// Accept hangs up on other users.
func (l *Listener) Accept() (net.Conn, error) {
	for {
		s := l.current()
		conn, err := s.AcceptUnix()
		switch {
		case err != nil && s == l.current():
			return nil, err
		case err != nil:
		case checkPeer(conn) == nil:
			return conn, nil
		default:
			conn.Close()
		}
	}
}

// Addr is the address that the socket was made at.
func (l *Listener) Addr() net.Addr { return l.current().Addr() }

// LeaveFile keeps Close from removing the socket. The next Listen replaces it.
func (l *Listener) LeaveFile() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leave = true
}

// Close stops listening and removes the socket, but not one that has taken its place.
func (l *Listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed && !l.leave && LeadsTo(l.socket.path, l.socket.file) {
		os.Remove(l.socket.path)
	}
	l.closed = true
	return l.socket.Close()
}
