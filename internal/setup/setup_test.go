package setup

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskd/internal/setup/settings"
)

var (
	serverOnly = Goal{Server: true}
	shellOnly  = Goal{WrapShell: true}
	wrapped    = Goal{Server: true, WrapShell: true}
)

// user has a home of its own, and no client on PATH.
type user struct {
	*testing.T
	Installation
	userHome string
}

func newUser(t *testing.T, files map[string]string) *user {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "PATH"} {
		t.Setenv(name, "")
	}
	u := &user{t, Installation{taskctl: "/opt/it's/taskctl", taskd: "/opt/it's/taskd", variables: map[string]string{"TASKD_HOME": "/state"}}, t.TempDir()}
	t.Setenv("HOME", u.userHome)
	t.Chdir(t.TempDir())
	for name, text := range files {
		u.write(name, text)
	}
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.userHome, name) }

func (u *user) write(name, text string) {
	u.Helper()
	if err := os.MkdirAll(filepath.Dir(u.path(name)), 0o700); err != nil {
		u.Fatal(err)
	}
	if err := os.WriteFile(u.path(name), []byte(text), 0o700); err != nil {
		u.Fatal(err)
	}
}

func (u *user) files() map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(u.userHome), ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(u.path(name)); err == nil {
			files[name] = string(text)
		}
		return nil
	})
	return files
}

func (u *user) try(name string, goal Goal) ([]Change, error) {
	client, err := Find(name)
	if err != nil {
		return nil, err
	}
	plan, err := client.Plan(u.Installation, goal)
	if err != nil {
		return nil, err
	}
	return plan.Changes(), plan.Apply(u.Context())
}

func (u *user) setUp(name string, goal Goal) []Change {
	u.Helper()
	changes, err := u.try(name, goal)
	if err != nil {
		u.Fatal(err)
	}
	return changes
}

const usersHooks = `[{"matcher": "x", "hooks": [{"type": "command", "command": "mine"}]}]`

var usersFiles = map[string]string{
	".claude.json":                    "{\n  \"numStartups\": 12345678901234567890\n}",
	".claude/settings.json":           "{\n    \"env\": {\n        \"A\": \"b\"\n    }\n}\n",
	".codex/config.toml":              "# mine\r\nmodel = 'x'\r\n\r\n[mcp_servers.other] # too\r\ncommand = \"o\"\r\n",
	".codex/hooks.json":               `{"hooks": {"PostToolUse": ` + usersHooks + `}}`,
	".gemini/settings.json":           "{\n\t// mine\n\t\"hooks\": {\"AfterTool\": " + usersHooks + "}\n}\n",
	".config/opencode/opencode.jsonc": "\ufeff{\n  \"theme\": \"x\", // mine\n}\n",
}

func TestSetupCanBeRepeatedRenewedAndRemoved(t *testing.T) {
	for _, name := range Names() {
		u := newUser(t, usersFiles)
		u.setUp(name, serverOnly)
		withServer := u.files()
		if len(u.setUp(name, wrapped)) == 0 || len(u.setUp(name, wrapped)) != 0 {
			t.Errorf("%s: only the first --wrap-shell should change something", name)
		}
		u.setUp(name, serverOnly)
		if !maps.Equal(u.files(), withServer) {
			t.Errorf("%s: unwrapped, the files are %q, want %q", name, u.files(), withServer)
		}

		u.setUp(name, shellOnly)
		for file, text := range u.files() {
			if strings.Contains(text, u.taskd) || strings.Contains(text, "execute_command") {
				t.Errorf("%s: with the shell alone, %s is %s", name, file, text)
			}
		}

		u.setUp(name, wrapped)
		u.taskctl, u.taskd, u.variables = "/new/taskctl", "/new/taskd", nil
		u.setUp(name, wrapped)
		for file, text := range u.files() {
			if strings.Contains(text, "/opt/") || strings.Contains(text, `/state`) || strings.Count(text, "/new/taskctl") > max(strings.Count(text, "ToolUse\": [\n"), 1) {
				t.Errorf("%s: after a move, %s is %s", name, file, text)
			}
		}
		u.setUp(name, Goal{})
		if !maps.Equal(u.files(), usersFiles) {
			t.Errorf("%s: removed, the files are %q", name, u.files())
		}
	}
}

func TestRemoveMakesNoFile(t *testing.T) {
	u := newUser(t, nil)
	for _, name := range Names() {
		if changes := u.setUp(name, Goal{}); len(changes)+len(u.files()) != 0 {
			t.Errorf("%s: %v", name, changes)
		}
	}
}

