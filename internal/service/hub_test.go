package service

import (
	"strings"
	"testing"

	"taskd/internal/service/status"
)

func TestTheHubHasAUnitOfItsOwn(t *testing.T) {
	unit := Unit{Program: status.Hub, Executable: "/opt/taskd-hub", Home: "/srv/taskd", Config: "/etc/taskd.toml", Listen: "[fe80::1%eth0]:7422"}
	for manager, wants := range map[string][]string{
		status.Systemd: {`ExecStart="/opt/taskd-hub" serve "--listen=[fe80::1%%eth0]:7422"` + "\n"},
		status.Launchd: {"<string>taskd-hub</string>", "<string>serve</string>\n\t\t<string>--listen=[fe80::1%eth0]:7422</string>\n\t</array>"},
	} {
		text, err := unit.Render(manager)
		if dir, _ := homeIn(text); err != nil || dir != unit.Home || strings.Contains(text, "--service") || strings.Contains(text, "TASKD_CONFIG") {
			t.Errorf("%s: %v\n%s", manager, err, text)
		}
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", manager, want, text)
			}
		}
	}
	if status.Hub.UnitPath(true, "") == status.Daemon.UnitPath(true, "") {
		t.Error("the hub's unit would replace the daemon's")
	}
}
