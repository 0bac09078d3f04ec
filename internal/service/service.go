// Package service installs and controls taskd as a systemd or launchd service.
// It writes its own unit, since a stock one ends every task at a restart, and
// leaves loading it to kardianos/service.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	kardianos "github.com/kardianos/service"

	"taskd/internal/service/status"
	"taskd/internal/storage/home"
)

// ErrNoManager is every verb's answer on a machine that has no service manager.
var ErrNoManager = errors.New("this machine runs neither systemd nor launchd, so nothing was changed; " +
	"taskctl starts the daemon when it is needed, or run `taskd serve` under your own supervisor")

// Service is the system service, or the caller's user service.
type Service struct {
	Program status.Program
	System  bool
	Notes   io.Writer // what was done, for a person to read
}

// Start starts the service unless it runs, and waits until the daemon answers.
func (s Service) Start(ctx context.Context) error {
	return s.control(ctx, func(state status.Report, manager kardianos.Service) error {
		return s.start(ctx, state, manager, false)
	})
}

// Restart replaces the daemon and waits until the new one answers.
func (s Service) Restart(ctx context.Context) error {
	return s.control(ctx, func(state status.Report, manager kardianos.Service) error {
		return s.start(ctx, state, manager, true)
	})
}

// Stop stops the daemon. Its tasks go on.
func (s Service) Stop(ctx context.Context) error {
	return s.control(ctx, func(state status.Report, manager kardianos.Service) error {
		if err := stop(state, manager); err != nil {
			return err
		}
		s.note("The %s is stopped. Running tasks go on.", kind(s.System))
		return nil
	})
}

func (s Service) control(ctx context.Context, act func(status.Report, kardianos.Service) error) error {
	state, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	if !state.Installed {
		return errors.New(s.notInstalled(ctx))
	}
	manager, err := s.manager("")
	if err != nil {
		return err
	}
	return act(state, manager)
}

func (s Service) noManager() error {
	if s.Program == status.Hub {
		return errors.New("this machine runs neither systemd nor launchd, so nothing was changed; run `taskd-hub serve` under your own supervisor")
	}
	return ErrNoManager
}

// inspect fails unless the caller can change the service. Asking first matters:
// the library takes a machine without systemd for SysV and writes into its /etc.
func (s Service) inspect(ctx context.Context) (status.Report, error) {
	state := s.Program.Of(ctx, s.System)
	switch {
	case state.Manager == "":
		return state, s.noManager()
	case s.System && os.Geteuid() != 0:
		return state, errors.New("changing the system service needs root; run this with sudo")
	case !s.System && state.Manager == status.Systemd:
		if out, err := exec.CommandContext(ctx, "systemctl", "--user", "show", "--property=Version").CombinedOutput(); err != nil {
			return state, fmt.Errorf("this account's systemd cannot be reached (%s: %w), so nothing was changed; "+
				"log in directly instead of through su or sudo, or run `loginctl enable-linger` and set XDG_RUNTIME_DIR, or use --system",
				strings.TrimSpace(string(out)), err)
		}
	}
	if !state.Installed {
		return state, nil
	}
	_, err := installedHome(state)
	return state, err
}

// installedHome fails on a unit of the same name that someone else wrote, which
// is not ours to replace or remove.
func installedHome(state status.Report) (home.Home, error) {
	text, err := os.ReadFile(state.Unit)
	if err != nil {
		return home.Home{}, err
	}
	dir, ok := homeIn(string(text))
	if !ok {
		return home.Home{}, fmt.Errorf("%s was not written by `service install`, so nothing was changed; move it away first", state.Unit)
	}
	return home.Home{Dir: dir}, nil
}

func (s Service) manager(unit string) (kardianos.Service, error) {
	manager, err := kardianos.New(nil, &kardianos.Config{
		Name:   s.Program.String(),
		Option: kardianos.KeyValue{"UserService": !s.System, "SystemdScript": unit, "LaunchdConfig": unit},
	})
	if err != nil || s.System || status.Native != status.Launchd {
		return manager, err
	}
	homeDir, err := os.UserHomeDir()
	return userAgent{manager, s.Program.String(), s.Program.UnitPath(false, homeDir)}, err
}

func (s Service) start(ctx context.Context, state status.Report, manager kardianos.Service, again bool) error {
	var err error
	switch {
	case !state.Running:
		// launchd refuses to load a job that has exited but is still loaded.
		if err = stop(state, manager); err == nil {
			err = manager.Start()
		}
	case again:
		err = manager.Restart()
	}
	if err != nil {
		return fmt.Errorf("%s could not start the service: %w; %s", state.Manager, err, s.whereToLook(state))
	}
	h, err := installedHome(s.Program.Of(ctx, s.System))
	if err != nil {
		return err
	}
	if state, err = s.awaitDaemon(ctx, h); err != nil {
		return err
	}
	s.note("%s", Describe(state))
	return nil
}

// stop also acts on a service that is not running, since it may be between two
// attempts to start. launchd then may have nothing to unload, which is no fault.
func stop(state status.Report, manager kardianos.Service) error {
	if err := manager.Stop(); err != nil && state.Running {
		return fmt.Errorf("%s could not stop the service: %w", state.Manager, err)
	}
	return nil
}

func (s Service) note(format string, args ...any) {
	fmt.Fprintf(s.Notes, format+"\n", args...)
}
