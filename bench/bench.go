package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const quickDivisor = 10

// bench is one run: the programs under test, and what has been measured of them.
type bench struct {
	ctx     context.Context
	quick   bool
	work    string // removed at the end
	tools   string // the peers, as bench/run installed them
	heading string
	chosen  []*row
	results map[*row]result

	programs   string // the folder of taskd's own
	endOfRound func() // gives the other build its turn
}

func withBench(ctx context.Context, parent string, quick bool, use func(*bench) error) (err error) {
	b := &bench{ctx: ctx, quick: quick, results: map[*row]result{}, endOfRound: func() {}}
	if b.tools, err = filepath.Abs(".tools"); err != nil {
		return err
	}
	if parent, err = filepath.Abs(parent); err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp(parent, "taskd-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	if b.heading, err = b.describe(); err != nil {
		return err
	}
	b.programs = b.program("")
	if err := b.build("-o", b.programs+"/", "./cmd/...", "./bench/floor/..."); err != nil {
		return err
	}
	return use(b)
}

func (b *bench) program(name string) string {
	if slices.Contains(ownPrograms, name) {
		return filepath.Join(b.programs, name)
	}
	return filepath.Join(b.work, "bin", name)
}

func (b *bench) build(args ...string) error { return b.buildIn("", args...) }

// buildIn links as scripts/release does. It leaves out -trimpath, to share the usual build cache.
func (b *bench) buildIn(dir string, args ...string) error {
	flags := []string{"build", "-tags=urfave_cli_no_docs", "-ldflags=-s -w -X taskd/internal/version.Version=0.0.0+bench"}
	cmd := exec.CommandContext(b.ctx, "go", append(flags, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	_, err := read(cmd)
	return err
}

// describe names what the figures depend on. It refuses a folder in memory, where a
// durable commit would cost nothing.
func (b *bench) describe() (string, error) {
	fileSystem, err := read(exec.CommandContext(b.ctx, "findmnt", "--noheadings", "--first-only", "--direction=backward", "--output=FSTYPE", "--target", b.work))
	if err != nil {
		return "", err
	}
	if fileSystem == "tmpfs" || fileSystem == "ramfs" {
		return "", fmt.Errorf("%s is in memory; name a folder on a disk with -dir", filepath.Dir(b.work))
	}
	commit, err := read(exec.CommandContext(b.ctx, "git", "describe", "--always", "--dirty"))
	if err != nil {
		return "", err
	}
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return "", err
	}
	heading := fmt.Sprintf("taskd %s, %s, %d %s cores, %s, load %s at the start.",
		commit, runtime.Version(), runtime.NumCPU(), runtime.GOARCH, fileSystem, strings.Fields(string(load))[0])
	if b.quick {
		heading += " **Quick mode: sizes and counts are a tenth of what the rows say.**"
	}
	return heading, nil
}

func (b *bench) wants(rows ...*row) bool {
	return slices.ContainsFunc(rows, func(r *row) bool { return slices.Contains(b.chosen, r) })
}

// scaled is a size or count as this mode uses it.
func (b *bench) scaled(n int) int {
	if b.quick {
		return max(n/quickDivisor, 1)
	}
	return n
}

func (b *bench) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-b.ctx.Done():
		return context.Cause(b.ctx)
	}
}

// lab is the folder and the processes of one family.
type lab struct {
	*bench
	dir      string
	errors   *os.File // takes the standard error of timed commands, without the cost of a pipe
	cleanups []func() error
}

func (b *bench) inLab(name string, use func(*lab) error) (err error) {
	l := &lab{bench: b}
	if l.dir, err = os.MkdirTemp(b.work, name); err != nil {
		return err
	}
	defer func() {
		for _, cleanup := range slices.Backward(l.cleanups) {
			err = errors.Join(err, cleanup())
		}
		err = errors.Join(err, os.RemoveAll(l.dir))
	}()
	if l.errors, err = os.OpenFile(filepath.Join(l.dir, "stderr"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	l.atEnd(l.errors.Close)
	syscall.Sync() // what came before must not be written out during this family's commits
	return use(l)
}

func (l *lab) atEnd(cleanup func() error) { l.cleanups = append(l.cleanups, cleanup) }
