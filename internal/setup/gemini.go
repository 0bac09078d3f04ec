package setup

import (
	"path/filepath"
	"slices"

	"taskd/internal/setup/settings"
)

func geminiCLI() Client {
	return Client{
		Name: "gemini-cli", Program: "gemini",
		server: func(p *Plan) (*settings.File, settings.Key) {
			return geminiSettings(p), settings.Key{"mcpServers", serverName}
		},
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			registerServer(p, file, entry)
			key := settings.Key{"mcp", "excluded"}
			if excluded, _ := file.Get(key).([]any); slices.Contains(excluded, any(serverName)) {
				p.switchedOff(file, key)
			}
		},
		wrap: wrapGemini,
	}
}

func geminiSettings(p *Plan) *settings.File {
	return p.open(filepath.Join(p.folder("GEMINI_CLI_HOME", ""), ".gemini", "settings.json"))
}

func wrapGemini(p *Plan, wanted bool) bool {
	file, event := geminiSettings(p), settings.Key{"hooks", "AfterTool"}
	group, handler, was := findHook(file, event, "gemini-cli")
	if wanted {
		p.noteSwitch(file, settings.Key{"hooksConfig", "enabled"})
		setHook(file, event, "gemini-cli", "^run_shell_command$", p.hookHandler("gemini-cli", hookSeconds*1000))
	} else if was {
		deleteHook(file, event, group, handler)
	}
	return was
}
