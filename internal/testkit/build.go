// Package testkit gives tests the real programs and a home of their own.
package testkit

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Bin is the folder with taskd and taskctl. Main fills it.
var Bin string

var buildFlags []string

// Main builds the programs with these tags, and with the race detector if the
// test has it, and runs the tests.
func Main(m *testing.M, tags ...string) {
	if !HasRaceDetector() && !IsLong() { // these tests mostly wait; -parallel still decides
		_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+4))
	}
	os.Exit(buildAndRun(m, tags))
}

func buildAndRun(m *testing.M, tags []string) int {
	var err error
	if Bin, err = os.MkdirTemp("", "taskd-bin-"); err == nil {
		defer os.RemoveAll(Bin)
		buildFlags = []string{"-tags=" + strings.Join(tags, ","), fmt.Sprint("-race=", HasRaceDetector()), "-ldflags=-w"}
		err = install("taskd", "taskctl")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// install copies programs to Bin from a folder that all packages' tests share, where
// go build links them only after a change.
func install(programs ...string) error {
	module, err := moduleDir()
	if err != nil {
		return err
	}
	return inCache(fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, module, buildFlags))), func(dir string) error {
		args, built := append([]string{"build", "-o", dir + "/"}, buildFlags...), []string{}
		for _, program := range programs {
			args, built = append(args, "taskd/cmd/"+program), append(built, filepath.Join(dir, program))
		}
		if err := run("", "go", args...); err != nil {
			return err
		}
		return run("", "cp", append(built, Bin)...)
	})
}

// Build puts taskd and taskctl in dir.
func Build(dir string, flags ...string) error {
	return run("", "go", slices.Concat([]string{"build", "-o", dir + "/"}, flags, []string{"taskd/cmd/taskd", "taskd/cmd/taskctl"})...)
}

// The last commits that wrote each earlier format.
const (
	Format1 = "47bde6e"
	Format2 = "9f1d352"
)

// Release returns a folder with the programs of an earlier commit. Tests must not change it.
func Release(t testing.TB, commit string) (bin string) {
	module, err := moduleDir()
	if err != nil || run(module, "git", "cat-file", "-e", commit+"^{commit}") != nil {
		t.Skip("it takes the git history to build the release")
	}
	err = inCache(commit, func(dir string) error {
		bin = filepath.Join(dir, "bin")
		const script = `test -d bin || { git -C "$1" archive "$2" | tar -x && go build -ldflags=-w -o new/ ./cmd/... && mv new bin; }`
		return run(dir, "sh", "-c", script, "sh", module, commit)
	})
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

// inCache gives use a folder that outlives the test, and that nobody else uses meanwhile.
func inCache(name string, use func(dir string) error) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, "taskd-tests", name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return use(dir)
}

func moduleDir() (string, error) {
	file, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	return filepath.Dir(string(file)), err
}

func run(dir, program string, args ...string) error {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, output)
	}
	return nil
}

// HasRaceDetector reports whether the programs have it, which multiplies their memory.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
