package transfer

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"taskd/internal/task"
)

const (
	firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
	// A transfer that is over within this time is no reason to give.
	unremarkable = time.Second
)

// lanes carry out the transfers of one session, one at a time in each lane.
type lanes struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex // guards the fields below, and those of each job
	queues map[string][]*job
	jobs   map[string]*job // by key
}

// A job is tried until run succeeds, or it is cancelled.
type job struct {
	key, doing string
	run        func(ctx context.Context, tell func(done, total int64)) error

	added       time.Time
	cancel      context.CancelFunc // of the try that is under way
	done, total int64
	fault       error
}

func newLanes(ctx context.Context) *lanes {
	l := &lanes{queues: map[string][]*job{}, jobs: map[string]*job{}}
	l.ctx, l.stop = context.WithCancel(ctx)
	return l
}

// Close returns once no transfer is under way.
func (l *lanes) Close() {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.running.Wait()
}

// add needs l.mu. It leaves a job with the same key as it is.
func (l *lanes) add(lane string, j *job) {
	if l.jobs[j.key] != nil || l.ctx.Err() != nil {
		return
	}
	j.added, l.jobs[j.key] = time.Now(), j
	if l.queues[lane] = append(l.queues[lane], j); len(l.queues[lane]) == 1 {
		l.running.Go(func() { l.work(lane) })
	}
}

// drop needs l.mu.
func (l *lanes) drop(key string) {
	if j := l.jobs[key]; j != nil && j.cancel != nil {
		j.cancel()
	}
	delete(l.jobs, key)
}

// work puts a job that has failed behind the others.
func (l *lanes) work(lane string) {
	for pause, more := firstPause, true; more && l.ctx.Err() == nil; {
		l.mu.Lock()
		j := l.queues[lane][0]
		l.mu.Unlock()
		failed := l.try(j) != nil
		if !failed {
			pause = firstPause
		} else {
			select {
			case <-time.After(pause):
			case <-l.ctx.Done():
			}
			pause = min(2*pause, longestPause)
		}
		l.mu.Lock()
		if l.queues[lane] = l.queues[lane][1:]; failed {
			l.queues[lane] = append(l.queues[lane], j)
		}
		more = len(l.queues[lane]) > 0
		l.mu.Unlock()
	}
}

func (l *lanes) try(j *job) (err error) {
	ctx, cancel := context.WithCancel(l.ctx)
	defer cancel()
	l.mu.Lock()
	wanted := l.jobs[j.key] == j
	j.cancel = cancel
	l.mu.Unlock()
	if wanted {
		err = j.run(ctx, func(done, total int64) {
			l.mu.Lock()
			defer l.mu.Unlock()
			if done > j.done {
				j.fault = nil
			}
			j.done, j.total = done, total
		})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.jobs[j.key] != j {
		return nil
	} else if j.fault = err; err == nil {
		delete(l.jobs, j.key)
	}
	return err
}

// explain needs l.mu.
func (l *lanes) explain(key string) task.Reason {
	j := l.jobs[key]
	switch {
	case j != nil && j.fault != nil:
		return task.Reason{Code: task.FilesOnTheWay, Detail: fmt.Sprintf("%s, which is held up: %v", j.doing, j.fault)}
	case j == nil || time.Since(j.added) < unremarkable:
		return task.Reason{}
	case j.total == 0:
		return task.Reason{Code: task.FilesOnTheWay, Detail: j.doing}
	}
	return task.Reason{Code: task.FilesOnTheWay, Detail: fmt.Sprintf("%s: %s of %s", j.doing, humanize.IBytes(uint64(j.done)), humanize.IBytes(uint64(j.total)))}
}
