// Command history measures what comparing with earlier runs gives a reader.
//
//	go run ./bench/history [-misses] replay FOLDER    FOLDER holds steps.jsonl.gz
//	go run ./bench/history rounds
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"taskd/internal/api"
)

var misses = flag.Bool("misses", false, "with replay: list the runs that were not compared")

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch args := flag.Args(); {
	case len(args) == 2 && args[0] == "replay":
		err = withHome(ctx, func(h *home) error { return replay(h, filepath.Join(args[1], "steps.jsonl.gz")) })
	case len(args) == 1 && args[0] == "rounds":
		err = withHome(ctx, rounds)
	default:
		err = errors.New("usage: history [-misses] replay FOLDER | history rounds")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// home is a fresh daemon of the checkout's programs.
type home struct {
	ctx context.Context
	dir string
}

func withHome(ctx context.Context, use func(*home) error) error {
	dir, err := os.MkdirTemp("", "taskd-history-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if said, err := exec.CommandContext(ctx, "go", "build", "-o", dir+"/bin/", "taskd/cmd/taskd", "taskd/cmd/taskctl").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	h := &home{ctx, dir}
	return errors.Join(use(h), h.taskctl(context.WithoutCancel(ctx), dir, "shutdown").Run())
}

func (h *home) taskctl(ctx context.Context, folder string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(h.dir, "bin", "taskctl"), args...)
	command.Dir = folder
	command.Env = append(os.Environ(), "TASKD_HOME="+filepath.Join(h.dir, "home"), "TASKD_CONFIG="+filepath.Join(h.dir, "config.toml"))
	return command
}

// brief runs a verb that answers with a view.
func (h *home) brief(folder, input, verb string, args ...string) (output api.Output, err error) {
	command := h.taskctl(h.ctx, folder, append([]string{verb, "--json", "--view=brief"}, args...)...)
	command.Stdin = strings.NewReader(input)
	text, _ := command.Output() // it exits as the task did
	if err := json.Unmarshal(text, &output); err != nil || output.Task == nil {
		return output, fmt.Errorf("taskctl %s: %.300s", verb, text)
	}
	return output, nil
}

func (h *home) project() (string, error) { return os.MkdirTemp(h.dir, "project") }
