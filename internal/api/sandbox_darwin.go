package api

import (
	"bytes"
	"context"
	"os/exec"
)

// systemSandbox tries to enter a sandbox, which macOS refuses to a process that is in
// one. Asking directly takes cgo.
func systemSandbox() string {
	said, _ := exec.CommandContext(context.Background(), "/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true").CombinedOutput()
	if bytes.Contains(said, []byte("sandbox_apply")) {
		return "a Seatbelt sandbox"
	}
	return ""
}
