package main

import (
	"context"
	"encoding/json"
	"os/signal"
	"syscall"

	"github.com/kardianos/service"
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/daemon"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/program"
	"taskd/internal/service/status"
	"taskd/internal/task"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:            "serve",
		Usage:           "run the daemon in the foreground",
		Description:     "SIGTERM or Ctrl-C stops the daemon. Running tasks go on.",
		HideHelpCommand: true,
		OnUsageError:    program.UsageError,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "service", Usage: "take over from a daemon that is running, as the installed service does", DisableDefaultText: true},
			&cli.BoolFlag{Name: api.NotifyFlag, Hidden: true},
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	ctx, stop := signal.NotifyContext(c.Context, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	p := &runner{ctx: ctx, asService: c.Bool("service"), notify: c.Bool(api.NotifyFlag)}
	driver, err := service.New(p, &service.Config{Name: status.Name, Option: service.KeyValue{"RunWait": p.serve}})
	if err != nil {
		return err
	}
	return driver.Run()
}

// runner is the daemon as kardianos/service drives it: Start, serve, Stop.
type runner struct {
	ctx       context.Context
	asService bool
	notify    bool
	daemon    *daemon.Daemon
	served    error
}

func (p *runner) Start(service.Service) (err error) {
	if p.notify {
		link := proc.LinkFromParent()
		defer link.Close()
		defer func() {
			var outcome api.Failure
			if err != nil {
				outcome.Error = task.AsError(err)
			}
			_ = json.NewEncoder(link).Encode(outcome) // the client may have gone
		}()
	}
	p.daemon, err = daemon.Open(p.ctx, p.asService)
	return err
}

func (p *runner) serve() { p.served = p.daemon.Serve(p.ctx) }

func (p *runner) Stop(service.Service) error {
	p.daemon.Close()
	return p.served
}
