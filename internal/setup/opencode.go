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
		server: openCodeServer,
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			command := entry.With("command")
			file.Set(entry.With("type"), "local")
			file.Set(command, append([]any{p.serverProgram()}, serverArguments(file.Get(command))...))
			p.setVariables(file, entry.With("environment"))
		},
		wrap: func(p *Plan, wanted bool) bool {
			taskd, _ := json.Marshal(map[string]any{"taskctl": p.taskctl, "variables": p.variables}) // strings always encode
			plugin := strings.Replace(openCodePlugin, `{ taskctl: "", variables: {} }`, string(taskd), 1)
			return p.ownFile(filepath.Join(openCodeFolder(p), "plugins", "taskd.js"), plugin, wanted)
		},
	}
}

func openCodeFolder(p *Plan) string {
	return filepath.Join(p.folder("XDG_CONFIG_HOME", ".config"), "opencode")
}

// OpenCode merges two files. The entry stays in the one that has it, and else goes to the one in use.
func openCodeServer(p *Plan) (*settings.File, settings.Key) {
	entry, path := settings.Key{"mcp", serverName}, filepath.Join(openCodeFolder(p), "opencode.json")
	plain, commented := p.open(path), p.open(path+"c")
	if commented.Get(entry) != nil || commented.Text() != "" && plain.Get(entry) == nil {
		return commented, entry
	}
	return plain, entry
}
