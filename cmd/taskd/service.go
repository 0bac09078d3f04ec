package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/service"
)

func serviceCommand() *cli.Command { return service.Verbs{}.Command() }
