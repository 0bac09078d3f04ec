// Command taskd-hub carries tasks between the machines that have joined it.
package main

import (
	"syscall"

	"github.com/urfave/cli/v2"

	"taskd/internal/program"
	"taskd/internal/service"
	"taskd/internal/service/status"
)

const overview = `Example:
  hub$    taskd-hub serve --listen 0.0.0.0:7422
  hub$    taskd-hub invite worker
  box$    taskctl join TOKEN --pool gpu

The hub keeps its state in the folder hub of TASKD_HOME.`

func main() {
	syscall.Umask(0o077)
	program.Run(newApp())
}

func newApp() *cli.App {
	installed := service.Verbs{Program: status.Hub, Flags: addressFlags(), Complete: addAddresses}
	return program.New("taskd-hub", "carry tasks between machines that run taskd", overview,
		serveCommand(), installed.Command(), inviteCommand(), revokeCommand())
}
