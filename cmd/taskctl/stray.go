package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"taskd/internal/task"
)

// checkStrayWord refuses a second value of an option that would be run as the
// command, as the 3 of `--after 2 3 -- echo x` would.
func (in *invocation) checkStrayWord() error {
	command := in.Args().Slice()
	before := os.Args[:len(os.Args)-len(command)]
	if len(command) == 0 || before[len(before)-1] == "--" || strings.Contains(command[0], "/") && !strings.Contains(command[0], "=") {
		return nil
	}
	flag, value, joined := strings.Cut(before[len(before)-1], "=")
	if !joined || !strings.HasPrefix(flag, "-") {
		flag, value = before[max(len(before)-2, 0)], before[len(before)-1]
	}
	name, word := strings.TrimLeft(flag, "-"), command[0]
	if flag == name || !takesValue(in.Command, name) {
		return nil
	}
	_, isID := task.Ref(word).ID()
	_, notFound := exec.LookPath(word)
	hasDashes, takesTasks := slices.Contains(command, "--"), strings.HasPrefix(name, "after")
	switch {
	case takesTasks && (isID || hasDashes && (notFound != nil || in.isTask(word))), hasDashes && strings.Contains(word, "=") && (name == "env" || name == "each"):
		return task.Errorf(task.Invalid, "%[1]s takes one value, so %[3]s would be run as the command; write %[1]s %[2]s %[1]s %[3]s, with -- before the command", flag, task.Quote(value), task.Quote(word))
	case hasDashes && notFound != nil && !in.IsSet("env") && !in.IsSet("on"):
		return task.Errorf(task.Invalid, "%s takes one value, so %s would be run as the command; quote a value that has spaces, and put -- before the command", flag, task.Quote(word))
	}
	return nil
}

func (in *invocation) isTask(name string) bool {
	_, err := in.client.Status(in.ctx, task.Ref(name))
	return err == nil
}
