package keeper

import (
	"sync"
	"syscall"
	"time"

	"taskd/internal/task"
)

// ending is the way from SIGTERM to a tree without members.
type ending struct {
	force func() // cuts the grace short
	done  chan struct{}
}

// end sets out to end the tree. A second call can only shorten the grace. A
// process that has already exited keeps its own result.
func (a *attempt) end(verdict task.State, grace time.Duration) {
	a.control.Lock()
	defer a.control.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	tree := a.state.Tree
	if tree == nil || a.state.Exit != nil || a.reaped && verdict == task.TimedOut {
		return
	}
	if !a.reaped && a.verdict != task.Killed {
		// A kill outranks a timeout, so that no retry follows it.
		a.verdict = verdict
	}
	if a.ending == nil {
		force := make(chan struct{})
		a.ending = &ending{force: sync.OnceFunc(func() { close(force) }), done: make(chan struct{})}
		go func(done chan struct{}) {
			defer close(done)
			tree.End(force)
		}(a.ending.done)
	}
	time.AfterFunc(grace, a.ending.force)
}

func (a *attempt) awaitEnding() {
	a.mu.Lock()
	ending := a.ending
	a.mu.Unlock()
	if ending != nil {
		<-ending.done
	}
}

// startTimeout needs a.mu.
func (a *attempt) startTimeout(after time.Duration) {
	a.deadline = time.Now().Add(after)
	a.timeout = time.AfterFunc(after, func() { a.end(task.TimedOut, DefaultGrace) })
}

func (a *attempt) signal(sig syscall.Signal) {
	a.control.Lock()
	defer a.control.Unlock()
	a.mu.Lock()
	tree, over := a.state.Tree, a.state.Exit != nil
	a.sentKill = a.sentKill || sig == syscall.SIGKILL
	a.mu.Unlock()
	switch {
	case tree == nil || over:
	case a.script != "":
		tree.SignalCommands(sig, a.script)
	default:
		tree.Signal(sig)
	}
}

// applyPause brings the tree and its timeout in line with wantPaused.
func (a *attempt) applyPause() {
	a.control.Lock()
	defer a.control.Unlock()
	pause := a.wantPaused.Load()
	a.mu.Lock()
	tree := a.state.Tree
	over := tree == nil || a.reaped || a.ending != nil
	switch {
	case over || a.timeout == nil:
	case pause && a.timeout.Stop():
		a.remaining = max(time.Until(a.deadline), 1)
	case !pause && a.remaining > 0:
		a.startTimeout(a.remaining)
		a.remaining = 0
	}
	a.mu.Unlock()
	switch {
	case over:
	case pause:
		tree.Stop()
	default:
		tree.Signal(syscall.SIGCONT)
	}
}
