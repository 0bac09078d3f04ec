package setup

import (
	"maps"
	"strings"
	"testing"
)

func TestTheClientAsksUnlessTheUserHasDecided(t *testing.T) {
	const claude, openCode = ".claude/settings.json", ".config/opencode/opencode.json"
	for _, c := range []struct {
		client, file, text string
		added              int
	}{
		{"opencode", openCode, `{"theme": "x"}`, 4},
		{"opencode", openCode, `{"permission": {"bash": {"*": "ask", "rm *": "deny"}}}`, 4},
		{"opencode", openCode, `{"permission": {"*": "allow", "bash": {"rm *": "deny"}}}`, 4},
		{"opencode", openCode, `{"permission": {"taskd_task_kill": "allow"}}`, 3},
		{"opencode", openCode, `{"permission": {"bash": "ask", "taskd_*": "allow"}}`, 0},
		{"opencode", openCode, `{"permission": {"taskd_*": "ask", "*": "allow", "bash": "ask"}}`, 4},
		{"opencode", openCode, `{"permission": {"taskd_*": "allow", "*": "allow", "bash": "ask"}}`, 0},
		{"opencode", openCode, `{"permission": {"*": "deny"}}`, 0},
		{"opencode", openCode, `{"agent": {"build": {"permission": {"*": "allow", "bash": "ask"}}, "plan": {"model": "x"}}}`, 8},
		{"opencode", openCode, `{"permission": "allow", "agent": {"build": {"permission": {"bash": "ask"}}}}`, 4},
		{"opencode", openCode, `{"permission": "ask"}`, 0},
		{"opencode", openCode, `{"permission": "allow"}`, 0},
		{"opencode", openCode, `{"tools": {"taskd*": false}}`, 0},
		{"opencode", openCode, `{"permissions": [{"action": "*", "resource": "*", "effect": "allow"}, {"action": "shell", "resource": "rm *", "effect": "deny"}]}`, 4},
		{"opencode", openCode, `{"permissions": [{"action": "taskd_*", "resource": "*", "effect": "deny"}]}`, 0},
		{"claude-code", claude, `{"model": "x"}`, 4},
		{"claude-code", claude, `{"permissions": {"allow": ["mcp__*", "mcp__taskd__task_kill"], "ask": ["Bash"]}}`, 3},
		{"claude-code", claude, `{"permissions": {"allow": ["mcp__taskd"]}}`, 0},
		{"claude-code", claude, `{"permissions": {"allow": ["mcp__taskd__*"]}}`, 0},
		{"claude-code", claude, `{"permissions": {"deny": ["mcp__*"]}}`, 0},
		{"claude-code", claude, `{"permissions": {"defaultMode": "bypassPermissions"}}`, 0},
		{"claude-code", claude, `{"permissions": {"defaultMode": "bypassPermissions", "deny": ["Bash(rm:*)"]}}`, 4},
	} {
		u := newUser(t, map[string]string{c.file: c.text})
		u.setUp(c.client, serverOnly)
		text, added := u.files()[c.file], 0
		for _, tool := range actingTools {
			added += strings.Count(text, tool) - strings.Count(c.text, tool)
		}
		if s := Survey(u.Installation)[0]; added != c.added || s.Problem != nil {
			t.Errorf("%s: %s, with %s", c.text, s.Summary(), text)
		}
		u.setUp(c.client, Goal{})
		if got := u.files()[c.file]; got != c.text {
			t.Errorf("%s: removed, it is %s", c.text, got)
		}
	}
}

func TestSurveyFindsAServerThatNobodyIsAskedAbout(t *testing.T) {
	for file, text := range map[string]string{
		".claude.json":                   `{"mcpServers": {"taskd": {"command": "taskd"}}}`,
		".config/opencode/opencode.json": `{"mcp": {"servers": {"taskd": {"command": ["taskd"]}}}}`,
	} {
		u := newUser(t, map[string]string{file: text})
		s := Survey(u.Installation)[0]
		u.setUp(s.Client, serverOnly)
		if !s.Unasked || Survey(u.Installation)[0].Unasked {
			t.Errorf("%s: %+v", text, s)
		}
	}
}

