package keeper

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
)

// Verb is the verb of taskd that calls Run. Its arguments are the fields of
// Options, in order.
const Verb = "keeper"

const (
	spawnTimeout = 30 * time.Second
	firstRedial  = time.Millisecond
	lastRedial   = time.Second
)

// Spawn starts a keeper, which holds its lock by the time this returns.
func Spawn(ctx context.Context, options Options) (*Client, error) {
	if err := os.MkdirAll(options.dir(), 0o700); err != nil {
		return nil, err
	}
	client, err := spawn(ctx, options)
	if err != nil {
		os.RemoveAll(options.dir())
	}
	return client, err
}

func spawn(ctx context.Context, options Options) (*Client, error) {
	ours, theirs, err := proc.SocketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	args := []string{Verb, options.Home, options.ID, options.Generation, options.Cgroup}
	_, err = proc.Detach(proc.Executable(), args, os.Environ(), theirs)
	theirs.Close()
	if err != nil {
		return nil, err
	}
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, spawnTimeout)
	defer cancel()
	return greet(ctx, conn)
}

// Reach connects to the keeper with this id or, once its lock is free, returns
// what it left. It tries until one of the two holds, or ctx ends.
func Reach(ctx context.Context, h home.Home, id string) (*Client, Remains, error) {
	dir := Options{Home: h.Dir, ID: id}.dir()
	for delay := firstRedial; ; delay = min(2*delay, lastRedial) {
		lock, err := home.TryLock(filepath.Join(dir, lockName))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			remains, err := readRemains(dir)
			lock.Close()
			if err == nil {
				return nil, remains, nil
			}
		} else if conn, err := home.Dial(filepath.Join(dir, socketName)); err == nil {
			if client, err := greet(ctx, conn); err == nil {
				return client, Remains{}, nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, Remains{}, ctx.Err()
		case <-time.After(delay):
		}
	}
}

// Forget removes the folder of a dead keeper whose claims are all settled.
func Forget(h home.Home, id string) { os.RemoveAll(Options{Home: h.Dir, ID: id}.dir()) }
