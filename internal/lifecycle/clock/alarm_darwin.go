package clock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const sinceBoot = unix.CLOCK_MONOTONIC // which counts through sleep here

// The events of an alarm's queue.
const (
	timerEvent = iota + 1
	closeEvent
)

// Alarm rings at the time that is set, also if the machine has slept meanwhile.
// macOS does not say when the clock is changed.
type Alarm struct{ queue int }

// NewAlarm returns an alarm that is not set.
func NewAlarm(ring func()) (*Alarm, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, os.NewSyscallError("kqueue", err)
	}
	a := &Alarm{queue}
	a.change(unix.Kevent_t{Ident: closeEvent, Filter: unix.EVFILT_USER, Flags: unix.EV_ADD})
	go func() {
		defer unix.Close(queue)
		for events := make([]unix.Kevent_t, 1); ; ring() {
			_, err := unix.Kevent(queue, nil, events, nil)
			if err != nil && !errors.Is(err, unix.EINTR) || events[0].Ident == closeEvent {
				return
			}
		}
	}()
	return a, nil
}

// Set takes Unix nanoseconds, or 0 for never.
func (a *Alarm) Set(at int64) {
	a.change(unix.Kevent_t{Ident: timerEvent, Filter: unix.EVFILT_TIMER, Flags: unix.EV_DELETE})
	if at != 0 {
		a.change(unix.Kevent_t{
			Ident: timerEvent, Filter: unix.EVFILT_TIMER, Flags: unix.EV_ADD | unix.EV_ONESHOT,
			Fflags: unix.NOTE_ABSOLUTE | unix.NOTE_NSECONDS | unix.NOTE_MACH_CONTINUOUS_TIME, Data: at,
		})
	}
}

// Close ends the alarm.
func (a *Alarm) Close() {
	a.change(unix.Kevent_t{Ident: closeEvent, Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
}

func (a *Alarm) change(event unix.Kevent_t) {
	_, _ = unix.Kevent(a.queue, []unix.Kevent_t{event}, nil, nil) // there may be no timer to delete
}
