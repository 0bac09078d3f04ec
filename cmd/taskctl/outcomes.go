package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strconv"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/format"
	"taskd/internal/task"
)

// mostNoted bounds the tasks that are kept for their notes.
const mostNoted = 1000

// outcomes prints tasks as they arrive, as a line each or as JSON.
type outcomes struct {
	asJSON bool
	out    *bufio.Writer
	count  int
	last   *task.Task
	status int         // of the first that did not succeed
	noted  []task.Task // have something to tell beside their outcome
}

func (in *invocation) outcomes() *outcomes {
	return &outcomes{asJSON: in.Bool("json"), out: bufio.NewWriterSize(os.Stdout, 64<<10)}
}

func (o *outcomes) visitor() api.Visitor { return api.Visitor{Visit: o.print, Runs: !o.asJSON} }

// print leaves the errors of writing to end.
func (o *outcomes) print(t *task.Task) {
	o.count, o.last = o.count+1, t
	o.status = cmp.Or(o.status, t.ExitStatus())
	if len(o.noted) < mostNoted && (t.OtherCode != nil || display.Notes(*t) != nil) {
		o.noted = append(o.noted, *t)
	}
	if o.asJSON {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(t) // it came from JSON
		_, _ = o.out.WriteString(o.beforeTask() + string(bytes.TrimSpace(text.Bytes())))
		return
	}
	outcome := " " + format.Printable(t.Outcome()) + "\n"
	for id := t.ID; id <= max(t.ID, t.Through); id++ {
		_, _ = o.out.Write(append(strconv.AppendInt(o.out.AvailableBuffer(), id, 10), outcome...))
	}
}

func (o *outcomes) beforeTask() string {
	if o.count > 1 {
		return ","
	}
	return `{"tasks":[`
}

// end takes the call's error, and the other fields of the JSON, each with a comma before it.
func (o *outcomes) end(err error, fields string) error {
	switch {
	case o.asJSON && o.count > 0:
		_, _ = o.out.WriteString("]" + fields + "}\n")
	case o.asJSON && err == nil:
		_, _ = o.out.WriteString(o.beforeTask() + "]" + fields + "}\n")
	}
	return cmp.Or(err, o.out.Flush())
}

// printChanged prints the tasks that a call changes.
func (in *invocation) printChanged(call func(api.Visitor) error) (noted []task.Task, err error) {
	o := in.outcomes()
	if err = o.end(call(o.visitor()), ""); err == nil {
		in.noteNone(o.count)
	}
	return o.noted, err
}
