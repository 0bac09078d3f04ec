package status

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Native is the service manager that this operating system may have.
const Native = Systemd

// manager makes the test of sd_booted(3): an installed systemctl proves nothing.
func manager() string {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return ""
	}
	return Systemd
}

// UnitPath is where the system service, or the user service of the account
// that lives in homeDir, is installed.
func (p Program) UnitPath(system bool, homeDir string) string {
	if system {
		return "/etc/systemd/system/" + p.String() + ".service"
	}
	return filepath.Join(homeDir, ".config/systemd/user", p.String()+".service")
}

func accountInUnit() *regexp.Regexp { return regexp.MustCompile(`(?m)^User=(.+)$`) }

func (p Program) mainPID(ctx context.Context, system bool) int {
	scope := "--user"
	if system {
		scope = "--system"
	}
	out, _ := exec.CommandContext(ctx, "systemctl", scope, "show", "--property=MainPID", "--value", p.String()+".service").Output()
	pid, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return pid
}
