// Command taskd is the daemon, its keeper, its service installer and its MCP server.
package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/program"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == proc.LaunchVerb {
		launch(os.Args[2:])
	}
	program.Run(newApp())
}

func newApp() *cli.App {
	return program.New("taskd", "run commands in the background and keep what became of them",
		"taskctl starts the daemon when it is needed, so there is nothing to set up.",
		serveCommand(), serviceCommand(), mcpCommand(), keeperCommand())
}
