package testkit

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Alive reports whether a process still runs. An orphan that nobody reaps does not.
func Alive(pid int) bool { return strings.Trim(threadStates(pid), "Z") != "" }

func stopped(pid int) bool {
	states := threadStates(pid)
	return states != "" && strings.Trim(states, "T") == ""
}

// threadStates has a letter for each thread, as ps(1) shows it.
func threadStates(pid int) string {
	var states []byte
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
	for _, path := range threads {
		stat, _ := os.ReadFile(path) // the thread may have ended
		if end := bytes.LastIndex(stat, []byte(") ")); end >= 0 {
			states = append(states, stat[end+2])
		}
	}
	return string(states)
}
