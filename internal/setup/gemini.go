package setup

import (
	"os"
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
		wrap:      wrapGemini,
		otherHook: otherGeminiHook,
	}
}

func geminiSettings(p *Plan) *settings.File {
	return p.open(filepath.Join(geminiFolder(), "settings.json"))
}

func geminiFolder() string { return filepath.Join(folder("GEMINI_CLI_HOME", ""), ".gemini") }

func wrapGemini(p *Plan, wanted bool) bool {
	file := geminiSettings(p)
	if wanted {
		p.noteSwitch(file, settings.Key{"hooksConfig", "enabled"})
	}
	return keepHook(file, settings.Key{"hooks", "AfterTool"}, "gemini-cli", "^run_shell_command$", p.hookHandler("gemini-cli", hookSeconds*1000), wanted)
}

func otherGeminiHook(project string) string {
	files := slices.Concat(
		[]string{filepath.Join(geminiFolder(), "settings.json"), os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")},
		below([]string{"/etc/gemini-cli", "/Library/Application Support/GeminiCli"}, "*.json"),
		below(upFrom(project), ".gemini/settings.json"),
		below([]string{geminiFolder()}, "extensions/*/hooks/hooks.json"),
	)
	// An extension that is linked stays in its own folder.
	for _, record := range below([]string{geminiFolder()}, "extensions/*/.gemini-extension-install.json") {
		if installed := settings.Open(record); installed.String(settings.Key{"type"}) == "link" {
			files = append(files, filepath.Join(installed.String(settings.Key{"source"}), "hooks/hooks.json"))
		}
	}
	return firstWithHook(files, "gemini-cli", "run_shell_command", "AfterTool")
}