func TestTheUsersAdditionsToTheEntryStay(t *testing.T) {
	u := newUser(t, map[string]string{".codex/config.toml": `[mcp_servers.taskd]
command = "taskd" # by hand
args = ["mcp", "--max-wait", "25s"]
env = { TOKEN = "t" }
env_vars = ["MINE"]
default_tools_approval_mode = "approve"
`})
	u.setUp("codex", serverOnly)
	want := `[mcp_servers.taskd]
command = "/opt/it's/taskd" # by hand
args = ["mcp", "--profile", "agent", "--max-wait", "25s"]
env = { TASKD_HOME = "/state", TOKEN = "t" }
env_vars = ["MINE"]
default_tools_approval_mode = "approve"
`
	if got := u.files()[".codex/config.toml"]; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// Codex trusts a hook under its place in the list.
func TestRemovalMovesNoneOfCodexsOtherHooks(t *testing.T) {
	u := newUser(t, nil)
	u.setUp("codex", wrapped)
	later := settings.Key{"hooks", "PostToolUse", "1", "hooks", "0", "command"}
	hooks := settings.Open(u.path(".codex/hooks.json"))
	hooks.Set(later, "mine")
	u.write(".codex/hooks.json", hooks.Text())

	u.setUp("codex", Goal{})
	hooks = settings.Open(hooks.Path)
	if hooks.String(later) != "mine" || strings.Contains(hooks.Text(), "taskctl") {
		t.Error(hooks.Text())
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	for _, c := range []struct{ client, file, text, want string }{
		{"claude-code", ".claude/settings.json", `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/mine"}}`, "takes only one"},
		{"claude-code", ".claude/settings.json", `{"env": `, "line 2"},
		{"codex", ".codex/hooks.json", `{"hooks": {"PostToolUse": {}}}`, "hooks.PostToolUse is not a list"},
		{"opencode", ".config/opencode/plugins/taskd.js", "// mine", "not taskd's own"},
		{"cursor", "a", "", "use one of claude-code"},
	} {
		files := map[string]string{c.file: c.text}
		u := newUser(t, files)
		if _, err := u.try(c.client, wrapped); err == nil || !strings.Contains(err.Error(), c.want) || !maps.Equal(u.files(), files) {
			t.Errorf("%s: got %v and %q, want %q", c.client, err, u.files(), c.want)
		}
	}
}

func TestEachClientsOwnFolderVariableCounts(t *testing.T) {
	for client, c := range map[string]struct{ variable, file string }{
		"claude-code": {"CLAUDE_CONFIG_DIR", "moved/.claude.json"},
		"codex":       {"CODEX_HOME", "moved/config.toml"},
		"gemini-cli":  {"GEMINI_CLI_HOME", "moved/.gemini/settings.json"},
		"opencode":    {"XDG_CONFIG_HOME", "moved/opencode/opencode.json"},
	} {
		u := newUser(t, nil)
		t.Setenv(c.variable, u.path("moved"))
		u.setUp(client, serverOnly)
		if outside := func(file string) bool { return !strings.HasPrefix(file, "moved/") }; slices.ContainsFunc(slices.Collect(maps.Keys(u.files())), outside) || !strings.Contains(u.files()[c.file], u.taskd) {
			t.Errorf("%s: %q", client, u.files())
		}
	}
}

func TestASwitchThatTheUserTurnedOffIsNamed(t *testing.T) {
	for _, c := range []struct{ client, file, text, want string }{
		{"codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"},
		{"codex", ".codex/config.toml", "[mcp_servers.taskd]\nenabled = false\n", "mcp_servers.taskd.enabled"},
		{"gemini-cli", ".gemini/settings.json", `{"mcp": {"excluded": ["taskd"]}}`, "mcp.excluded"},
		{"gemini-cli", ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{"opencode", ".config/opencode/opencode.json", `{"mcp": {"taskd": {"enabled": false}}}`, "mcp.taskd.enabled"},
	} {
		u := newUser(t, map[string]string{c.file: c.text})
		u.setUp(c.client, wrapped)
		if got := Survey(u.Installation)[0].Summary(); !strings.Contains(got, "switched off by "+c.want) {
			t.Errorf("%s: %s", c.text, got)
		}
	}
}

func TestSurveyFindsAnEntryThatIsOutOfDate(t *testing.T) {
	u := newUser(t, nil)
	u.setUp("gemini-cli", wrapped)
	if found := Survey(u.Installation); len(found) != 1 || !found[0].WrapShell || found[0].Problem != nil {
		t.Fatalf("%+v", found)
	}
	u.variables = map[string]string{"TASKD_HOME": "/elsewhere"}
	if s := Survey(u.Installation)[0]; s.Problem == nil || !strings.Contains(*s.Remedy, "taskctl setup gemini-cli --wrap-shell --server") {
		t.Errorf("%+v", s)
	}
}
