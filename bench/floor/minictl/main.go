// Command minictl is the least that a client with taskctl's parts can be: urfave/cli, a
// handler for Ctrl-C, and one request to minid.
//
//	minictl SOCKET PROGRAM
package main

import (
	"log"
	"net"
	"os"
	"os/signal"

	"github.com/urfave/cli/v2"

	"taskd/bench/floor/mini"
)

func main() {
	app := cli.App{Action: func(c *cli.Context) error {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: c.Args().First()})
		if err != nil {
			return err
		}
		return mini.Run(conn, mini.Job{Argv: c.Args().Tail(), Count: 1, Width: 1})
	}}
	if err := app.Run(os.Args); err != nil {
		log.Fatal(err)
	}
}
