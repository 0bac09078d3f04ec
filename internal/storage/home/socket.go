package home

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath fits a socket address on Linux and macOS.
const maxSocketPath = 103

// ErrStranger means that the other end of a socket belongs to another user.
var ErrStranger = errors.New("the socket's other end belongs to another user")

// address returns a path to the socket that fits a socket address, valid until
// release is called.
func address(path string) (short string, release func(), err error) {
	if len(path) <= maxSocketPath {
		return path, func() {}, nil
	}
	dir, release, err := shortcut(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), release, err
}

// Dial connects to a socket of this user at a path of any length.
func Dial(path string) (net.Conn, error) {
	short, release, err := address(path)
	if err != nil {
		return nil, err
	}
	defer release()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	if err := checkPeer(conn); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// PeerPid returns the process that listens behind a connection from Dial. It is 0
// where that is not known, as from inside another PID namespace.
func PeerPid(conn net.Conn) (pid int) {
	if raw, err := conn.(*net.UnixConn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid = peerPid(int(fd)) })
	}
	return pid
}

func checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	var peerErr error
	err = raw.Control(func(fd uintptr) { uid, peerErr = peerUID(int(fd)) })
	err = errors.Join(err, peerErr)
	if err == nil && uid != os.Geteuid() {
		return fmt.Errorf("%w (uid %d)", ErrStranger, uid)
	}
	return err
}
