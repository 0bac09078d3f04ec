package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// A call that was refused has no second event. Its mark goes when a later call finds it this old.
	startingAge = 5 * time.Second
	sessionAge  = 7 * 24 * time.Hour

	startingPrefix = "starting-"
)

// claudeSession is a folder in which Claude Code's events leave what its shell cannot see:
//
//	project      the folder in which the session started
//	starting-ID  a call that is about to start a command in the background
//	ID.output    the name of a background command's file, which has to stay whole
type claudeSession string

func (h Hook) claudeSession(id string) claudeSession {
	return claudeSession(filepath.Join(h.Client.Home.Dir, "sessions", "claude-"+filepath.Base(id)))
}

func (s claudeSession) path(name string) string { return filepath.Join(string(s), filepath.Base(name)) }

// ClaudeCodeEvent notes a PreToolUse or PostToolUse event, and answers nothing.
func (h Hook) ClaudeCodeEvent() error {
	var event struct {
		Name    string `json:"hook_event_name"`
		Session string `json:"session_id"`
		Call    string `json:"tool_use_id"`
		Input   struct {
			Background bool `json:"run_in_background"`
		} `json:"tool_input"`
		Response struct {
			Task string `json:"backgroundTaskId"` // also of a command that was moved there
		} `json:"tool_response"`
	}
	if err := json.NewDecoder(h.In).Decode(&event); err != nil {
		return err
	}
	s := h.claudeSession(event.Session)
	starting := s.path(startingPrefix + event.Call)
	if err := s.open(); err != nil {
		return err
	}
	switch {
	case event.Name == "PreToolUse" && event.Input.Background:
		return os.WriteFile(starting, nil, 0o600)
	case event.Name == "PreToolUse":
		removeOlder(string(s), startingPrefix, startingAge)
	case event.Response.Task != "":
		return cmp.Or(os.WriteFile(s.path(event.Response.Task+".output"), nil, 0o600), os.RemoveAll(starting))
	}
	return nil
}

// open makes the folder at a session's first command, and clears those of old sessions away.
func (s claudeSession) open() error {
	if s.project() != "" {
		return nil
	}
	removeOlder(filepath.Dir(string(s)), "", sessionAge)
	return cmp.Or(os.MkdirAll(string(s), 0o700), os.WriteFile(s.path("project"), []byte(os.Getenv("CLAUDE_PROJECT_DIR")), 0o600))
}

func (s claudeSession) project() string {
	folder, _ := os.ReadFile(s.path("project"))
	return string(folder)
}

// inBackground reports whether the file may be that of a background command. It looks for the
// starting calls first, since such a mark goes only once the file has its own.
func (s claudeSession) inBackground(file string) bool {
	marks, _ := os.ReadDir(string(s))
	if slices.ContainsFunc(marks, func(mark os.DirEntry) bool { return strings.HasPrefix(mark.Name(), startingPrefix) }) {
		return true
	}
	_, err := os.Stat(s.path(file))
	return err == nil
}

func removeOlder(folder, prefix string, age time.Duration) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next call tries again
		}
	}
}
