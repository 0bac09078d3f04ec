package service

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

func TestPlanPutsTheServiceWhereTaskctlLooks(t *testing.T) {
	me, err := user.Lookup("root") // the one account that is sure to have a home folder
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("/")
	t.Setenv("TASKD_HOME", "callers-home")
	t.Setenv("TASKD_CONFIG", "")
	t.Setenv("SUDO_USER", me.Username)
	for options, want := range map[Options]Unit{
		{}: {Home: "/callers-home", Config: "/callers-home/config.toml"},
		{System: true}: {
			Account: me.Username,
			Home:    filepath.Join(me.HomeDir, ".local/state/taskd"),
			Config:  filepath.Join(me.HomeDir, ".config/taskd/config.toml"),
		},
		{System: true, Account: "root", Home: "srv/tasks"}: {Account: "root", Home: "/srv/tasks", Config: "/srv/tasks/config.toml"},
	} {
		got, err := Plan(options)
		want.Executable, want.Subgroup = got.Executable, got.Subgroup
		if err != nil || got != want {
			t.Errorf("%+v: got %+v, %v; want %+v", options, got, err, want)
		}
	}
}

func TestPlanSaysWhatIsMissing(t *testing.T) {
	t.Setenv("SUDO_USER", "")
	for options, want := range map[Options]string{
		{Account: "root"}: "need --system",
		{Home: "/h"}:      "need --system",
		{System: true}:    "--user ACCOUNT",
		{System: true, Account: "no-such-account"}: "cannot find the account",
	} {
		if _, err := Plan(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestPlanKeepsTheLinkThatTheProgramWasCalledBy(t *testing.T) {
	resolved, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "taskd")
	if err := os.Symlink(resolved, link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(link))
	defer func(name string) { os.Args[0] = name }(os.Args[0])
	for called, want := range map[string]string{link: link, "taskd": link, "/bin/sh": resolved} {
		os.Args[0] = called
		if unit, err := Plan(Options{}); err != nil || unit.Executable != want {
			t.Errorf("called as %s: got %q, %v; want %q", called, unit.Executable, err, want)
		}
	}
}

func TestUnitHasASubgroupWhereSystemdKnowsThem(t *testing.T) {
	for version, want := range map[string]bool{"systemd 252 (252.39-1)": false, "systemd 254 (254.5-1)": true, "systemd 257~rc1": true, "": false} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		t.Setenv("TASKD_HOME", dir)
		if err := os.WriteFile(filepath.Join(dir, "systemctl"), []byte("#!/bin/sh\necho '"+version+"'\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		unit, err := Plan(Options{})
		if got := strings.Contains(unit.systemd(), "\nDelegateSubgroup=daemon\n"); err != nil || got != want {
			t.Errorf("under %q: got %v, %v", version, got, err)
		}
	}
}
