package setup

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"

	"taskd/internal/setup/settings"
	"taskd/internal/task"
)

//go:embed claude-shell.bash
var claudeShell string

const claudeShellName = "taskd-shell"

func claudeCode() Client {
	return Client{
		Name: "claude-code", Program: "claude",
		server: func(p *Plan) (*settings.File, settings.Key) {
			return p.open(filepath.Join(p.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json")), settings.Key{"mcpServers", serverName}
		},
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			file.Set(entry.With("type"), "stdio")
			registerServer(p, file, entry)
		},
		wrap:     wrapClaude,
		commands: claudeCommands,
	}
}

// claudeCommands take the lock that a running Claude Code holds while it rewrites the file.
func claudeCommands(before, after any) (commands [][]string) {
	if before != nil {
		commands = append(commands, []string{"claude", "mcp", "remove", "--scope", "user", serverName})
	}
	if after != nil {
		entry, _ := json.Marshal(after) // it was decoded from JSON
		commands = append(commands, []string{"claude", "mcp", "add-json", "--scope", "user", serverName, string(entry)})
	}
	return commands
}

func wrapClaude(p *Plan, wanted bool) bool {
	dir := p.folder("CLAUDE_CONFIG_DIR", ".claude")
	script, path := filepath.Join(dir, claudeShellName), filepath.Join(dir, "settings.json")
	// No command runs while the setting names a missing script, so the script comes first and goes last.
	if !wanted {
		p.open(path)
	}
	bash := findProgram("/bin/bash", "bash")
	p.ownFile(script, strings.NewReplacer("#!/bin/bash", "#!"+bash, "HOOK_COMMAND", p.hookCommand("claude-code")).Replace(claudeShell), wanted)

	file, key := p.open(path), settings.Key{"env", "CLAUDE_CODE_SHELL_PREFIX"}
	prefix := file.String(key)
	was := filepath.Base(prefix) == claudeShellName
	switch {
	case wanted && !was && prefix != "":
		p.err = cmp.Or(p.err, task.Errorf(task.Conflict, "%s sets %s to %s, and Claude Code takes only one; remove it, or leave out --wrap-shell", path, key[1], prefix))
	case wanted && bash == "":
		p.err = cmp.Or(p.err, task.Errorf(task.Unavailable, "--wrap-shell needs bash for Claude Code; install it"))
	case wanted && strings.Contains(script, " -"):
		p.err = cmp.Or(p.err, task.Errorf(task.Invalid, `Claude Code would split %s at " -"; set CLAUDE_CONFIG_DIR to another folder, or leave out --wrap-shell`, script))
	case wanted:
		file.Set(key, script)
	case was:
		file.Delete(key)
	}
	return was
}
