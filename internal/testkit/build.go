// Package testkit gives tests the real programs and a home of their own.
package testkit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Bin is the folder with taskd and taskctl. Main fills it.
var Bin string

var buildFlags []string

// Main builds the programs with these tags, and with the race detector if the
// test has it, and runs the tests.
func Main(m *testing.M, tags ...string) {
	os.Exit(buildAndRun(m, tags))
}

func buildAndRun(m *testing.M, tags []string) int {
	var err error
	if Bin, err = os.MkdirTemp("", "taskd-bin-"); err == nil {
		defer os.RemoveAll(Bin)
		buildFlags = []string{"-tags=" + strings.Join(tags, ","), fmt.Sprint("-race=", HasRaceDetector())}
		err = Build(Bin, buildFlags...)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// Build puts the programs in dir.
func Build(dir string, flags ...string) error {
	return build(dir, flags, "taskd/cmd/taskd", "taskd/cmd/taskctl")
}

func build(dir string, flags []string, programs ...string) error {
	args := slices.Concat([]string{"build", "-o", dir + "/"}, flags, programs)
	if output, err := exec.CommandContext(context.Background(), "go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// HasRaceDetector reports whether the programs have it, which multiplies their memory.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
