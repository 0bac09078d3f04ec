package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"taskd/internal/display"
	"taskd/internal/task"
)

func statusVerb() *cli.Command {
	return verb{
		name: "status", arguments: "ID", least: 1, most: 1,
		summary:  "show a task's state, and why it waits, still runs or died",
		examples: []string{"taskctl status last"},
		action: func(in *invocation) error {
			t, err := in.client.Inspect(in.ctx, in.ref())
			if err != nil {
				return err
			}
			noteBatch(in.ref(), &t, readAll)
			return in.print(t, func() string { return describeTask(t) })
		},
	}.command()
}

func describeTask(t task.Task) string {
	var f fields
	f.add("id", strconv.FormatInt(t.ID, 10))
	f.add("name", valueOf(t.Name))
	f.add("state", t.Outcome())
	f.add("command", t.CommandLine())
	f.add("params", t.Params.String())
	f.addIf(t.Shell != "" && t.Shell != task.Shell, "shell", t.Shell)
	f.add("folder", t.Cwd)
	f.add("on", valueOf(t.On))
	f.add("machine", valueOf(t.Machine))
	f.add("warning", display.OtherCode(t))
	f.add("from", t.From)
	f.add("group", valueOf(t.Group))
	f.add("slot", valueOf(t.Slot))
	f.addIf(t.Priority != 0, "priority", t.Priority)
	f.add("after", strings.Trim(fmt.Sprint(t.After), "[]"))
	f.add("after any", strings.Trim(fmt.Sprint(t.AfterAny), "[]"))
	f.addIf(t.HookOf != nil, "hook of", valueOf(t.HookOf))
	f.addIf(t.RetriedAs != 0, "retried as", t.RetriedAs)
	f.add("env", strings.Join(t.EnvNames, " "))
	f.add("encoding", t.Encoding)
	f.addIf(t.Memory != 0, "memory limit", t.Memory)
	f.addIf(t.Timeout != 0, "timeout", t.Timeout)
	f.add("input", string(t.Input))
	f.addIf(t.Pid != nil, "pid", valueOf(t.Pid))
	f.add("created", moment(&t.CreatedAt))
	f.add("not before", moment(t.NotBefore))
	f.add("started", moment(t.StartedAt))
	f.add("ended", moment(t.EndedAt))
	f.add("took", display.Took(t, time.Now()))
	f.add("activity", display.Activity(t))
	f.add("cost", display.Cost(t))
	f.add("output", describeOutput(t))
	f.add("file", t.OutputPath)
	for _, a := range t.Attempts {
		result := task.Task{State: a.State, ExitCode: a.ExitCode, Signal: a.Signal}.Outcome()
		where := fmt.Sprintf("from --cursor %d", a.OutputStart)
		if a.OutputPath != "" {
			where = "in " + a.OutputPath
		}
		f.add(fmt.Sprintf("attempt %d", a.Number), result+", output "+where)
	}
	for _, note := range display.Notes(t) {
		f.add("note", note)
	}
	return f.String()
}

// printNotes says what the outcomes do not. Of many tasks, the first few stand for all.
func (in *invocation) printNotes(tasks ...task.Task) {
	const most = 5
	var noted int
	for i := 0; i < len(tasks) && !in.Bool("json"); i++ {
		notes := display.Notes(tasks[i])
		if notes == nil {
			continue
		}
		noted++
		if noted <= most {
			for _, note := range notes {
				notef("task %d: %s", tasks[i].ID, note)
			}
		}
	}
	if noted > most {
		notef("`taskctl status` has notes on %s", count(noted-most, "more task"))
	}
}

func moment(at *time.Time) string {
	if at == nil {
		return ""
	}
	return fmt.Sprintf("%s (%s)", at.Local().Format(time.DateTime), humanize.Time(*at))
}

func describeOutput(t task.Task) string {
	text := fmt.Sprintf("%s in %s", size(t.OutputBytes), count(t.OutputLines, "line"))
	switch {
	case t.OutputRemoved:
		return text + ", removed"
	case t.LostBytes > 0:
		return fmt.Sprintf("%s, of which %s are missing", text, size(t.DroppedBytes))
	case t.OutputOpen && t.DroppedBytes == 0:
		return text + " so far"
	case t.DroppedBytes > 0:
		return fmt.Sprintf("%s, of which %s were dropped", text, size(t.DroppedBytes))
	}
	return text
}
