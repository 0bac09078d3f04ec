package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDoctorNamesTheLimitsOfATightDaemon(t *testing.T) {
	if !ordinaryUser(t) {
		return
	}
	h := newHome(t)
	must(t, program(h, "sh", "-ec", "ulimit -n 100; ulimit -t 200; nice -n 3 taskctl run -- true").Run())
	expectText(t, expectCheck(h, "limits", "warning", "taskctl shutdown"), "open files 100 instead of", "CPU seconds 200 instead of")

	h.Ctl("shutdown")
	expectCheck(h, "limits", "ok", "")
	if got := h.Ctl("run", "-c", "ulimit -n"); got == "100" {
		t.Error("the remedy did not lift the limit")
	}
}

func TestDoctorSaysThatALogoutEndsTasks(t *testing.T) {
	h := newHome(t)
	settings := filepath.Join(h.Work, "systemd")
	must(t, os.Mkdir(settings, 0o700))
	write(t, filepath.Join(settings, "logind.conf"), "[Login]\nKillUserProcesses=yes\nKillExcludeUsers=\n")
	h.Info()
	said, err := program(h, "unshare", "--map-root-user", "--mount", "sh", "-ec", "mount --bind systemd /etc/systemd; echo mounted; taskctl doctor").CombinedOutput()
	if !strings.HasPrefix(string(said), "mounted") {
		unavailable(t, "cannot replace /etc/systemd in a namespace:", err, string(said))
	}
	expectText(t, string(said), "KillUserProcesses", "/etc/systemd/logind.conf", "loginctl enable-linger")
}

func TestDoctorSaysThatInodesHaveRunOut(t *testing.T) {
	onSmallDisk(t, func(d disk) {
		d.Info()
		must(t, syscall.Mount("", d.Dir, "", syscall.MS_REMOUNT, "nr_inodes=64"))
		must(t, os.Mkdir(d.ballast, 0o700))
		defer os.RemoveAll(d.ballast)
		for n := 0; os.WriteFile(filepath.Join(d.ballast, fmt.Sprint(n)), nil, 0o600) == nil; n++ {
		}
		expectText(t, expectCheck(d.Home, "space", "failed", "inode"), "0 inodes")
	})
}
