// Package daemon puts one home's lock, log, engine and server together.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
	"gopkg.in/natefinch/lumberjack.v2"

	"taskd/internal/api"
	"taskd/internal/api/server"
	"taskd/internal/cluster"
	"taskd/internal/config"
	"taskd/internal/display"
	"taskd/internal/lifecycle"
	"taskd/internal/lifecycle/keepers"
	"taskd/internal/lifecycle/ledger"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/lifecycle/status"
	"taskd/internal/reading"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/version"
)

const (
	logMegabytes    = 4
	takeOverTimeout = 30 * time.Second
	takeOverPause   = 20 * time.Millisecond
)

// Daemon is the one daemon of a home.
type Daemon struct {
	hold   *hold
	server *server.Server
	link   *cluster.Link
}

// live is the parts of the engine that reading needs.
type live struct {
	*lifecycle.Engine
	*keepers.Set
	*status.Tasks
}

// Open takes the home and listens. A service takes it from a daemon that has it.
func Open(ctx context.Context, asService bool) (*Daemon, error) {
	syscall.Umask(0o077)
	proc.LiftOwnLimits()
	h, err := home.Locate()
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(h.Config)
	if err != nil {
		return nil, err
	}
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	d := &Daemon{server: &server.Server{Home: h, Service: asService}}
	lock, err := takeLock(ctx, h, asService)
	if err != nil {
		return nil, err
	}
	log := openLog(h)
	d.server.Log = log
	// Clients may connect from here on; they are answered once the engine is open.
	if d.hold, err = newHold(h, lock, log); err != nil {
		return nil, h.Unusable(err)
	}
	cgroup := proc.DelegatedCgroup(asService)
	_ = proc.EnableMemory(cgroup) // it must precede the first keeper; a task that needs it gets the error
	d.server.Engine, err = lifecycle.Open(lifecycle.Options{
		Home: h, Limits: ledger.Limits(settings.Limits), Generation: generation(asService), Cgroup: cgroup, Log: log,
		Describe: display.Reason,
	})
	if err != nil {
		log.Error("cannot start", "error", err)
		d.hold.listener.Close()
		return nil, err
	}
	tasks := live{d.server.Engine, d.server.Engine.Keepers, d.server.Engine.Status}
	d.server.Reader = &reading.Reader{Home: h, Store: d.server.Engine.Store(), Live: tasks}
	d.link = cluster.Open(cluster.Options{Home: h, Engine: d.server.Engine, Reader: d.server.Reader, Log: log})
	d.server.Link = d.link
	d.server.Reader.StartRecorder(tasks, log)
	log.Info("started", "version", version.String(), "pid", os.Getpid(), "service", asService)
	return d, nil
}

// Serve answers clients until ctx ends, one of them asks for a shutdown, or the home
// is taken away. The last is no failure, or a service manager would make a new home.
func (d *Daemon) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer d.hold.keep(ctx, stop)()
	return d.server.Serve(ctx, netutil.LimitListener(d.hold.listener, maxCallers(proc.FileLimit())))
}

// maxCallers leaves the daemon descriptors for its own files, and for the outputs that
// its callers read. Any more callers wait in the socket's queue.
func maxCallers(files int) int {
	const own, outputs, least = 32, 256, 8
	return max(files-own-outputs, (files-own)/2, least)
}

// Close gives the home up. Running tasks go on.
func (d *Daemon) Close() {
	d.server.Reader.Recorder.Close()
	d.link.Close()
	d.server.Engine.Close()
	d.server.Log.Info("stopped")
	d.hold.release()
}

func takeLock(ctx context.Context, h home.Home, takeOver bool) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, takeOverTimeout)
	defer cancel()
	for {
		lock, err := h.LockDaemon()
		switch {
		case err == nil:
			return lock, nil
		case !errors.Is(err, home.ErrLocked):
			return nil, h.Unusable(err)
		case !takeOver || ctx.Err() != nil:
			return nil, task.Errorf(task.Conflict, "another daemon serves %s; stop it with `taskctl shutdown`", h.Dir)
		}
		// The holder has no socket while it starts or stops.
		if stopped, _ := (&api.Client{Home: h}).Shutdown(ctx); stopped.Pid == nil {
			time.Sleep(takeOverPause)
		}
	}
}

// openLog also gives a crash somewhere to go, since a daemon that started itself has no stderr.
func openLog(h home.Home) *slog.Logger {
	if crashes, err := os.OpenFile(filepath.Join(h.Dir, "crash.log"), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{})
		crashes.Close()
	}
	return slog.New(slog.NewJSONHandler(&lumberjack.Logger{Filename: h.Log(), MaxSize: logMegabytes, MaxBackups: 1}, nil))
}

// generation changes with the program's file, and with who runs it and under which
// limits: a keeper from before the service is outside the service's cgroup, and none
// can lift a limit that it was started under.
func generation(asService bool) string {
	info, err := os.Stat(proc.Executable())
	if err != nil {
		return version.String()
	}
	return fmt.Sprintf("%s-%x-%x-%t-%x", version.String(), info.Size(), info.ModTime().UnixNano(), asService,
		crc32.ChecksumIEEE(fmt.Append(nil, proc.Ceilings())))
}
