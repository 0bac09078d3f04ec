package status

import (
	"testing"
	"testing/fstest"
)

func TestKillsAtLogout(t *testing.T) {
	const (
		main, vendorMain = "etc/systemd/logind.conf", "usr/lib/systemd/logind.conf"
		local, vendor    = "etc/systemd/logind.conf.d/10-a.conf", "usr/lib/systemd/logind.conf.d/10-a.conf"
		later            = "run/systemd/logind.conf.d/20-b.conf"
		yes, no          = "[Login]\nKillUserProcesses=yes\n", "[Login]\nKillUserProcesses=no\n"
	)
	type files map[string]string
	for name, c := range map[string]struct {
		files         files
		account, want string
	}{
		"no file":                 {nil, "ann", ""},
		"commented out":           {files{main: "[Login]\n#KillUserProcesses=yes\n"}, "ann", ""},
		"another section":         {files{main: "[Other]\nKillUserProcesses=yes\n"}, "ann", ""},
		"set":                     {files{main: yes}, "ann", "/" + main},
		"as an editor saves it":   {files{main: "\ufeff[Login]\r\n\r\n KillUserProcesses = True \r\n"}, "ann", "/" + main},
		"by the vendor":           {files{vendorMain: yes}, "ann", "/" + vendorMain},
		"vendor's file is hidden": {files{vendorMain: yes, main: ""}, "ann", ""},
		"drop-in turns it off":    {files{main: yes, vendor: no}, "ann", ""},
		"drop-in is hidden":       {files{vendor: yes, local: ""}, "ann", ""},
		"later name wins":         {files{local: no, later: yes}, "ann", "/" + later},
		"root is spared":          {files{main: yes}, "root", ""},
		"root is not spared":      {files{main: yes + "KillExcludeUsers=\n"}, "root", "/" + main},
		"excluded":                {files{main: yes + "KillExcludeUsers=bob ann\n"}, "ann", ""},
		"only others":             {files{main: yes + "KillOnlyUsers=bob\n"}, "ann", ""},
		"only this account":       {files{main: no, local: "[Login]\nKillOnlyUsers=ann\n"}, "ann", "/" + local},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := KillsAtLogout(root, c.account); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
