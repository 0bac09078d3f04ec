package keeper

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
)

// The result of an attempt that took longer than this waits until its output is synced.
const longTask = time.Second

// capture is a task's output file while this keeper writes to it. It outlives an
// attempt whose processes keep the pipe open, and passes on to the next attempt.
type capture struct {
	*output.Writer
	keeper  *keeper
	task    int64
	path    string
	watched atomic.Bool
	late    atomic.Bool // no attempt runs, so no end is to come that would sync it

	writing sync.Mutex // puts the writes of several attempts' pipes in order

	// The keeper's mu guards the fields below.
	pipes     map[*os.File]bool // of attempts that have ended
	key       Key               // as a late output
	closing   chan struct{}     // made when the last pipe has gone, and closed once the file is
	closed    bool
	discarded bool
}

// openCapture continues the task's output. resumed says that the daemon takes it to be open.
func (k *keeper) openCapture(id int64, start *Start) (c *capture, resumed bool) {
	if c = k.resume(id); c != nil {
		return c, true
	}
	c = &capture{keeper: k, task: id, path: home.Home{Dir: k.Home}.Output(id)}
	c.Writer = output.NewWriter(c.path, k.dir(), start.Quota, start.Prior, c.changed)
	k.usage.add(Usage{Held: c.Stored()})
	return c, start.Prior.OpenAt != ""
}

func (c *capture) take(p []byte) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.Write(p)
}

func (c *capture) changed(growth int64) {
	c.tellWatcher()
	c.keeper.grow(growth)
	if c.late.Load() {
		c.keeper.syncer.Add(c.path)
	}
}

func (c *capture) tellWatcher() {
	if c.watched.CompareAndSwap(true, false) {
		c.keeper.notify(Notice{Grew: c.task})
	}
}

// syncAfter syncs the output of an attempt that took this long: at once, or soon.
func (c *capture) syncAfter(took time.Duration) {
	if took > longTask {
		c.Sync()
	} else if c.Stored() > 0 {
		c.keeper.syncer.Add(c.path)
	}
}
