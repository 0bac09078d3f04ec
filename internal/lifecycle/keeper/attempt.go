package keeper

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/format/text"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// DefaultGrace lies between SIGTERM and SIGKILL.
const DefaultGrace = 5 * time.Second

// A task that ends within shortTask is reported once, with its exit. The journal
// holds its start meanwhile.
const shortTask = 20 * time.Millisecond

// attempt is one run of a task, from the request to start it to its exit.
type attempt struct {
	keeper      *keeper
	key         Key
	group, slot string
	launched    chan struct{} // closed once it has an output; the fields down to stopFilling are set by then
	spawned     chan struct{} // closed once the start was tried; the fields down to script are set by then
	ended       chan struct{} // closed once the exit was published
	output      *capture
	resumed     bool // the daemon took the output to be open at the start
	began       time.Time
	stopFilling func()     // nil without a snapshot
	workplace   *workplace // likewise
	input       *input
	script      string       // what a shell that taskd added runs, or empty
	lastOutput  atomic.Int64 // nanoseconds after began
	wantPaused  atomic.Bool

	// control puts signals to the tree in order. It is taken before mu.
	control sync.Mutex

	// mu guards the fields below, and is never held for long.
	mu        sync.Mutex
	state     Report
	reaped    bool
	verdict   task.State // Killed or TimedOut, once we have set out to end it
	sentKill  bool       // SIGKILL, as a signal that a caller chose
	ending    *ending
	timeout   *time.Timer
	deadline  time.Time
	remaining time.Duration // of the timeout, while paused
}

func (a *attempt) report() Report {
	a.mu.Lock()
	defer a.mu.Unlock()
	report := a.state
	report.Key, report.Paused = a.key, a.wantPaused.Load()
	return report
}

// flushedReport first brings the output file up to date, for a reader.
func (a *attempt) flushedReport() Report {
	a.output.Flush()
	a.output.Restore()
	report := a.report()
	report.Facts.OutputFault = a.output.Fault()
	return report
}

func (a *attempt) launch(start *Start) {
	a.began = time.Now()
	if start.Snapshot != nil {
		go a.launchInSnapshot(start)
		return
	}
	tree, streams, err := a.spawn(start)
	crashpoint.Reach("keeper-spawned")
	// The file is made while the program loads and the next one starts. The pipe holds what comes early.
	go func() {
		a.openOutput(start, tree)
		a.run(start, tree, streams, err)
	}()
}

func (a *attempt) openOutput(start *Start, tree *proc.Tree) {
	a.output, a.resumed = a.keeper.openCapture(a.key.Task, start)
	a.mu.Lock()
	a.state.Tree, a.state.StartedAt, a.state.Output = tree, a.began.UnixNano(), a.output.Layout()
	a.state.Output.Marks = nil
	a.mu.Unlock()
	close(a.launched)
}

// run takes over from a spawn, which may have failed with err.
func (a *attempt) run(start *Start, tree *proc.Tree, streams *streams, err error) {
	a.mu.Lock()
	if a.state.Tree = tree; err == nil && start.Timeout > 0 {
		a.startTimeout(time.Duration(start.Timeout))
	}
	a.mu.Unlock()
	close(a.spawned)
	if lacking := proc.Shortage(err); lacking != "" {
		a.decline(lacking)
		return
	}
	if err != nil {
		a.output.take(fmt.Appendln(nil, "taskd:", text.Printable(err.Error())))
		a.finish(Exit{State: task.Failed, Code: new(proc.FailureCode(err)), At: time.Now().UnixNano()})
		return
	}
	a.keeper.journalStart(a)
	if a.workplace != nil && a.wantPaused.Load() {
		a.applyPause()
	}
	a.supervise(tree, streams)
}