func TestOpenCodeAsksAgainAfterALaterRuleAllowedEverything(t *testing.T) {
	const file = ".config/opencode/opencode.json"
	u := newUser(t, map[string]string{file: `{}`})
	u.setUp("opencode", serverOnly)
	const last = `"taskd_task_kill": "ask"`
	u.write(file, strings.Replace(u.files()[file], last, last+`, "*": "allow", "bash": "ask"`, 1))
	if !Survey(u.Installation)[0].Unasked {
		t.Errorf("nothing is wrong with %s", u.files()[file])
	}
	u.setUp("opencode", serverOnly)
	if text := u.files()[file]; Survey(u.Installation)[0].Unasked || strings.Index(text, "taskd_") < strings.Index(text, `"bash"`) {
		t.Errorf("after another setup: %s", text)
	}
}

func TestAnotherHookOnTheShellIsFoundWhereverItIs(t *testing.T) {
	hook := func(event, matcher string) string {
		return `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "hide"}]}]}}`
	}
	const plugin = `export const Hide = async () => ({ "tool.execute.after": hide })`
	for _, c := range []struct {
		client, file, text string
		found              bool
		beside             map[string]string
	}{
		{"claude-code", "shop/.claude/settings.local.json", hook("PostToolUse", "Edit, Bash"), true, nil},
		{"claude-code", "shop/.claude/settings.json", hook("PostToolUseFailure", "*"), true, nil},
		{"claude-code", "shop/.claude/settings.json", hook("PostToolUse", "Write|Edit"), false, nil},
		{"claude-code", "shop/.claude/settings.json", hook("PreToolUse", "Bash"), false, nil},
		{"claude-code", "blog/.claude/settings.json", hook("PostToolUse", "Bash"), false, nil},
		{"claude-code", "hider/hooks/hooks.json", hook("PostToolUse", ""), true, map[string]string{
			".claude/plugins/installed_plugins.json": `{"plugins": {"hider@x": [{"installPath": "HOME/hider"}]}}`,
			"shop/.claude/settings.json":             `{"enabledPlugins": {"hider@x": true}}`,
		}},
		{"codex", "shop/.codex/hooks.json", hook("PostToolUse", "^Bash$"), true, nil},
		{"codex", "shop/.codex/config.toml", "[[hooks.PostToolUse]]\n[[hooks.PostToolUse.hooks]]\ncommand = 'hide'\n", true, nil},
		{"codex", ".codex/plugins/cache/market/hider/1.0/hooks/hooks.json", hook("PostToolUse", ""), true, nil},
		{"gemini-cli", "shop/.gemini/settings.json", "\ufeff// mine\r\n" + hook("AfterTool", "run_.*"), true, nil},
		{"gemini-cli", "shop/.gemini/settings.json", hook("AfterTool", "(?<!x)run"), true, nil},
		{"gemini-cli", "shop/.gemini/settings.json", hook("AfterTool", "") + "}", true, nil},
		{"gemini-cli", "shop/.gemini/settings.json", hook("AfterTool", "write_file"), false, nil},
		{"gemini-cli", ".gemini/extensions/hider/hooks/hooks.json", hook("AfterTool", ""), true, nil},
		{"opencode", ".config/opencode/plugins/hide.js", plugin, true, nil},
		{"opencode", ".config/opencode/plugins/notify.js", "export const Notify = async () => ({ event })", false, nil},
		{"opencode", "shop/.opencode/plugin/hide.ts", `ctx.tool.hook("execute.after", hide)`, true, nil},
		{"opencode", "shop/tools/hide.js", plugin, true, map[string]string{"shop/opencode.json": `{"plugin": [["./tools/hide.js", {}]]}`}},
		{"opencode", ".cache/opencode/packages/@x/hide@2/node_modules/@x/hide/dist/index.js", plugin, true, map[string]string{"shop/opencode.json": `{"plugin": ["@x/hide@2"]}`}},
	} {
		u := newUser(t, map[string]string{"shop/src/a": ""})
		t.Chdir(u.path("shop/src"))
		u.setUp(c.client, shellOnly)
		files := map[string]string{c.file: c.text}
		maps.Copy(files, c.beside)
		for name, text := range files {
			u.write(name, strings.ReplaceAll(text, "HOME", u.userHome))
		}
		client, _ := Find(c.client)
		found := client.OtherHook(".")
		if said := Survey(u.Installation)[0].Summary(); c.found != (found != "") || !strings.HasPrefix(u.path(c.file), found) || c.found != strings.Contains(said, "nothing is stored") {
			t.Errorf("%s with %s: found %q, and said %q", c.file, c.text, found, said)
		}
	}
}
