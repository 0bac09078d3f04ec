package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// gauge reads one quantity of a process.
type gauge func(pid int) (float64, error)

func (g gauge) sum(pids ...int) (total float64, err error) {
	for _, pid := range pids {
		value, err := g(pid)
		if err != nil {
			return 0, err
		}
		total += value
	}
	return total, nil
}

// growth is how much the quantity rises while the work is done.
func (g gauge) growth(pid int, work func() error) (float64, error) {
	before, beforeErr := g(pid)
	workErr := work()
	after, afterErr := g(pid)
	return after - before, errors.Join(beforeErr, workErr, afterErr)
}

var (
	// The pages of a program's file are left out: they are the kernel's cache, mapped or not.
	privateMemory = procGauge("smaps_rollup", kib, "Pss_Anon", "Pss_Shmem", "SwapPss")
	peakRSS       = procGauge("status", kib, "VmHWM")
	threads       = procGauge("status", 1, "Threads")
	// A process's own status counts the switches of its first thread alone.
	contextSwitches = procGauge("task/*/status", 1, "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
)

// procGauge adds up the named fields in the files of a process that match the pattern.
func procGauge(pattern string, scale float64, names ...string) gauge {
	return func(pid int) (total float64, err error) {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
		if paths == nil {
			return 0, fmt.Errorf("process %d is gone", pid)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return 0, err
			}
			for _, name := range names {
				value, err := field(string(text), name)
				if err != nil {
					return 0, fmt.Errorf("%s: %w", path, err)
				}
				total += value * scale
			}
		}
		return total, nil
	}
}

func field(text, name string) (float64, error) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == name+":" {
			return strconv.ParseFloat(words[1], 64)
		}
	}
	return 0, fmt.Errorf("no field %s", name)
}

// cpuTime is in seconds, for all threads.
var cpuTime gauge = func(pid int) (float64, error) {
	const ticksASecond = 100
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	var user, system float64
	_, err = fmt.Sscan(afterName[11]+" "+afterName[12], &user, &system)
	return (user + system) / ticksASecond, err
}

func descriptors(pid int) (float64, error) {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return float64(len(open)), err
}

func hasSocket(pid int) error {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
			return nil
		}
	}
	return fmt.Errorf("process %d has no connection", pid)
}

// exited passes once the process is gone or a zombie, which has no memory either.
func exited(pid int) error {
	if _, err := peakRSS(pid); err == nil {
		return fmt.Errorf("process %d is still running", pid)
	}
	return nil
}
