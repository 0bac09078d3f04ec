//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"syscall"

	"taskd/bench/floor/mini"
)

// keep runs the jobs on its input, and prints their results.
func keep() error {
	starts, exits := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var j mini.Job
		if err := starts.Decode(&j); err != nil {
			return err
		}
		ended := make(chan mini.Result, j.Count)
		fill := func(slot int) {
			for n := slot; n < j.Count; n += j.Width {
				id := j.First + int64(n)
				code, err := runOnce(id, j.Argv)
				if err != nil {
					log.Fatal(err)
				}
				ended <- mini.Result{ID: id, Code: code}
			}
		}
		for slot := range j.Width {
			go fill(slot)
		}
		for left := j.Count; left > 0; left -= resultsPerCommit {
			results := make([]mini.Result, min(left, resultsPerCommit))
			for i := range results {
				results[i] = <-ended
			}
			if err := exits.Encode(results); err != nil {
				return err
			}
		}
	}
}

func runOnce(id int64, argv []string) (code int, err error) {
	var pipe [2]int
	if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
		return 0, err
	}
	printed := os.NewFile(uintptr(pipe[0]), "pipe")
	defer printed.Close()
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, uintptr(pipe[1]), uintptr(pipe[1])}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	syscall.Close(pipe[1])
	if err != nil {
		return 0, err
	}
	file, err := os.Create(fmt.Sprint(id, ".output"))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	output, readErr := io.ReadAll(printed)
	if len(output) > 0 {
		_, err = file.Write(output)
	}
	var status syscall.WaitStatus
	_, waitErr := syscall.Wait4(pid, &status, 0, nil)
	return status.ExitStatus(), errors.Join(readErr, err, waitErr)
}
