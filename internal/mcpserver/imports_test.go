package mcpserver_test

import (
	"os/exec"
	"strings"
	"testing"
)

// The daemon and the keeper run the init of every package that taskd links.
func TestLinksNoTerminalLibrary(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "taskd/cmd/taskd").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(imports)) {
		if strings.Contains(path, "charm.land") || strings.Contains(path, "charmbracelet") {
			t.Errorf("%s adds to the start and the memory of every taskd process", path)
		}
	}
}
