package main

import (
	"errors"
	"io"
	"net"
	"path/filepath"

	"taskd/internal/task"
)

var (
	runAPI      = &row{"run/api", "run and wait for `true`, on an open API connection", "`tsp -f true`", inSeconds, ratioAtMost(1.2)}
	runCLI      = &row{"run/cli", "`taskctl run -- true`", "`tsp -f true`", inSeconds, ratioAtMost(3)}
	runPueue    = &row{"run/pueue", "`taskctl run -- true`", "`pueue add`, then `pueue wait`", inSeconds, fasterBy(200)}
	runAPIFloor = &row{"run/api-floor", "floor: two synced writes around `true`, on an open connection", "`tsp -f true`", inSeconds, noTarget}
	runCLIFloor = &row{"run/cli-floor", "floor: two synced writes around `true`, asked for by an empty Go program", "`tsp -f true`", inSeconds, noTarget}

	runFamily = family{"run", []*row{runAPI, runAPIFloor, runCLI, runCLIFloor, runPueue}, measureRun}
)

// shortRounds is for work that takes milliseconds.
const shortRounds = 500

func measureRun(l *lab) error {
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	tsp, err := l.spooler(1)
	if err != nil {
		return err
	}
	spec := d.spec()
	spec.Argv = []task.Text{"true"}
	floorOnAPI, floorFromCLI, err := startFloor(l)
	if err != nil {
		return err
	}
	onAPI, fromCLI, spooled := timed(func() error { return d.run(spec) }), d.ctl.timed("run", "--", "true"), tsp.timed("-f", "true")
	err = l.compareAll(shortRounds, match{runAPI, &onAPI, &spooled}, match{runAPIFloor, &floorOnAPI, &spooled},
		match{runCLI, &fromCLI, &spooled}, match{runCLIFloor, &floorFromCLI, &spooled})
	if err != nil || !l.wants(runPueue) {
		return err
	}
	// pueued comes last, so that its ticks disturb no other row.
	p, err := l.pueue()
	if err != nil {
		return err
	}
	return l.compare(runPueue, longRounds, fromCLI, timed(p.runTrue))
}

// listening starts a program whose last argument is its socket, and connects to it.
func (l *lab) listening(name string, args ...string) (socket string, conn net.Conn, err error) {
	socket = filepath.Join(l.dir, name+".sock")
	if _, err := l.tool(l.program(name)).start(append(args, socket)...); err != nil {
		return "", nil, err
	}
	err = eventually(l.ctx, func() (err error) {
		conn, err = new(net.Dialer).DialContext(l.ctx, "unix", socket)
		return err
	})
	if err == nil {
		l.atEnd(conn.Close)
	}
	return socket, conn, err
}

func startFloor(l *lab) (onConnection, fromProgram trial, err error) {
	socket, conn, err := l.listening("floor", "serve")
	if err != nil {
		return nil, nil, err
	}
	message := make([]byte, 1)
	return timed(func() error {
		_, writeErr := conn.Write(message)
		_, readErr := io.ReadFull(conn, message)
		return errors.Join(writeErr, readErr)
	}), l.tool(l.program("empty")).timed(socket), nil
}
