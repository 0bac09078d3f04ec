// Package structure_test holds the rules about which package may import which.
package structure_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers go from the top down, and no import points up. A name stands for the
// packages below it too, unless they are listed themselves.
var layers = [][]string{
	{"cmd", "bench", "test", "packaging", "internal/testkit"},
	{"internal/daemon", "internal/service"},
	{"internal/program"},
	{"internal/mcpserver", "internal/top", "internal/setup", "internal/cluster"},
	{"internal/api/server", "internal/agent"},
	{"internal/api", "internal/display"},
	{"internal/lifecycle", "internal/reading"},
	{"internal/lifecycle/status", "internal/lifecycle/retention"},
	{"internal/lifecycle/keepers", "internal/lifecycle/sharing", "internal/lifecycle/trees"},
	{"internal/lifecycle/ledger"},
	{"internal/lifecycle/keeper"},
	{"internal/lifecycle/proc", "internal/lifecycle/clock"},
	{"internal/storage", "internal/config", "migrations"},
	{"internal/storage/output", "internal/storage/home", "internal/worktree/snapshot"},
	{"internal/lifecycle/plan", "internal/cluster/exchange", "internal/cluster/protocol"},
	{"internal/task", "internal/history"},
	{"internal/format"},
	{"internal/format/cause"},
	{"internal/format/report", "internal/format/command"},
	{"internal/worktree", "internal/format/text", "internal/version", "internal/crashpoint"},
}

const (
	sqlite     = "modernc.org/sqlite"
	mcp        = "github.com/modelcontextprotocol/"
	nats       = "github.com/nats-io/nats.go"
	natsServer = "github.com/nats-io/nats-server/"
)

// A ban covers what a package imports through others too. An entry that ends in /
// is every package below it.
var bans = map[string][]string{
	"taskd/internal/task":             {"net/http"},
	"taskd/internal/lifecycle/keeper": {sqlite, mcp, nats, "net/http"},
	"taskd/internal/lifecycle/plan":   {sqlite, "net/http", "taskd/internal/lifecycle/clock"},
	"taskd/internal/storage":          {mcp, "net/http"},
	"taskd/internal/lifecycle":        {mcp, nats, "net/http", "taskd/internal/config", "taskd/internal/reading"},
	"taskd/internal/reading":          {mcp, nats, "net/http", "taskd/internal/lifecycle"},
	"taskd/internal/api":              {sqlite, mcp, nats, "taskd/internal/lifecycle"},
	"taskd/cmd/taskctl":               {sqlite, mcp, nats, "taskd/internal/lifecycle", "taskd/internal/testkit"},
	"taskd/cmd/taskd":                 {natsServer, "taskd/internal/testkit"},
}

// list gives a field of go list for each package of the module.
func list(t *testing.T, goos, field string) map[string][]string {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "taskd/...")
	list.Env = append(list.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
	text, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func layerOf(t *testing.T, pkg string) int {
	for name := strings.TrimPrefix(pkg, "taskd/"); name != "."; name = path.Dir(name) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); i >= 0 {
			return i
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return 0
}

func TestNoImportPointsUp(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		for pkg, imports := range list(t, goos, "Imports") {
			own := layerOf(t, pkg)
			for _, imported := range imports {
				if strings.HasPrefix(imported, "taskd/") && layerOf(t, imported) < own {
					t.Errorf("on %s, %s imports %s, which is above it", goos, pkg, imported)
				}
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyNeed(t *testing.T) {
	isIn := func(dependencies []string, ban string) bool {
		return slices.ContainsFunc(dependencies, func(d string) bool { return d == ban || strings.HasSuffix(ban, "/") && strings.HasPrefix(d, ban) })
	}
	for _, goos := range []string{"linux", "darwin"} {
		packages := list(t, goos, "Deps")
		for _, library := range []string{sqlite, mcp, nats, natsServer} {
			if !isIn(append(packages["taskd/cmd/taskd"], packages["taskd/cmd/taskd-hub"]...), library) {
				t.Fatalf("no program imports %s, so the bans on it check nothing", library)
			}
		}
		for pkg, banned := range bans {
			for _, ban := range banned {
				if packages[pkg] == nil || isIn(packages[pkg], ban) {
					t.Errorf("on %s, %s is gone or imports %s", goos, pkg, ban)
				}
			}
		}
	}
}
