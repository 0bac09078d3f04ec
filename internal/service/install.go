package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	kardianos "github.com/kardianos/service"

	"taskd/internal/service/status"
)

// Install makes unit the service, starts it, and waits until the daemon answers.
// A daemon that already runs from the same unit is left alone.
func (s Service) Install(ctx context.Context, unit Unit) error {
	state, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	if err := s.refuseRival(ctx, state, unit.Account); err != nil {
		return err
	}
	if s.System {
		if err := unit.tryAsAccount(ctx); err != nil {
			return err
		}
	}
	text, err := unit.Render(state.Manager)
	if err != nil {
		return err
	}
	manager, err := s.manager(text)
	if err != nil {
		return err
	}
	previous, err := s.replaceUnit(state, manager)
	if err != nil {
		return fmt.Errorf("could not install the %s: %w", kind(s.System), err)
	}
	if err := s.start(ctx, state, manager, previous != text); err != nil {
		return err
	}
	if !s.System && state.Manager == status.Systemd && !status.Lingers() {
		s.note("It stops at your last logout. To keep it running, and to start it at boot: loginctl enable-linger")
	}
	return nil
}

// replaceUnit returns the text that was installed before, and puts it back on
// failure. The library refuses to overwrite a unit, and leaves a failed one behind.
func (s Service) replaceUnit(state status.Report, manager kardianos.Service) (string, error) {
	homeDir, _ := os.UserHomeDir() // if it is needed and missing, the library says so
	path := s.Program.UnitPath(s.System, homeDir)
	var previous []byte
	var err error
	if state.Installed {
		if previous, err = os.ReadFile(path); err != nil {
			return "", err
		}
		if err = os.Remove(path); err != nil {
			return "", err
		}
	}
	if err = manager.Install(); err == nil {
		// Whatever the umask, the account must be able to read its system service.
		return string(previous), os.Chmod(path, 0o644)
	}
	if state.Installed {
		return "", errors.Join(err, os.WriteFile(path, previous, 0o644))
	}
	os.Remove(path)
	return "", err
}

// refuseRival keeps an account to one service, since two would take the daemon
// from each other, and keeps one account's service from replacing another's.
func (s Service) refuseRival(ctx context.Context, state status.Report, account string) error {
	if !s.System {
		if s.Program.Query(ctx).System {
			return fmt.Errorf("the system service already runs %s for this account; "+
				"remove it first with `sudo %[1]s service uninstall --system`", s.Program)
		}
		return nil
	}
	if state.Installed && state.Account != account {
		return fmt.Errorf("the system service is installed for another account (%q); "+
			"remove it first with `%s service uninstall --system`, or give %s a user service", state.Account, s.Program, account)
	}
	owner, err := user.Lookup(account)
	if err != nil {
		return err
	}
	if _, err := os.Stat(s.Program.UnitPath(false, owner.HomeDir)); err == nil {
		return fmt.Errorf("%s already has a user service; remove it first with `%s service uninstall`, as %[1]s", account, s.Program)
	}
	return nil
}

// Uninstall stops the service and removes its unit, and nothing else.
func (s Service) Uninstall(ctx context.Context) error {
	state, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	if !state.Installed {
		s.note("Nothing to remove: %s.", s.notInstalled(ctx))
		return nil
	}
	manager, err := s.manager("")
	if err != nil {
		return err
	}
	if err := stop(state, manager); err != nil {
		return err
	}
	if err := manager.Uninstall(); err != nil {
		return fmt.Errorf("could not remove %s: %w", state.Unit, err)
	}
	s.note("The %s is removed. Tasks and their output are kept, and running tasks go on.", kind(s.System))
	return nil
}
