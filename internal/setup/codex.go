package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/setup/settings"
)

func codex() Client {
	return Client{
		Name: "codex", Program: "codex",
		Advice: "Codex asks before each command that taskd runs, and `codex exec` refuses them. To let them run unasked, outside Codex's sandbox,\n" +
			`add default_tools_approval_mode = "approve" under [mcp_servers.taskd].`,
		server: func(p *Plan) (*settings.File, settings.Key) {
			return p.open(filepath.Join(codexFolder(), "config.toml")), settings.Key{"mcp_servers", serverName}
		},
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			registerServer(p, file, entry)
			// Codex gives a server little more than HOME and PATH.
			if inherited := entry.With("env_vars"); file.Get(inherited) == nil {
				file.Set(inherited, []any{"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"})
			}
		},
		wrap:      wrapCodex,
		otherHook: otherCodexHook,
	}
}

// codexFolder is spelt as Codex spells it, since the key of a hook's trust holds it.
func codexFolder() string {
	dir := folder("CODEX_HOME", ".codex")
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && os.Getenv("CODEX_HOME") != "" {
		return resolved
	}
	return dir
}

// Codex runs a hook only if config.toml holds its hash, under its place in the list.
func wrapCodex(p *Plan, wanted bool) bool {
	config, hooks := p.open(filepath.Join(codexFolder(), "config.toml")), p.open(filepath.Join(codexFolder(), "hooks.json"))
	event := settings.Key{"hooks", "PostToolUse"}
	group, handler, was := findHook(hooks, event, "codex")
	trust := settings.Key{"hooks", "state", strings.Join([]string{hooks.Path, "post_tool_use", group, handler}, ":")}
	switch {
	case wanted:
		p.noteSwitch(config, settings.Key{"features", "hooks"})
		p.noteSwitch(config, trust.With("enabled"))
		setHook(hooks, event, "codex", "^Bash$", p.hookHandler("codex", hookSeconds))
		config.Set(trust.With("trusted_hash"), codexHash(hooks.String(event.With(group, "matcher")), hooks.Get(event.With(group, "hooks", handler))))
	case was:
		config.Delete(trust)
		if last := strconv.Itoa(hooks.Len(event) - 1); group != last && hooks.Len(event.With(group, "hooks")) == 1 {
			hooks.Set(event.With(group), hookGroup{Hooks: []hookHandler{}}) // the user's later hooks keep their places
		} else {
			deleteHook(hooks, event, group, handler)
		}
	}
	return was
}

// A hook counts whether or not it is trusted, since a flag of Codex can trust it.
func otherCodexHook(project string) string {
	files := slices.Concat(
		below([]string{codexFolder(), "/etc/codex"}, "hooks.json", "*.toml", "plugins/cache/*/*/*/hooks/*.json"),
		below(upFrom(project), ".codex/hooks.json", ".codex/config.toml"),
	)
	return firstWithHook(files, "codex", "Bash", "PostToolUse")
}

// codexHash is that of the hook with its defaults filled in, as JSON with sorted keys.
func codexHash(matcher string, hook any) string {
	filled := map[string]any{"async": false}
	fields, _ := hook.(map[string]any)
	maps.Copy(filled, fields)
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{"event_name": "post_tool_use", "matcher": matcher, "hooks": []any{filled}}) // it was decoded from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSuffix(text.String(), "\n"))))
}
