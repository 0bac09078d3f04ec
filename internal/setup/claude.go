package setup

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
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
		Advice: "Claude Code asks before each command that taskd runs, unless your settings had allowed them.\n" +
			"To let them run unasked, outside its sandbox and its rules for Bash,\n" +
			"move taskd's lines from permissions.ask to permissions.allow.",
		server: func(p *Plan) (*settings.File, settings.Key) {
			return p.open(filepath.Join(folder("CLAUDE_CONFIG_DIR", ""), ".claude.json")), settings.Key{"mcpServers", serverName}
		},
		register: func(p *Plan, file *settings.File, entry settings.Key) {
			file.Set(entry.With("type"), "stdio")
			registerServer(p, file, entry)
		},
		ask:       askClaude,
		wrap:      wrapClaude,
		otherHook: otherClaudeHook,
		commands:  claudeCommands,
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

func claudeFolder() string { return folder("CLAUDE_CONFIG_DIR", ".claude") }

func claudeSettings(p *Plan) *settings.File {
	return p.open(filepath.Join(claudeFolder(), "settings.json"))
}

// askClaude adds rules, since in the auto mode a model would decide, and not by the rules for Bash.
func askClaude(p *Plan, wanted bool) {
	const server = "mcp__" + serverName
	file, permissions := claudeSettings(p), settings.Key{"permissions"}
	ask := permissions.With("ask")
	limits := slices.Concat(file.Strings(ask), file.Strings(permissions.With("deny")))
	allowsAll := file.String(permissions.With("defaultMode")) == "bypassPermissions" &&
		!slices.ContainsFunc(limits, func(rule string) bool { return strings.HasPrefix(rule, "Bash") })
	// Claude Code ignores a pattern that allows the tools of more than one server.
	allowed := slices.DeleteFunc(file.Strings(permissions.With("allow")), func(rule string) bool { return !strings.HasPrefix(rule, server) })
	for _, name := range actingTools {
		tool := server + "__" + name
		decided := slices.ContainsFunc(slices.Concat(limits, allowed), func(rule string) bool { return rule == server || matches(rule, tool) })
		if wanted && !decided && !allowsAll {
			file.Set(ask.With(strconv.Itoa(file.Len(ask))), tool)
			p.unasked = true
		} else if i := slices.Index(file.Strings(ask), tool); !wanted && i >= 0 {
			file.Delete(ask.With(strconv.Itoa(i)))
		}
	}
}

func wrapClaude(p *Plan, wanted bool) bool {
	script, file := filepath.Join(claudeFolder(), claudeShellName), claudeSettings(p)
	bash := findProgram("/bin/bash", "bash")
	p.ownFile(script, strings.NewReplacer("#!/bin/bash", "#!"+bash, "HOOK_COMMAND", p.hookCommand("claude-code")).Replace(claudeShell), wanted)

	// No command runs while the setting names a missing script, so the script comes first and goes last.
	if wanted {
		p.saveLast(file)
	}
	// The script cannot see which commands run in the background, so these hooks tell it.
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		keepHook(file, settings.Key{"hooks", event}, "claude-code", "Bash", p.hookHandler("claude-code", hookSeconds), wanted)
	}
	if off := (settings.Key{"disableAllHooks"}); wanted && file.Get(off) == true {
		p.switchedOff(file, off)
	}

	key := settings.Key{"env", "CLAUDE_CODE_SHELL_PREFIX"}
	prefix := file.String(key)
	was := filepath.Base(prefix) == claudeShellName
	switch {
	case wanted && !was && prefix != "":
		p.err = cmp.Or(p.err, task.Errorf(task.Conflict, "%s sets %s to %s, and Claude Code takes only one; remove it, or leave out --wrap-shell", file.Path, key[1], prefix))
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

func otherClaudeHook(project string) string {
	files := slices.Concat(
		below([]string{claudeFolder()}, "settings.json", "remote-settings.json"),
		below([]string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"}, "managed-settings.json", "managed-settings.d/*.json"),
		below(upFrom(project), ".claude/settings.json", ".claude/settings.local.json"),
	)
	enabled := map[string]bool{}
	for _, path := range files {
		file := settings.Open(path)
		if file.Get(settings.Key{"disableAllHooks"}) == true {
			return path // taskd's own hooks do not run, so a background command's file would be replaced
		}
		for _, name := range file.Names(settings.Key{"enabledPlugins"}) {
			enabled[name] = enabled[name] || file.Get(settings.Key{"enabledPlugins", name}) != false
		}
	}
	installed := settings.Open(filepath.Join(claudeFolder(), "plugins/installed_plugins.json"))
	for _, name := range installed.Names(settings.Key{"plugins"}) {
		copies := settings.Key{"plugins", name}
		for i := 0; enabled[name] && i < installed.Len(copies); i++ {
			files = append(files, below([]string{installed.String(copies.With(strconv.Itoa(i), "installPath"))}, "hooks/*.json", ".claude-plugin/plugin.json")...)
		}
	}
	return firstWithHook(files, "claude-code", "Bash", "PostToolUse", "PostToolUseFailure")
}
