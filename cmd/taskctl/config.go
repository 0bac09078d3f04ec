package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/task"
)

func configVerb() *cli.Command {
	return verb{
		name:     "config",
		summary:  "show each effective setting and where it came from",
		details:  "It needs no daemon.",
		examples: []string{"taskctl config"},
		action:   showConfig,
	}.command()
}

func showConfig(in *invocation) error {
	settings, err := config.Load(in.client.Home.Config)
	if err != nil {
		return err
	}
	values := settings.Values()
	limit := charsFromEnvironment()
	rows := [][]string{{"KEY", "VALUE", "FROM"}}
	for i := range values {
		value := &values[i]
		if value.Key == "output.max_chars" && limit != 0 {
			value.Value, value.Source = limit, task.CharLimitVariable
		}
		shown := "none"
		if value.Value != nil {
			shown = fmt.Sprint(value.Value)
		}
		rows = append(rows, []string{value.Key, shown, value.Source})
	}
	return in.print(api.Settings{File: in.client.Home.Config, Values: values}, func() string {
		heading := "# file: " + in.client.Home.Config
		if _, err := os.Stat(in.client.Home.Config); err != nil {
			heading += " (does not exist)"
		}
		return table([][]string{{heading}}) + table(rows)
	})
}
