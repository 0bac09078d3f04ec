package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"

	"taskd/internal/storage/home"
)

// Options are the choices of `taskd service install`.
type Options struct {
	System  bool
	Account string // default: the one that called sudo
	Home    string // default: the account's own default
}

// Plan describes a service that runs this program, in the home where the
// account's taskctl will look for it.
func Plan(options Options) (Unit, error) {
	executable, err := ownPath()
	if err != nil {
		return Unit{}, err
	}
	if options.System {
		return planSystem(executable, options)
	}
	if options.Account != "" || options.Home != "" {
		return Unit{}, errors.New("--user and --home need --system; a user service runs as you, in your TASKD_HOME")
	}
	h, err := home.Locate()
	return Unit{Executable: executable, Home: h.Dir, Config: h.Config, Subgroup: knowsSubgroups()}, err
}

// planSystem ignores the environment, which is root's and not the account's.
func planSystem(executable string, options Options) (Unit, error) {
	name := cmp.Or(options.Account, os.Getenv("SUDO_USER"))
	if name == "" {
		return Unit{}, errors.New("name the account that the system service runs as, with --user ACCOUNT")
	}
	account, err := user.Lookup(name)
	if err != nil {
		return Unit{}, fmt.Errorf("cannot find the account %q (%w); pass an existing one with --user", name, err)
	}
	unit := Unit{Executable: executable, Account: account.Username, Subgroup: knowsSubgroups()}
	if options.Home != "" {
		unit.Home, err = filepath.Abs(options.Home)
		unit.Config = filepath.Join(unit.Home, "config.toml")
		return unit, err
	}
	if info, err := os.Stat(account.HomeDir); errors.Is(err, os.ErrNotExist) || err == nil && !info.IsDir() {
		return Unit{}, fmt.Errorf("%s has no home folder (%s); pass a folder that it owns with --home", name, account.HomeDir)
	}
	unit.Home = filepath.Join(account.HomeDir, ".local/state/taskd")
	unit.Config = filepath.Join(account.HomeDir, ".config/taskd/config.toml")
	return unit, nil
}

// knowsSubgroups asks first, since an older systemd would warn of the setting at each load.
func knowsSubgroups() bool {
	const since = 254
	said, _ := exec.CommandContext(context.Background(), "systemctl", "--version").Output()
	var release int
	_, _ = fmt.Sscanf(string(said), "systemd %d", &release)
	return release >= since
}

// ownPath prefers the name that this program was called by, so that the service
// follows a symbolic link when an upgrade points it elsewhere.
func ownPath() (string, error) {
	resolved, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && sameFile(called, resolved) {
		return filepath.Abs(called)
	}
	return resolved, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
