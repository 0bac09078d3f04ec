package home

import (
	"crypto/rand"
	"os"

	"golang.org/x/sys/unix"
)

// shortcut names dir through a symbolic link in /tmp.
func shortcut(dir string) (string, func(), error) {
	link := "/tmp/taskd-" + rand.Text()
	return link, func() { os.Remove(link) }, os.Symlink(dir, link)
}

func peerUID(fd int) (int, error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(cred.Uid), nil
}

func peerPid(fd int) int {
	pid, _ := unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid
}
