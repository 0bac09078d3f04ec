package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/task"
)

func machinesVerb() *cli.Command {
	return verb{
		name:     "machines",
		summary:  "show the link to the hub, and the machines that have joined it",
		examples: []string{"taskctl machines"},
		action: func(in *invocation) error {
			answer, err := in.client.Machines(in.ctx)
			if err != nil {
				return err
			}
			if answer.Link == nil {
				notef("this machine has not joined a hub; see `taskctl join --help`")
			}
			return in.print(answer, func() string { return describeMachines(answer) })
		},
	}.command()
}

func describeMachines(answer api.Machines) string {
	if answer.Link == nil {
		return ""
	}
	rows := [][]string{{"NAME", "ROLE", "STATE", "POOLS", "RUNNING", "CORES", "VERSION", "LAST SEEN"}}
	for _, m := range answer.Machines {
		running := ""
		if m.Role == task.Worker {
			running = fmt.Sprint(m.Running)
		}
		rows = append(rows, []string{m.Name, string(m.Role), presence(m, answer.Link), strings.Join(m.Pools, ","), running, fmt.Sprint(m.Cores), m.Version, moment(m.LastSeen)})
	}
	return table([][]string{{describeLink(answer.Link)}}) + table(rows)
}

func presence(m task.Machine, link *api.Link) string {
	switch {
	case !link.Connected:
		return "unknown"
	case m.Online && m.Draining:
		return "draining"
	case m.Online:
		return "online"
	case m.Fault != "":
		return "outdated"
	}
	return "away"
}

func describeLink(link *api.Link) string {
	if link.Connected {
		return fmt.Sprintf("linked to the hub at %s as the %s %s", link.Hub, link.Role, link.Name)
	}
	return fmt.Sprintf("no link to the hub since %s: %s", moment(&link.Since), link.Fault)
}

// checkLink adds nothing on a machine that has not joined, or whose daemon does not answer.
func checkLink(ctx context.Context, client *api.Client, daemon []check) []check {
	if !slices.ContainsFunc(daemon, func(c check) bool { return c.Name == "socket" && c.Status == healthy }) {
		return nil
	}
	answer, err := client.Machines(ctx)
	if err != nil || answer.Link == nil {
		return nil
	}
	if !answer.Link.Connected {
		return []check{verdict("hub", failing, describeLink(answer.Link), "unless this machine was revoked, the link is tried every few seconds, and tasks and results wait for it")}
	}
	checks := []check{verdict("hub", healthy, describeLink(answer.Link), "")}
	for _, m := range answer.Machines {
		detail := fmt.Sprintf("%s, a %s, is %s; version %s, last seen %s", m.Name, m.Role, presence(m, answer.Link), m.Version, moment(m.LastSeen))
		if m.Role == task.Worker {
			detail += fmt.Sprintf("; %d running on %s, for %s", m.Running, count(m.Cores, "core"), strings.Join(append(m.Pools, m.Name), ", "))
		}
		switch {
		case m.Fault != "":
			checks = append(checks, verdict("machine", warning, detail, m.Fault))
		case m.Role == task.Worker && !m.Online:
			checks = append(checks, verdict("machine", warning, detail, "start its daemon, or run `taskd-hub revoke "+m.Name+"` on the hub if it is gone for good"))
		default:
			checks = append(checks, verdict("machine", healthy, detail, ""))
		}
		if m.ClockSkew != 0 {
			checks = append(checks, verdict("clock", warning, describeSkew(m), "set the clock that is wrong; until then the times of tasks are moved to their submitter's clock"))
		}
	}
	return checks
}

func describeSkew(m task.Machine) string {
	const day = 24 * time.Hour
	skew, side := time.Duration(m.ClockSkew)*time.Second, "ahead of"
	if skew < 0 {
		skew, side = -skew, "behind"
	}
	amount := skew.String()
	if skew >= 2*day {
		amount = count(int64(skew.Round(day)/day), "day")
	}
	return fmt.Sprintf("the clock of %s is %s %s this machine's", m.Name, amount, side)
}

// noteHeldUp tells of a new task that no worker can take for now.
func noteHeldUp(t task.Task) {
	if t.Why != nil && (t.Why.Code == task.HubIsAway || t.Why.Code == task.WaitsForWorker && t.Why.Count == 0) {
		notef("task %d is %s", t.ID, t.Outcome())
	}
}

// noteOtherCode says each warning once, however many tasks it concerns.
func noteOtherCode(tasks []task.Task) {
	said := map[string]bool{"": true}
	for i := range tasks {
		if warning := display.OtherCode(tasks[i]); !said[warning] {
			said[warning] = true
			notef("%s", warning)
		}
	}
}
