package keeper

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// DefaultGrace lies between SIGTERM and SIGKILL.
const DefaultGrace = 5 * time.Second

// A task that ends within briefTask is reported once, with its exit. The journal
// holds its start meanwhile.
const briefTask = 20 * time.Millisecond

// attempt is one run of a task, from the request to start it to its exit.
type attempt struct {
	keeper     *keeper
	key        Key
	launched   chan struct{} // closed once the start was tried; output and input are set by then
	ended      chan struct{} // closed once the exit was published
	output     *output.Writer
	input      *input
	watched    atomic.Bool
	wantPaused atomic.Bool

	// control puts signals to the tree in order. It is taken before mu.
	control sync.Mutex

	// mu guards the fields below, and is never held for long.
	mu        sync.Mutex
	state     Report
	reaped    bool
	verdict   task.State // Killed or TimedOut, once we have set out to end it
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

func (a *attempt) launch(start *Start) {
	k := a.keeper
	startedAt := time.Now().UnixNano()
	tree, streams, err := a.spawn(start)
	crashpoint.Reach("keeper-spawned")
	// The file is made while the program loads; the pipe holds what comes early.
	a.output = output.NewWriter(home.Home{Dir: k.Home}.Output(a.key.Task), k.dir(), start.Quota, start.Prior, a.outputChanged)
	k.usage.add(Usage{Held: a.output.Stored()})
	a.mu.Lock()
	a.state.Tree, a.state.StartedAt, a.state.Output = tree, startedAt, a.output.Layout()
	a.state.Output.Marks = nil
	if err == nil && start.Timeout > 0 {
		a.startTimeout(start.Timeout)
	}
	a.mu.Unlock()
	close(a.launched)
	if err != nil {
		_, _ = fmt.Fprintf(a.output, "taskd: %v\n", err)
		a.finish(Exit{State: task.Failed, Code: new(proc.FailureCode(err)), At: time.Now().UnixNano()})
		return
	}
	k.publish(a, "start")
	go a.supervise(tree, streams)
}

func (a *attempt) spawn(start *Start) (*proc.Tree, *streams, error) {
	command := proc.Command{
		Argv: task.Convert[string](start.Argv), Dir: string(start.Cwd),
		Terminal: start.Input == task.Terminal, Marker: Marker(a.keeper.ID, a.key),
	}
	// A missing environment arrives as null, which would decode as an empty one.
	if string(start.Environment) == "null" || json.Unmarshal(start.Environment, &command.Environment) != nil || len(command.Argv) == 0 {
		return nil, nil, fmt.Errorf("the stored command or environment of task %d cannot be read", a.key.Task)
	}
	command.Cgroup = cgroupOf(a.keeper.Cgroup, command.Marker)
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
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		drain(streams.output, a.output)
	}()
	announcement := time.AfterFunc(briefTask, func() { a.keeper.announceStart(a) })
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
	a.mu.Unlock()
	// Children that clean up during the grace are still heard.
	a.awaitEnding()
	_ = streams.output.SetReadDeadline(time.Now().Add(drainTimeout))
	<-drained
	a.awaitEnding()
	streams.close()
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
	layout := a.output.Close()
	a.mu.Lock()
	a.state.Output, a.state.Exit = layout, &exit
	a.mu.Unlock()
	a.keeper.publish(a, "exit")
	close(a.ended)
}

func (a *attempt) outputChanged(growth int64) {
	a.tellWatcher()
	a.keeper.grow(growth)
}

func (a *attempt) tellWatcher() {
	if a.watched.CompareAndSwap(true, false) {
		a.keeper.notify(Notice{Grew: a.key.Task})
	}
}
