package status

import (
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"
)

// logindFolders hold logind's settings. The first that has a file of some name hides the others'.
var logindFolders = []string{"etc/systemd", "run/systemd", "usr/local/lib/systemd", "usr/lib/systemd"}

// Lingers reports whether the caller's user service outlasts the last logout.
func Lingers() bool {
	me, err := user.Current()
	if err == nil {
		_, err = os.Stat(path.Join("/var/lib/systemd/linger", me.Username))
	}
	return err == nil
}

// KillsAtLogout returns the file that has logind end what the account's sessions leave
// behind, or "". root is the file system's root. The rules are those of logind.conf(5).
func KillsAtLogout(root fs.FS, account string) (file string) {
	var only, excluded []string
	var onlyFile string
	for _, name := range logindFiles(root) {
		for _, s := range loginSettings(root, name) {
			switch s.key {
			case "KillUserProcesses":
				file = ""
				if slices.Contains([]string{"1", "yes", "y", "true", "t", "on"}, strings.ToLower(s.value)) {
					file = "/" + name
				}
			case "KillOnlyUsers":
				only, onlyFile = extendList(only, s.value), "/"+name
			case "KillExcludeUsers":
				excluded = extendList(excluded, s.value)
			}
		}
	}
	switch {
	case slices.Contains(excluded, account), excluded == nil && account == "root":
		return ""
	case slices.Contains(only, account):
		return onlyFile
	case len(only) > 0:
		return ""
	}
	return file
}

// extendList starts afresh at an empty value. It never returns nil, which means "not set".
func extendList(list []string, value string) []string {
	if value == "" {
		return []string{}
	}
	return append(list, strings.Fields(value)...)
}

// logindFiles lists the main file and its drop-ins, in the order in which they apply.
func logindFiles(root fs.FS) []string {
	var main []string
	dropIns := map[string]string{}
	for _, folder := range slices.Backward(logindFolders) {
		if found, _ := fs.Glob(root, folder+"/logind.conf"); len(found) > 0 {
			main = found
		}
		found, _ := fs.Glob(root, folder+"/logind.conf.d/*.conf")
		for _, name := range found {
			dropIns[path.Base(name)] = name
		}
	}
	for _, base := range slices.Sorted(maps.Keys(dropIns)) {
		main = append(main, dropIns[base])
	}
	return main
}

type setting struct{ key, value string }

func loginSettings(root fs.FS, name string) (settings []setting) {
	text, _ := fs.ReadFile(root, name)
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section = line
		} else if key, value, found := strings.Cut(line, "="); found && section == "[Login]" {
			settings = append(settings, setting{strings.TrimSpace(key), strings.TrimSpace(value)})
		}
	}
	return settings
}
