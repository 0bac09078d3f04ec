package main

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"taskd/internal/service/status"
	"taskd/internal/storage/home"
)

const (
	lowSpace  = 256 << 20
	lowInodes = 1000
)

func checkDisk(dir string) []check {
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	if err != nil && dir != filepath.Dir(dir) {
		return checkDisk(filepath.Dir(dir)) // the home may not have been made yet
	} else if err != nil {
		return []check{verdict("space", failing, err.Error(), "set TASKD_HOME to a folder that you can write")}
	}
	return append([]check{checkSpace(dir, &fs)}, checkLocal(dir, &fs)...)
}

func checkSpace(dir string, fs *unix.Statfs_t) check {
	free := int64(fs.Bavail) * int64(fs.Bsize) //nolint:unconvert // the types differ by system
	detail, remedy := size(free)+" free for "+dir, "free some, run `taskctl clean`, or lower storage.total_quota"
	// A file system that makes inodes as it needs them counts none.
	fewInodes := fs.Files > 0 && fs.Ffree < lowInodes
	if fewInodes {
		detail += fmt.Sprintf(", and %s (`df -i`)", count(int64(fs.Ffree), "inode"))
		remedy = "each task's output takes an inode; delete files on that disk, or run `taskctl clean`"
	}
	switch {
	case free == 0 || fewInodes && fs.Ffree == 0:
		return verdict("space", failing, detail, remedy)
	case free < lowSpace || fewInodes:
		return verdict("space", warning, detail, remedy)
	}
	return verdict("space", healthy, detail, "")
}

func checkLocal(dir string, fs *unix.Statfs_t) []check {
	kind := home.NetworkFileSystem(fs)
	if kind == "" {
		return nil
	}
	return []check{verdict("disk", failing, dir+" is on "+kind+", where the database's log and the locks are not safe, least of all from two machines",
		"set TASKD_HOME to a folder on a local disk, such as /var/tmp/taskd-$USER")}
}

func checkService(service status.Report) check {
	switch {
	case service.Manager == "":
		return verdict("service", healthy, "no service manager; taskctl starts the daemon when it is needed", "")
	case !service.Installed:
		return verdict("service", healthy, "not installed; taskctl starts the daemon when it is needed", "`taskd service install` also starts it after a reboot")
	case !service.Running:
		start := []string{"taskd service start"}
		if service.System {
			start = append(start, "--system")
		}
		return verdict("service", warning, service.Unit+" is installed but not running", "run `"+strings.Join(start, " ")+"`")
	}
	return verdict("service", healthy, fmt.Sprintf("%s is running under %s", service.Unit, service.Manager), "")
}

// checkLogout says nothing on a machine where a logout ends nothing.
func checkLogout(service status.Report) []check {
	me, err := user.Current()
	if err != nil {
		return nil
	}
	file := status.KillsAtLogout(os.DirFS("/"), me.Username)
	if file == "" {
		return nil
	}
	detail := "logind ends your processes when you log out (KillUserProcesses, in " + file + ")"
	switch {
	case !service.Running:
		return []check{verdict("logout", warning, detail+", the daemon and its tasks with them", "run `taskd service install` and `loginctl enable-linger`")}
	case !service.System && !status.Lingers():
		return []check{verdict("logout", warning, detail+", and the user service ends with your last session", "run `loginctl enable-linger`")}
	}
	return []check{verdict("logout", healthy, detail+", but the service outlasts that", "")}
}
