package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func summaryVerb() *cli.Command {
	return verb{
		name: "summary", arguments: selectorUsage, most: anyNumber,
		summary:  "say how tasks are going, and group the failures by their cause",
		details:  "Without an ID or a selector it covers all tasks. A task that was retried counts as its retry does.",
		examples: []string{"taskctl summary sweep", "taskctl summary --group gpu --since 1d"},
		flags:    withSelectors(flagsOf(declared("max_chars")...)...),
		action: func(in *invocation) error {
			selection, budget := api.Selection{Tasks: in.refs(), Selector: in.selector()}, in.budget()
			if in.err != nil {
				return in.err
			}
			summary, err := in.client.Summary(in.ctx, selection, budget.MaxChars)
			if err != nil {
				return err
			}
			return in.print(summary, func() string { return summary.Content })
		},
	}.command()
}