func (a *attempt) spawn(start *Start) (*proc.Tree, *streams, error) {
	command := proc.Command{
		Argv: task.Convert[string](start.Argv), Dir: string(start.Cwd),
		Terminal: start.Input == task.Terminal, Marker: Marker(a.keeper.ID, a.key), Memory: int64(start.Memory),
	}
	environment, readable := start.environment()
	if !readable || len(command.Argv) == 0 {
		return nil, nil, fmt.Errorf("the stored command or environment of task %d cannot be read", a.key.Task)
	}
	command.Environment = environment
	command.Env = slices.Clone(environment.Env)
	if a.workplace != nil {
		command.Dir, command.Env = a.workplace.cwd, task.SetVariable(command.Env, "PWD", a.workplace.cwd)
	}
	for _, variable := range start.Params {
		command.Env = task.SetVariable(command.Env, variable.Name, string(variable.Value))
	}
	for _, name := range []string{task.SlotVariable, start.SlotEnv} {
		if start.Slot != "" && name != "" {
			command.Env = task.SetVariable(command.Env, name, start.Slot)
		}
	}
	command.Cgroup = cgroupOf(a.keeper.Cgroup, command.Marker)
	if argv := command.Argv; start.Shell != "" && len(argv) == 3 {
		a.script = argv[2]
	}
	a.mu.Lock()
	a.state.Facts.NotInherited = proc.Ceilings().Shortfalls(command.Environment)
	a.mu.Unlock()
	streams, err := openStreams(start.Input)
	if err != nil {
		return nil, nil, err
	}
	command.Input, command.Output = streams.childInput, streams.childOutput
	tree, err := proc.Start(command)
	streams.closeChildEnds()
	if err != nil {
		streams.close()
		return nil, nil, err
	}
	a.input = streams.input
	return tree, streams, nil
}

func (a *attempt) supervise(tree *proc.Tree, streams *streams) {
	stillOpen := make(chan bool, 1)
	go func() {
		stillOpen <- drain(streams.output, func(p []byte) {
			a.lastOutput.Store(int64(time.Since(a.began)))
			a.output.take(p)
		})
	}()
	announcement := time.AfterFunc(shortTask, func() { a.keeper.announceStart(a) })
	status, err := tree.Wait()
	announcement.Stop()
	crashpoint.Reach("keeper-reaped")
	exit := exitOf(status, err)
	a.mu.Lock()
	a.reaped = true
	if a.verdict != "" {
		exit.State = a.verdict
	}
	if a.timeout != nil {
		a.timeout.Stop()
	}
	sentKill := a.sentKill
	a.mu.Unlock()
	killer := killerOf(tree, exit, sentKill)
	// Children that clean up during the grace are still heard.
	a.awaitEnding()
	_ = streams.output.SetReadDeadline(time.Now().Add(drainTimeout))
	if <-stillOpen {
		streams.closeInput()
		a.output.keepReading(streams.output)
	} else {
		streams.close()
	}
	a.awaitEnding()
	a.account(tree, killer)
	tree.Release()
	a.finish(exit)
}

func exitOf(status syscall.WaitStatus, err error) Exit {
	exit := Exit{State: task.Failed, At: time.Now().UnixNano()}
	switch {
	case err != nil:
		exit.State, exit.Reason = task.Lost, "its exit status could not be read: "+err.Error()
	case status.Signaled():
		exit.Signal = task.SignalName(status.Signal())
	default:
		exit.Code = new(status.ExitStatus())
		if *exit.Code == 0 {
			exit.State = task.Succeeded
		}
	}
	return exit
}

func (a *attempt) finish(exit Exit) {
	a.leaveWorkplace(&exit)
	k, staysOpen := a.keeper, a.resumed || a.output.hasPipes()
	if staysOpen {
		a.output.Flush()
	} else {
		a.output.Close()
	}
	layout := a.output.Layout()
	a.output.syncAfter(time.Since(a.began))
	k.locked(func() {
		if staysOpen {
			layout.OpenAt = k.ID
			k.keepOpen(a.output, a.key)
		}
		a.mu.Lock()
		a.state.Output, a.state.Exit, a.state.Facts.OutputFault = layout, &exit, a.output.Fault()
		a.mu.Unlock()
		k.publishExit(a)
	})
	close(a.ended)
	k.rest.Reset(proc.RestDelay)
}
