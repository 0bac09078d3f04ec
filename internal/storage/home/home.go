// Package home knows where taskd keeps its files, and holds the locks and
// sockets among them.
package home

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"taskd/internal/task"
)

// Home is the state folder and the config file that goes with it.
type Home struct {
	Dir    string
	Config string
}

// Locate reads TASKD_HOME and TASKD_CONFIG, and falls back on the XDG folders.
func Locate() (Home, error) {
	h := Home{Dir: os.Getenv("TASKD_HOME"), Config: os.Getenv("TASKD_CONFIG")}
	configDir := h.Dir
	if h.Dir == "" {
		h.Dir, configDir = xdg("XDG_STATE_HOME", ".local/state"), xdg("XDG_CONFIG_HOME", ".config")
	}
	if h.Dir == "" {
		return h, task.Errorf(task.Invalid, "neither TASKD_HOME nor HOME is set; set TASKD_HOME to a folder for taskd's state")
	}
	var dirErr, configErr error
	h.Config, configErr = filepath.Abs(cmp.Or(h.Config, filepath.Join(cmp.Or(configDir, h.Dir), "config.toml")))
	h.Dir, dirErr = filepath.Abs(h.Dir)
	return h, errors.Join(dirErr, configErr)
}

// xdg is not adrg/xdg, which as of v0.5.3 looks up every XDG folder at each start of
// a program, answers /.local/state when HOME is unset, and on macOS names another
// folder than the one that holds users' tasks.
func xdg(variable, belowHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "taskd")
	}
	if dir := os.Getenv("HOME"); dir != "" {
		return filepath.Join(dir, belowHome, "taskd")
	}
	return ""
}

// Database is the SQLite file.
func (h Home) Database() string { return filepath.Join(h.Dir, "taskd.db") }

// Socket is where the daemon listens.
func (h Home) Socket() string { return filepath.Join(h.Dir, "taskd.sock") }

// DaemonLock is held by the one daemon of this home.
func (h Home) DaemonLock() string { return filepath.Join(h.Dir, "taskd.lock") }

// Log is the daemon's own log.
func (h Home) Log() string { return filepath.Join(h.Dir, "taskd.log") }

// Membership is there once the machine has joined a hub.
func (h Home) Membership() string { return filepath.Join(h.Dir, "machine.json") }

// Keepers holds a folder for each keeper.
func (h Home) Keepers() string { return filepath.Join(h.Dir, "keepers") }

// Imports holds uploads until they become tasks.
func (h Home) Imports() string { return filepath.Join(h.Dir, "imports") }

// Outputs holds the tasks' output files.
func (h Home) Outputs() string { return filepath.Join(h.Dir, "output") }

// Output is the output file of a task.
func (h Home) Output(id int64) string {
	return filepath.Join(h.Dir, "output", strconv.FormatInt(id, 10)+".output")
}

// Prepare creates the folders and makes sure that only their owner can enter.
func (h Home) Prepare() error {
	for _, dir := range []string{h.Dir, h.Outputs(), h.Keepers()} {
		if err := makePrivate(dir); err != nil {
			return h.Unusable(err)
		}
	}
	return nil
}

// Unusable explains an error that keeps taskd out of its home.
func (h Home) Unusable(cause error) error {
	remedy := "set TASKD_HOME to a folder of your own"
	switch {
	case errors.Is(cause, syscall.ENOSPC), errors.Is(cause, syscall.EDQUOT):
		remedy = "its disk is out of space or of inodes (`df` and `df -i` tell which), so delete some files there"
	case errors.Is(cause, syscall.EROFS):
		remedy = "it is mounted read-only, as in a sandbox; call from outside that, or set TASKD_HOME to a folder that you can write"
	}
	return task.Errorf(task.Unavailable, "cannot use %s as taskd's home: %v; %s", h.Dir, cause, remedy)
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return errors.New("it belongs to another user")
	case info.Mode()&fs.ModeSticky != 0:
		return errors.New("it is a shared folder")
	case info.Mode().Perm()&0o077 != 0:
		return os.Chmod(dir, 0o700)
	}
	return nil
}
