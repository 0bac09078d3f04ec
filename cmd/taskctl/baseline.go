package main

import (
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/task"
)

func baselineFlag() cli.Flag {
	return textFlag("baseline", "compare with the output of a run that passed: task `ID`, a file, or none (default for brief: the last such run)")
}

// baseline checks the option before anything runs. A file wins over a task's name.
func (in *invocation) baseline() (api.Baseline, error) {
	if !in.IsSet("baseline") {
		return api.Baseline{}, nil
	}
	ref := task.Ref(in.String("baseline"))
	id, isID := ref.ID()
	info, err := os.Stat(string(ref))
	switch {
	case ref == task.NoBaseline:
		return api.Baseline{Ref: ref}, nil
	case err == nil && info.Mode().IsRegular():
		path, err := filepath.Abs(string(ref))
		return api.Baseline{File: path}, err
	case err == nil && !info.IsDir():
		return api.Baseline{}, task.Errorf(task.Invalid, "--baseline: %s is not a regular file; save it to one first", ref)
	}
	t, err := in.client.Status(in.ctx, ref)
	if !task.NotFound.Is(err) {
		return api.Baseline{Ref: task.RefTo(t.ID)}, err
	}
	daemon, err := in.client.Info(in.ctx)
	if err != nil || isID && id > 0 && id <= daemon.LastID {
		return api.Baseline{Ref: task.NoBaseline}, err // it has been removed
	}
	return api.Baseline{}, task.Errorf(task.NotFound, "--baseline: %.200q is neither a file nor a task; give one of those, or none", ref)
}
