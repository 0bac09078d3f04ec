package service

import (
	"context"
	"fmt"

	"taskd/internal/service/status"
)

// Describe puts the service's state into a sentence.
func Describe(state status.Report) string {
	name := kind(state.System)
	if state.Account != "" {
		name += " for " + state.Account
	}
	switch {
	case state.Manager == "":
		return "There is no service: this machine runs neither systemd nor launchd."
	case !state.Installed:
		return fmt.Sprintf("The %s is not installed.", name)
	case !state.Running:
		return fmt.Sprintf("The %s is installed but not running (%s).", name, state.Unit)
	}
	return fmt.Sprintf("The %s is running as pid %d (%s).", name, state.PID, state.Unit)
}

func kind(system bool) string {
	if system {
		return "system service"
	}
	return "user service"
}

func (s Service) notInstalled(ctx context.Context) string {
	switch {
	case s.System:
		return "the system service is not installed; `" + s.Program.String() + " service install --system` installs it"
	case s.Program.Of(ctx, true).Installed:
		return "the user service is not installed; to reach the system service, pass --system"
	}
	return "the user service is not installed; `" + s.Program.String() + " service install` installs it"
}

func (s Service) whereToLook(state status.Report) string {
	switch {
	case state.Manager == status.Launchd:
		return "run `" + s.Program.String() + " serve` to see why"
	case s.System:
		return "see `journalctl --unit " + s.Program.String() + "`"
	}
	return "see `journalctl --user-unit " + s.Program.String() + "`"
}
