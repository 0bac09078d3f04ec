package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// timeout bounds a wait for what should happen soon.
const timeout = 2 * time.Minute

// program is a command line's first word, with the variables that point it at its daemon.
type program struct {
	lab  *lab
	path string
	env  []string
}

// tool gives every contender the same environment, whatever the caller's holds.
func (l *lab) tool(path string, variables ...string) program {
	return program{l, path, append([]string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "HOME=" + l.dir, "TMPDIR=" + l.dir}, variables...)}
}

func (p program) command(args ...string) *exec.Cmd { return p.commandIn(p.lab.ctx, args...) }

func (p program) commandIn(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Dir, cmd.Env = p.lab.dir, p.env
	return cmd
}

// run discards the output, and fails unless the command exits 0.
func (p program) run(args ...string) error {
	cmd := p.command(args...)
	cmd.Stderr = p.lab.errors
	if err := cmd.Run(); err != nil {
		said, _ := os.ReadFile(p.lab.errors.Name())
		return failure(cmd, err, said)
	}
	return nil
}

// timed is a trial that runs the command once.
func (p program) timed(args ...string) trial { return timed(func() error { return p.run(args...) }) }

func (p program) read(args ...string) (string, error) { return read(p.command(args...)) }

func (p program) decode(into any, args ...string) error {
	text, err := p.read(args...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// start leaves the command running until the lab ends.
func (p program) start(args ...string) (pid int, err error) {
	cmd := p.command(args...)
	cmd.Stderr = p.lab.errors
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	p.lab.atEnd(func() error {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		return nil
	})
	return cmd.Process.Pid, nil
}

func read(cmd *exec.Cmd) (string, error) {
	var said bytes.Buffer
	cmd.Stderr = &said
	output, err := cmd.Output()
	if err != nil {
		return "", failure(cmd, err, said.Bytes())
	}
	return strings.TrimSpace(string(output)), nil
}

func failure(cmd *exec.Cmd, err error, said []byte) error {
	const shown = 1000
	return fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(said[max(0, len(said)-shown):]))
}

// eventually repeats a check, for what no event announces, until it passes.
func eventually(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(20 * time.Millisecond) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}
