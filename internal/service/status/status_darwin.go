package status

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// Native is the service manager that this operating system may have.
const Native = Launchd

func manager() string { return Launchd }

// UnitPath is where the system service, or the user service of the account
// that lives in homeDir, is installed.
func (p Program) UnitPath(system bool, homeDir string) string {
	if system {
		return "/Library/LaunchDaemons/" + p.String() + ".plist"
	}
	return filepath.Join(homeDir, "Library/LaunchAgents", p.String()+".plist")
}

func accountInUnit() *regexp.Regexp {
	return regexp.MustCompile(`<key>UserName</key>\s*<string>([^<]+)</string>`)
}

// mainPID uses `launchctl print`, because `list` hides system jobs from all but root.
func (p Program) mainPID(ctx context.Context, system bool) int {
	domains := []string{fmt.Sprintf("gui/%d", os.Getuid()), fmt.Sprintf("user/%d", os.Getuid())}
	if system {
		domains = []string{"system"}
	}
	pidLine := regexp.MustCompile(`(?m)^\s*pid = (\d+)$`)
	for _, domain := range domains {
		out, _ := exec.CommandContext(ctx, "launchctl", "print", domain+"/"+p.String()).Output()
		if match := pidLine.FindSubmatch(out); match != nil {
			pid, _ := strconv.Atoi(string(match[1]))
			return pid
		}
	}
	return 0
}
