package service

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"taskd/internal/service/status"
)

// Unit is everything that differs from one installation to the next.
type Unit struct {
	Program           status.Program
	Executable        string
	Home              string
	Config            string
	Account           string // empty for a user service
	Subgroup          bool   // systemd knows DelegateSubgroup
	Listen, Advertise string // of the hub, if they are given
}

// Render returns the file that the given service manager loads. It never holds
// "{{", because the installer would read that as a template action.
func (u Unit) Render(manager string) (string, error) {
	for _, path := range append([]string{u.Executable, u.Home, u.Config}, u.arguments()...) {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return "", fmt.Errorf("a service file cannot hold the path %q, which has a control character or is not UTF-8; choose another path", path)
		}
	}
	if strings.ContainsFunc(u.Account, unfitForAccount) {
		return "", fmt.Errorf("a service file cannot hold the account name %q; choose an account named with letters, digits and . _ - @", u.Account)
	}
	if manager == status.Launchd {
		return u.launchd(), nil
	}
	return u.systemd(), nil
}

func unfitForAccount(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@", r)
}

// homeIn reads the home back from what Render returned.
func homeIn(text string) (string, bool) {
	if match := regexp.MustCompile(`<key>TASKD_HOME</key>\s*<string>([^<]+)</string>`).FindStringSubmatch(text); match != nil &&
		strings.HasPrefix(text, "<?xml") {
		return html.UnescapeString(match[1]), true
	}
	match := regexp.MustCompile(`(?m)^Environment="TASKD_HOME=(.+)"\s*$`).FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	dir, err := strconv.Unquote(`"` + match[1] + `"`)
	return strings.ReplaceAll(dir, "%%", "%"), err == nil
}

// arguments are those of serve.
func (u Unit) arguments() []string {
	if u.Program == status.Daemon {
		return []string{"--service"}
	}
	return slices.DeleteFunc([]string{"--listen=" + u.Listen, "--advertise=" + u.Advertise}, func(a string) bool { return strings.HasSuffix(a, "=") })
}

type variable struct{ name, value string }

// environment names the config file unless TASKD_HOME implies it: setting
// TASKD_HOME alone would move the default away from the one that taskctl reads.
func (u Unit) environment() []variable {
	variables := []variable{{"TASKD_HOME", u.Home}}
	if u.Program == status.Daemon && u.Config != filepath.Join(u.Home, "config.toml") {
		variables = append(variables, variable{"TASKD_CONFIG", u.Config})
	}
	return variables
}

const systemdUnit = `[Unit]
Description=taskd background task runner
Documentation=man:taskd(1)
# Keep trying, so that the daemon returns once its config or disk is mended.
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%s serve --service
%sRestart=on-failure
RestartSec=1
# Tasks outlive the daemon: a stop or restart signals the daemon alone.
KillMode=process
# Each task gets a cgroup, so that a kill reaches all of its processes.
Delegate=yes
%sTasksMax=infinity
# A task that runs out of memory must not take the service down.
OOMPolicy=continue

[Install]
WantedBy=%s
`

const systemdHubUnit = `[Unit]
Description=taskd hub between machines
Documentation=man:taskd-hub(1)
# Keep trying, so that the hub returns once its address or disk is there.
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart=%s
%sRestart=on-failure
RestartSec=1

[Install]
WantedBy=%s
`

func (u Unit) systemd() string {
	var settings strings.Builder
	for _, v := range u.environment() {
		fmt.Fprintf(&settings, "Environment=%s\n", systemdQuote(v.name+"="+v.value))
	}
	target := "default.target"
	if u.Account != "" {
		fmt.Fprintf(&settings, "User=%s\n", u.Account)
		target = "multi-user.target"
	}
	if u.Program == status.Hub {
		command := systemdProgram(u.Executable) + " serve"
		for _, argument := range u.arguments() {
			command += " " + systemdQuote(strings.ReplaceAll(argument, "$", "$$"))
		}
		return fmt.Sprintf(systemdHubUnit, command, settings.String(), target)
	}
	subgroup := ""
	if u.Subgroup {
		subgroup = "# A cgroup that limits its tasks' memory may hold no process itself.\nDelegateSubgroup=daemon\n"
	}
	return fmt.Sprintf(systemdUnit, systemdProgram(u.Executable), settings.String(), subgroup, target)
}

// systemdProgram goes through the shell's exec for the characters that systemd
// refuses or misreads in a program's path, however they are escaped. The path
// is then an argument, never shell text.
func systemdProgram(path string) string {
	if !strings.ContainsAny(path, `"'\$*?[`) {
		return systemdQuote(path)
	}
	return `/bin/sh -c 'exec "$$0" "$$@"' ` + systemdQuote(strings.ReplaceAll(path, "$", "$$"))
}

func systemdQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`, `{`, `\x7b`).Replace(text) + `"`
}

// AbandonProcessGroup lets tasks outlive the daemon. Without ProcessType,
// launchd throttles the CPU and disk use of the job and so of its tasks.
const launchdPlist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
		<string>%s</string>
		<string>serve</string>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
%s	<key>RunAtLoad</key>
	<true/>
	<key>KeepAlive</key>
	<dict>
		<key>SuccessfulExit</key>
		<false/>
	</dict>
	<key>ThrottleInterval</key>
	<integer>1</integer>
	<key>AbandonProcessGroup</key>
	<true/>
	<key>ProcessType</key>
	<string>Interactive</string>
</dict>
</plist>
`

func (u Unit) launchd() string {
	var variables strings.Builder
	for _, v := range u.environment() {
		fmt.Fprintf(&variables, "\t\t<key>%s</key>\n\t\t<string>%s</string>\n", v.name, plistText(v.value))
	}
	// Without a session type, a user's agent loads only into a desktop session.
	scope := "\t<key>LimitLoadToSessionType</key>\n\t<string>Background</string>\n"
	if u.Account != "" {
		scope = fmt.Sprintf("\t<key>UserName</key>\n\t<string>%s</string>\n", u.Account)
	}
	var arguments strings.Builder
	for _, argument := range u.arguments() {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", plistText(argument))
	}
	return fmt.Sprintf(launchdPlist, u.Program, plistText(u.Executable), arguments.String(), variables.String(), scope)
}

func plistText(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "{", "&#123;")
}
