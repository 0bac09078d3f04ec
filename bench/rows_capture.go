package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/task"
)

var (
	captureTime   = &row{"capture/time", "capturing 1 GiB", "a shell's redirect to a file", inSeconds, ratioAtMost(1.3)}
	captureFloor  = &row{"capture/floor", "floor: 1 GiB spliced from a pipe into a file, with no line counted", "a shell's redirect to a file", inSeconds, noTarget}
	captureMemory = &row{"capture/memory", "peak RSS of daemon plus keeper, capturing 1 GiB", "", inBytes, atMost(64*mib, inBytes)}
	outputTail    = &row{"output/tail", "`taskctl output` of 1 GiB", "of 50 KB", inSeconds, ratioAtMost(1.2)}
	outputLines   = &row{"output/lines", "`taskctl output --lines` in the middle of 1 GiB", "of 50 KB", inSeconds, ratioAtMost(2)}

	captureFamily = family{"capture", []*row{captureTime, captureFloor, captureMemory, outputTail, outputLines}, measureCapture}
)

const (
	logLineFormat = "%010d compiling one more package of a rather large project\n"
	logLineBytes  = 64
	linesAsked    = 50
	// The time that the kernel takes to find a gibibyte of pages varies widely.
	captureRounds = 12
)

// buildLog is a file of numbered lines, and the name of the task that prints it.
type buildLog struct {
	name  string
	lines int
}

func writeLog(l *lab, name string, size int) (buildLog, error) {
	log := buildLog{name, size / logLineBytes}
	file, err := os.Create(filepath.Join(l.dir, name))
	if err != nil {
		return log, err
	}
	buffered := bufio.NewWriterSize(file, mib)
	for number := 1; number <= log.lines; number++ {
		fmt.Fprintf(buffered, logLineFormat, number)
	}
	return log, errors.Join(buffered.Flush(), file.Sync(), file.Close())
}

// printer uses dd, since cat would have the kernel copy from file to file.
func (log buildLog) printer() string { return "dd bs=128K status=none if=" + log.name }

func (log buildLog) capture(d *taskd) error {
	return d.ctl.run("run", "--name", log.name, "-c", log.printer())
}

// middle moves about, so that no lucky distance from a mark of the index decides the row.
func (log buildLog) middle(random *rand.Rand) (first int, lines string) {
	first = log.lines*2/5 + random.IntN(log.lines/5)
	return first, fmt.Sprintf("%d:%d", first, first+linesAsked-1)
}

func (log buildLog) checkStored(d *taskd) error {
	t, err := d.api.Status(d.ctx, task.Ref(log.name))
	return errors.Join(err, expect("bytes stored", t.OutputBytes-t.DroppedBytes, int64(log.lines)*logLineBytes))
}

func (log buildLog) checkShown(d *taskd, line int, options ...string) error {
	view, err := d.ctl.read(append([]string{"output", log.name}, options...)...)
	shown := strings.Contains(view+"\n", fmt.Sprintf(logLineFormat, line))
	return errors.Join(err, expect(fmt.Sprintf("line %d is in the view", line), shown, true))
}

func measureCapture(l *lab) error {
	large, err := writeLog(l, "large", l.scaled(gib))
	if err != nil {
		return err
	}
	d, err := l.taskd("")
	if err != nil {
		return err
	}
	ours := timed(func() error { return large.capture(d) }).
		then(func() error { return errors.Join(large.checkStored(d), d.ctl.run("rm", large.name)) })
	removeCopy := func() error {
		path := filepath.Join(l.dir, "copy")
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		return errors.Join(expect("bytes copied", info.Size(), int64(large.lines)*logLineBytes), os.Remove(path))
	}
	redirect := l.tool(task.Shell).timed("-c", large.printer()+" >copy").then(removeCopy)
	floor := l.tool(l.program("floor")).timed("copy", "copy", large.printer()).then(removeCopy)
	if err := l.compareAll(captureRounds, match{captureTime, &ours, &redirect}, match{captureFloor, &floor, &redirect}); err != nil {
		return err
	}

	if err := errors.Join(large.capture(d), large.checkStored(d)); err != nil {
		return err
	}
	pids, err := d.pids()
	if err != nil {
		return err
	}
	peak, err := peakRSS.sum(pids...)
	if err != nil {
		return err
	}
	l.results[captureMemory] = result{ours: samples{peak}}
	return measureOutput(l, d, large)
}

func measureOutput(l *lab, d *taskd, large buildLog) error {
	small, err := writeLog(l, "small", 50_000)
	if err != nil {
		return err
	}
	if err := small.capture(d); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, log := range []buildLog{large, small} {
		first, lines := log.middle(random)
		if err := errors.Join(log.checkShown(d, log.lines), log.checkShown(d, first, "--lines", lines)); err != nil {
			return err
		}
	}
	if err := l.compare(outputTail, shortRounds, d.ctl.timed("output", large.name), d.ctl.timed("output", small.name)); err != nil {
		return err
	}
	inTheMiddle := func(log buildLog) trial {
		return timed(func() error {
			_, lines := log.middle(random)
			return d.ctl.run("output", log.name, "--lines", lines)
		})
	}
	return l.compare(outputLines, shortRounds, inTheMiddle(large), inTheMiddle(small))
}
