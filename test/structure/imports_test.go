// Package structure_test holds the rules about which package may import which.
package structure_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	sqlite = "modernc.org/sqlite"
	mcp    = "github.com/modelcontextprotocol"
)

// A ban covers what a package imports through others too. An entry that ends in /
// is every package below it.
var bans = map[string][]string{
	"taskd/internal/format":           {"taskd/"},
	"taskd/internal/task":             {"taskd/internal/config", "taskd/internal/storage/", "taskd/internal/api", "net/http"},
	"taskd/internal/lifecycle/keeper": {sqlite, mcp + "/", "taskd/internal/lifecycle", "net/http"},
	"taskd/internal/storage":          {mcp + "/", "taskd/internal/lifecycle", "taskd/internal/lifecycle/keeper", "net/http"},
	"taskd/internal/lifecycle":        {mcp + "/", "taskd/internal/api", "net/http"},
	"taskd/internal/api":              {sqlite, mcp + "/", "taskd/internal/lifecycle"},
	"taskd/cmd/taskctl":               {sqlite, mcp + "/", "taskd/internal/lifecycle", "taskd/internal/testkit"},
	"taskd/cmd/taskd":                 {"taskd/internal/testkit"},
}

func dependencies(t *testing.T, goos, pkg string) []string {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Deps " "}}`, pkg)
	list.Env = append(list.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
	text, err := list.Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pkg, err)
	}
	return strings.Fields(string(text))
}

func TestImportsPointOneWay(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		if !slices.Contains(dependencies(t, goos, "taskd/cmd/taskd"), sqlite) {
			t.Fatalf("taskd does not import %s, so the bans on it check nothing", sqlite)
		}
		for pkg, banned := range bans {
			for _, dependency := range dependencies(t, goos, pkg) {
				if slices.ContainsFunc(banned, func(ban string) bool {
					return dependency == ban || strings.HasSuffix(ban, "/") && strings.HasPrefix(dependency, ban)
				}) {
					t.Errorf("on %s, %s imports %s", goos, pkg, dependency)
				}
			}
		}
	}
}
