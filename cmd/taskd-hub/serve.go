package main

import (
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"taskd/internal/cluster/hub"
	"taskd/internal/program"
	"taskd/internal/service"
	"taskd/internal/storage/home"
	"taskd/internal/version"
)

func addressFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "listen", Usage: "listen on `HOST:PORT` (default: as last time, or " + hub.DefaultListen + ")"},
		&cli.StringFlag{Name: "advertise", Usage: "the `HOST:PORT` that other machines dial (default: that of --listen, with this host's name for 0.0.0.0)"},
	}
}

func checkAddresses(c *cli.Context) error {
	if c.IsSet("listen") {
		if _, _, err := hub.SplitAddress("--listen", c.String("listen")); err != nil {
			return err
		}
	}
	if c.IsSet("advertise") {
		return hub.CheckAdvertise(c.String("advertise"))
	}
	return nil
}

func addAddresses(c *cli.Context, unit *service.Unit) error {
	unit.Listen, unit.Advertise = c.String("listen"), c.String("advertise")
	return checkAddresses(c)
}

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:            "serve",
		Usage:           "run the hub in the foreground",
		Description:     "SIGTERM or Ctrl-C stops the hub. Tasks go on, and their results wait for it.",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Flags:           addressFlags(),
		Action:          serve,
	}
}

func serve(c *cli.Context) error {
	if c.Args().Present() {
		return program.UsageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()), true)
	}
	if err := checkAddresses(c); err != nil {
		return err
	}
	h, err := home.Locate()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	return hub.Serve(ctx, h, hub.Options{
		Listen: c.String("listen"), Advertise: c.String("advertise"), Log: log,
		Ready: func(listen, address string) {
			log.Info("listening", "listen", listen, "address", address, "state", hub.FolderIn(h), "version", version.String())
		},
	})
}
