package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Project is a git work tree with one commit, which has main.txt and ignores out/.
type Project struct {
	Top  string
	home *Home
}

// NewProject makes one in the working folder of a home.
func NewProject(h *Home) Project {
	h.T.Helper()
	p := Project{h.Work, h}
	p.Sh(`git init -q project && cd project && echo one >main.txt && echo out/ >.gitignore && git add . && git commit -qm one`)
	p.Top = filepath.Join(p.Top, "project")
	return p
}

// Sh runs a script at the top, which must succeed, and returns its output without the last newline.
func (p Project) Sh(script string, variables ...string) string {
	p.home.T.Helper()
	command := exec.CommandContext(p.home.T.Context(), "/bin/sh", "-ec", script)
	command.Dir, command.Env = p.Top, slices.Concat(p.home.Env, variables,
		strings.Fields("GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com"))
	output, err := command.CombinedOutput()
	if err != nil {
		p.home.T.Fatalf("%s: %v: %s", script, err, output)
	}
	return strings.TrimSuffix(string(output), "\n")
}

// Write replaces a file.
func (p Project) Write(name, content string) {
	p.home.T.Helper()
	if err := os.WriteFile(filepath.Join(p.Top, name), []byte(content), 0o600); err != nil {
		p.home.T.Fatal(err)
	}
}
