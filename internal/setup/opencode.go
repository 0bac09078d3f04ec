package setup

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"

	"taskd/internal/setup/settings"
)

//go:embed opencode-plugin.mjs
var openCodePlugin string

func openCode() Client {
	return Client{
		Name: "opencode", Program: "opencode",
		Advice: "OpenCode asks before each command that taskd runs, unless your settings had allowed them.\n" +
			`To let them run unasked, whatever its rules for bash say, change "ask" to "allow" in the rules for taskd.`,
		server: openCodeServer,
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			command := entry.With("command")
			file.Set(entry.With("type"), "local")
			file.Set(command, append([]any{p.serverProgram()}, p.serverArguments(file.Get(command))...))
			p.setVariables(file, entry.With("environment"))
		},
		ask:       askOpenCode,
		otherHook: otherOpenCodePlugin,
		wrap: func(p *Plan, wanted bool) bool {
			taskd, _ := json.Marshal(map[string]any{"taskctl": p.taskctl, "variables": p.variables}) // strings always encode
			plugin := strings.Replace(openCodePlugin, `{ taskctl: "", variables: {} }`, string(taskd), 1)
			return p.ownFile(filepath.Join(openCodeFolder(), "plugins", "taskd.js"), plugin, wanted)
		},
	}
}

func openCodeFolder() string {
	return filepath.Join(folder("XDG_CONFIG_HOME", ".config"), "opencode")
}

// openCodeSettings are the two files that OpenCode merges, in that order.
func openCodeSettings(p *Plan) (plain, commented *settings.File) {
	path := filepath.Join(openCodeFolder(), "opencode.json")
	return p.open(path), p.open(path + "c")
}

// The entry stays where it is, and else goes to the file in use. OpenCode 2 also takes it below mcp.servers.
func openCodeServer(p *Plan) (*settings.File, settings.Key) {
	plain, commented := openCodeSettings(p)
	entry := settings.Key{"mcp", serverName}
	for _, file := range []*settings.File{commented, plain} {
		for _, key := range []settings.Key{{"mcp", "servers", serverName}, entry} {
			if file.Get(key) != nil {
				return file, key
			}
		}
	}
	if commented.Text() != "" {
		return commented, entry
	}
	return plain, entry
}
