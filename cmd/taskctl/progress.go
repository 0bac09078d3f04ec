package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/display/cells"
	"taskd/internal/task"
)

const (
	redrawDelay = 100 * time.Millisecond
	widestBar   = 40
	// The bar keeps the state of each task that has not ended.
	mostInBar = 200_000
)

// progress counts the tasks of a wait as events end them.
type progress struct {
	open          map[int64]task.State
	total, failed int
	began         time.Time
	openAtStart   int
}

func (p *progress) add(t *task.Task) {
	for id := t.ID; id <= max(t.ID, t.Through); id++ {
		p.open[id] = task.Queued
		p.record(id, t.State)
		p.total++
	}
	p.openAtStart = len(p.open)
}

func (p *progress) record(id int64, state task.State) {
	if _, isOpen := p.open[id]; !isOpen {
		return
	}
	p.open[id] = state
	if state.Final() {
		delete(p.open, id)
		if (task.Task{State: state}).ExitStatus() != 0 {
			p.failed++
		}
	}
}

func (p *progress) line(width int, colour bool, elapsed time.Duration) string {
	done := p.total - len(p.open)
	text := fmt.Sprintf("%d/%d", done, p.total)
	style := display.Green
	if p.failed > 0 {
		text, style = fmt.Sprintf("%s, %d unsuccessful", text, p.failed), display.Red
	}
	text += ", " + display.Span(max(elapsed, time.Second))
	// A guess from fewer ends than this is noise.
	const fewestEnds = 3
	if ended := p.openAtStart - len(p.open); ended >= fewestEnds && len(p.open) > 0 {
		text += ", about " + display.Span(max(elapsed/time.Duration(ended)*time.Duration(len(p.open)), time.Second)) + " left"
	}
	// The last column stays empty, as some terminals wrap once it is written.
	room := min(widestBar, width/3)
	filled := room * done / p.total
	bar := strings.Repeat("█", filled)
	if colour {
		bar = style.Paint(bar)
	}
	return cells.Cut(bar+strings.Repeat("░", room-filled)+" "+text, width-1)
}

// waitWithProgress draws a bar on stderr while the wait lasts. The result is the
// wait's own, so the bar cannot change it.
func waitWithProgress(ctx context.Context, client *api.Client, query api.WaitRequest, v api.Visitor) (api.Waited, error) {
	named := len(query.Tasks)
	if err := client.PinWait(ctx, &query); err != nil {
		return api.Waited{}, err
	}
	if total := cmp.Or(query.Ranges.Count(), int64(len(query.Tasks))); total == 0 || total == 1 && named == 1 || total > mostInBar {
		return client.WaitEach(ctx, query, v)
	}
	p, look := &progress{open: map[int64]task.State{}, began: time.Now()}, query
	look.Timeout = new(task.Duration)
	now, err := client.WaitEach(ctx, look, api.Visitor{Visit: p.add, Runs: true})
	if err != nil {
		return now, err
	} else if now.Reason != api.TimedOut {
		return client.WaitEach(ctx, query, v)
	}
	drawing, stop := context.WithCancel(ctx)
	erased := make(chan struct{})
	go func() {
		p.draw(drawing, client, now.Seq)
		redraw("")
		close(erased)
	}()
	erase := sync.OnceFunc(func() {
		stop()
		<-erased
	})
	defer erase()
	return client.WaitEach(ctx, query, api.Visitor{Runs: v.Runs, Visit: func(t *task.Task) {
		erase()
		v.Visit(t)
	}})
}

// draw takes events in batches, so that a fast queue does not pay for a call each.
func (p *progress) draw(ctx context.Context, client *api.Client, seq int64) {
	const backlog = 100 // so many events at once mean that more are waiting
	for {
		redraw(p.line(widthOf(os.Stderr), takesColour(os.Stderr), time.Since(p.began)))
		news, err := client.Events(ctx, seq, time.Second)
		if err != nil {
			return
		}
		for _, event := range news.Events {
			p.record(event.TaskID, event.State)
		}
		seq = news.Seq
		if len(news.Events) < backlog {
			select {
			case <-time.After(redrawDelay):
			case <-ctx.Done():
			}
		}
	}
}

// redraw leaves the line alone while the wait is a background job: it is the shell's then.
func redraw(line string) {
	if group, err := unix.IoctlGetInt(int(os.Stderr.Fd()), unix.TIOCGPGRP); err == nil && group == unix.Getpgrp() {
		fmt.Fprint(os.Stderr, "\r", line, "\x1b[K")
	}
}
