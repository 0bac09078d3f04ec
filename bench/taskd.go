package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"taskd/internal/api"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// sleeper outlasts any family, and still ends if the benchmark is killed.
const sleeper = "exec sleep 1800"

// taskd is a running daemon with a home of its own, and both ways to reach it.
type taskd struct {
	ctx context.Context
	ctl program
	api *api.Client

	sleepers  int
	discarded bool // no task ever started, so its queue need not be ended
}

// taskd starts a daemon as a user does, by calling taskctl.
func (l *lab) taskd(config string) (*taskd, error) {
	dir, err := os.MkdirTemp(l.dir, "home")
	if err != nil {
		return nil, err
	}
	h := home.Home{Dir: dir, Config: filepath.Join(dir, "config.toml")}
	if err := os.WriteFile(h.Config, []byte(config), 0o600); err != nil {
		return nil, err
	}
	d := &taskd{ctx: l.ctx, ctl: l.tool(l.program("taskctl"), "TASKD_HOME="+dir), api: &api.Client{Home: h}}
	l.atEnd(d.stop)
	return d, d.ctl.run("info")
}

// stop ends the tasks, the daemon and the keeper, also after an interrupt.
func (d *taskd) stop() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(d.ctx), timeout)
	defer cancel()
	defer d.api.Close()
	if d.discarded {
		_, err := d.api.Shutdown(ctx)
		return err
	}
	// Only a daemon can end tasks, and taskctl starts one.
	if _, err := read(d.ctl.commandIn(ctx, "info")); err != nil {
		return err
	}
	killErr := d.killAll(ctx)
	info, infoErr := d.api.Info(ctx)
	_, err := d.api.Shutdown(ctx)
	for _, pid := range info.KeeperPids {
		err = errors.Join(err, eventually(ctx, func() error { return exited(pid) }))
	}
	return errors.Join(killErr, infoErr, err)
}

func (d *taskd) killAll(ctx context.Context) error {
	unfinished := api.Selection{Selector: task.Selector{States: task.Convert[string](task.Unfinished)}}
	return d.api.KillEach(ctx, api.KillRequest{Selection: unfinished, Grace: new(task.Duration)}, api.Visitor{Visit: func(*task.Task) {}, Runs: true})
}

// kill returns once the tasks have ended.
func (d *taskd) kill(ctx context.Context, refs ...task.Ref) error {
	selection := api.Selection{Tasks: refs}
	if _, err := d.api.Kill(ctx, api.KillRequest{Selection: selection, Grace: new(task.Duration)}); err != nil {
		return err
	}
	_, err := d.api.Wait(ctx, api.WaitRequest{Selection: selection})
	return err
}

// spec holds what taskctl would send beside the command.
func (d *taskd) spec() task.Spec {
	spec := task.Spec{Definition: task.Definition{Cwd: task.Text(d.ctl.lab.dir)}, Environment: proc.CallerEnvironment()}
	spec.Env = task.Convert[task.Text](d.ctl.env)
	return spec
}

func (d *taskd) shell(command string) task.Spec {
	spec := d.spec()
	spec.Command = task.Text(command)
	return spec
}

// run fails unless the task succeeds.
func (d *taskd) run(spec task.Spec) error {
	output, err := d.api.Run(d.ctx, spec, 0, 0)
	if err != nil {
		return err
	}
	return expect("the task's state", output.Task.State, task.Succeeded)
}

// submitMany queues count copies of a command in a new group.
func (d *taskd) submitMany(group string, parallel, count int, command string) ([]int64, error) {
	if _, err := d.api.SetGroup(d.ctx, group, task.GroupChange{Parallel: parallel}); err != nil {
		return nil, err
	}
	spec := d.spec()
	spec.Group, spec.Commands = group, slices.Repeat([]task.Text{task.Text(command)}, count)
	batch, err := d.api.SubmitBatch(d.ctx, spec)
	return batch.IDs, err
}

// startSleepers adds so many, and returns once each has its process.
func (d *taskd) startSleepers(count int) error {
	d.sleepers += count
	if _, err := d.submitMany("sleepers", d.sleepers, count, sleeper); err != nil {
		return err
	}
	return eventually(d.ctx, func() error {
		var page api.Page
		err := d.ctl.decode(&page, "list", "--json", "--state", string(task.Running), "--limit", fmt.Sprint(d.sleepers))
		started := slices.DeleteFunc(page.Tasks, func(t task.Task) bool { return t.Pid == nil })
		return errors.Join(err, expect("sleepers with a process", len(started), d.sleepers))
	})
}

func (d *taskd) expectTasks(state task.State, want int) error {
	info, err := d.api.Info(d.ctx)
	if err != nil {
		return err
	}
	return expect(fmt.Sprint(state, " tasks"), info.Tasks[state], int64(want))
}

// rest lets what follows the last task happen, and returns the processes that are left.
// It asks the daemon nothing meanwhile, since that would be work.
func (d *taskd) rest() ([]int, error) {
	info, err := d.api.Info(d.ctx)
	if err != nil {
		return nil, err
	}
	d.api.Close()
	left := info.KeeperPids
	for began := time.Now(); len(left) > 0 && time.Since(began) < keeperRest && err == nil; err = d.ctl.lab.sleep(100 * time.Millisecond) {
		left = slices.DeleteFunc(left, func(pid int) bool { return exited(pid) == nil })
	}
	return append(left, info.Pid), errors.Join(err, d.ctl.lab.sleep(settling))
}

func (d *taskd) memoryAtRest() (float64, error) {
	pids, err := d.rest()
	if err != nil {
		return 0, err
	}
	return privateMemory.sum(pids...)
}

// pids are those of the daemon and of its one keeper, which the first task starts.
func (d *taskd) pids() ([]int, error) {
	info, err := d.api.Info(d.ctx)
	if err != nil {
		return nil, err
	}
	return append([]int{info.Pid}, info.KeeperPids...), expect("keepers", len(info.KeeperPids), 1)
}
