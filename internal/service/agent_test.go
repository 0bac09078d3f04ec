package service

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"taskd/internal/service/status"
)

func TestAUserAgentNeedsNoDesktop(t *testing.T) {
	var plist plistNode
	if err := xml.Unmarshal([]byte(render(t, Unit{Executable: "/taskd", Home: "/h", Config: "/c"}, status.Launchd)), &plist); err != nil {
		t.Fatal(err)
	}
	if got := plist.Children[0].value().(map[string]any)["LimitLoadToSessionType"]; got != "Background" {
		t.Errorf("the session type is %v", got)
	}
}

// The stand-in for launchctl keeps a file for each loaded job, and refuses to load one twice.
const launchctlStandIn = `#!/bin/sh
cd "${0%/*}" || exit
case $1 in
bootstrap) [ -f "$3" ] && [ ! -e "$2/taskd" ] && : >"$2/taskd" ;;
bootout) rm "$2" ;;
print) [ -e "$2" ] ;;
*) exit 64 ;;
esac
`

func TestARestartMovesAnAgentOutOfTheDesktopSession(t *testing.T) {
	dir := t.TempDir()
	desktop, background := filepath.Join(domain("gui"), "taskd"), filepath.Join(domain("user"), "taskd")
	for name, text := range map[string]string{"launchctl": launchctlStandIn, "taskd.plist": "", desktop: "", background + ".other": ""} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	agent := userAgent{label: "taskd", plist: filepath.Join(dir, "taskd.plist")}
	for range 2 {
		if err := agent.Restart(); err != nil {
			t.Fatal(err)
		}
		if jobs, _ := filepath.Glob(filepath.Join(dir, "*", "*", "taskd")); len(jobs) != 1 || jobs[0] != filepath.Join(dir, background) {
			t.Fatalf("loaded: %q", jobs)
		}
	}
}
