package main

import (
	"github.com/urfave/cli/v2"

	"taskd/internal/api"
)

func summaryVerb() *cli.Command {
	return verb{
		name: "summary", arguments: selectorUsage, most: anyNumber,
		summary: "say how tasks are going, and group the failures by their cause",
		details: "Without an ID or a selector it covers all tasks. A task that was retried counts as its retry does.\n" +
			"--metric takes the number from the first group in brackets, or else from the whole match.",
		examples: []string{`taskctl summary sweep --metric 'loss=(\S+)'`, "taskctl summary --group gpu --since 1d"},
		flags: withSelectors(append(flagsOf(declared("max_chars")...),
			textFlag("metric", "rank the tasks by the last match of `REGEX` in their output, lowest first"))...),
		action: func(in *invocation) error {
			query := api.SummaryQuery{
				Selection: api.Selection{Tasks: in.refs(), Selector: in.selector()}, MaxChars: in.budget().MaxChars,
				Metric: option(in, "metric", notEmpty), OnlyText: !in.Bool("json"),
			}
			if in.err != nil {
				return in.err
			}
			summary, err := in.client.Summary(in.ctx, query)
			if err != nil {
				return err
			}
			return in.print(summary, func() string { return summary.Content })
		},
	}.command()
}
