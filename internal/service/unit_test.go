package service

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"taskd/internal/service/status"
)

var awkwardNames = []string{
	"plain", "a space", "100% %h %%", "{{Path}}", `"double" 'single'`, `$HOME ${X} $$`, `back\slash \x41\`,
	"é 漢 🙂", "a ; b # c", "<&amp;>", "glob*?[a]", "trailing ",
	"<key>TASKD_HOME</key><string>decoy</string>",
}

func render(t *testing.T, unit Unit, manager string) string {
	t.Helper()
	text, err := unit.Render(manager)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// verify returns what systemd makes of a unit, and fails on any complaint.
func verify(t *testing.T, text string) (dump string, err error) {
	t.Helper()
	if _, err := exec.LookPath("systemd-analyze"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs systemd-analyze")
	}
	path := filepath.Join(t.TempDir(), "taskd.service")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", path)
	cmd.Env = append(os.Environ(), "SYSTEMD_LOG_LEVEL=debug")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestSystemdReadsTheUnitAsMeant(t *testing.T) {
	for i, name := range awkwardNames {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), name)
			unit := Unit{Executable: dir + "/taskd", Home: dir, Config: dir + "/other.toml"}
			want := []string{
				"Environment: TASKD_HOME=" + unit.Home, "Environment: TASKD_CONFIG=" + unit.Config,
				"KillMode: process", "Delegate: yes", "OOMPolicy: continue", "Restart: on-failure",
			}
			if i%2 == 1 {
				unit.Account = "nobody"
				want = append(want, "User: nobody")
			}
			if err := os.MkdirAll(dir, 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(unit.Executable, nil, 0o755); err != nil {
				t.Fatal(err)
			}
			dump, err := verify(t, render(t, unit, status.Systemd))
			if err != nil {
				t.Fatalf("%v\n%s", err, dump)
			}
			for _, line := range want {
				if !strings.Contains(dump, "\t"+line+"\n") {
					t.Errorf("systemd did not read %q", line)
				}
			}
		})
	}
}

func TestVerifyNoticesABadUnit(t *testing.T) {
	good := render(t, Unit{Executable: "/bin/sh", Home: "/h", Config: "/c"}, status.Systemd)
	for _, bad := range []string{
		strings.Replace(good, "/bin/sh", "/no/such/taskd", 1),
		strings.Replace(good, "TasksMax", "TaskMax", 1),
	} {
		if _, err := verify(t, bad); err == nil {
			t.Errorf("systemd-analyze accepted\n%s", bad)
		}
	}
}

func TestEachKindOfServiceStartsWithItsOwnTarget(t *testing.T) {
	for account, target := range map[string]string{"": "default.target", "nobody": "multi-user.target"} {
		text := render(t, Unit{Executable: "/bin/taskd", Home: "/h", Config: "/h/config.toml", Account: account}, status.Systemd)
		if !strings.HasSuffix(text, "WantedBy="+target+"\n") || strings.Contains(text, "TASKD_CONFIG") {
			t.Errorf("account %q: want %s and no TASKD_CONFIG in\n%s", account, target, text)
		}
	}
}

type plistNode struct {
	XMLName  xml.Name
	Text     string      `xml:",chardata"`
	Children []plistNode `xml:",any"`
}

func (n plistNode) value() any {
	switch n.XMLName.Local {
	case "dict":
		dict := map[string]any{}
		for i := 0; i < len(n.Children); i += 2 {
			dict[n.Children[i].Text] = n.Children[i+1].value()
		}
		return dict
	case "array":
		var array []any
		for _, child := range n.Children {
			array = append(array, child.value())
		}
		return array
	case "true", "false":
		return n.XMLName.Local == "true"
	}
	return n.Text
}

func TestThePlistHoldsEachPathAsGiven(t *testing.T) {
	for _, name := range awkwardNames {
		unit := Unit{Executable: "/" + name + "/taskd", Home: "/" + name, Config: "/" + name + ".toml", Account: "ann"}
		var plist plistNode
		if err := xml.Unmarshal([]byte(render(t, unit, status.Launchd)), &plist); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want := map[string]any{
			"Label":                "taskd",
			"ProgramArguments":     []any{unit.Executable, "serve", "--service"},
			"EnvironmentVariables": map[string]any{"TASKD_HOME": unit.Home, "TASKD_CONFIG": unit.Config},
			"UserName":             "ann",
			"RunAtLoad":            true,
			"KeepAlive":            map[string]any{"SuccessfulExit": false},
			"ThrottleInterval":     "1",
			"AbandonProcessGroup":  true,
			"ProcessType":          "Interactive",
		}
		if got := plist.Children[0].value(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
}

func TestTheHomeIsReadBackAndNothingLooksLikeATemplate(t *testing.T) {
	for _, manager := range []string{status.Systemd, status.Launchd} {
		for _, name := range awkwardNames {
			text := render(t, Unit{Executable: "/" + name + "/taskd", Home: "/" + name, Config: "/c"}, manager)
			for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
				if got, ok := homeIn(saved); !ok || got != "/"+name {
					t.Errorf("%s: read back %q, want %q", manager, got, "/"+name)
				}
			}
			if strings.Contains(text, "{{") {
				t.Errorf("the installer would expand\n%s", text)
			}
		}
	}
}

func TestWhatAUnitCannotHoldIsRefused(t *testing.T) {
	for _, unit := range []Unit{
		{Executable: "/a\nUser=root"}, {Home: "/a\rb"}, {Config: "/latin\xe9"},
		{Account: "a\nb"}, {Account: "%u"}, {Account: "a<b"},
	} {
		for _, manager := range []string{status.Systemd, status.Launchd} {
			if _, err := unit.Render(manager); err == nil || !strings.Contains(err.Error(), "cannot hold") {
				t.Errorf("%s, %+v: got %v", manager, unit, err)
			}
		}
	}
}
