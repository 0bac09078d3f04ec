package keeper

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// removalDelay lets an `rm -r` of the whole home finish before anything is put back.
const removalDelay = time.Second

// folder is where a daemon finds this keeper.
type folder struct {
	lock     *os.File
	listener *home.Listener
}

// enterHome makes the home the working folder, so that every path follows it when
// it is moved.
func (o *Options) enterHome() error {
	err := os.Chdir(o.Home)
	o.Home = "."
	return err
}

func openFolder(dir string) (f *folder, err error) {
	f = &folder{}
	if f.lock, err = home.TryLock(filepath.Join(dir, lockName)); err == nil {
		f.listener, err = home.Listen(filepath.Join(dir, socketName))
	}
	return f, err
}

func (f *folder) intact(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, socketName))
	return !os.IsNotExist(err) && home.IsAt(f.lock, filepath.Join(dir, lockName))
}

func (f *folder) restore(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if path := filepath.Join(dir, lockName); !home.IsAt(f.lock, path) {
		lock, err := home.TryLock(path)
		if err != nil {
			return err
		}
		f.lock.Close()
		f.lock = lock
	}
	return f.listener.Restore(filepath.Join(dir, socketName))
}

// stayReachable puts the keeper's folder back when it is deleted. If the database
// went with it, nobody can see or end the tasks any more, so the keeper ends them.
func (k *keeper) stayReachable(f *folder) {
	changed := make(chan struct{}, 1)
	for {
		stop, err := home.Watch(k.dir(), func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
		for f.intact(k.dir()) {
			<-changed // for ever, if the system has no watch to spare
		}
		if err == nil {
			stop()
		}
		time.Sleep(removalDelay)
		if _, err := os.Stat(home.Home{Dir: k.Home}.Database()); errors.Is(err, os.ErrNotExist) {
			k.abandon()
			return
		}
		if f.restore(k.dir()) == nil {
			k.locked(func() { k.journal.torn = k.journal.rewrite(k.reports()) != nil })
		}
	}
}

// abandon ends all tasks, and with them the keeper.
func (k *keeper) abandon() {
	k.locked(func() {
		if k.daemon != nil {
			k.daemon.conn.Close()
		}
		k.abandoned = true
		for _, c := range k.late {
			c.closePipes()
		}
		for _, a := range k.attempts {
			go func() {
				<-a.launched
				a.end(task.Killed, DefaultGrace)
			}()
		}
	})
}
