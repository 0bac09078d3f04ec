package clock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const sinceBoot = unix.CLOCK_BOOTTIME

// Alarm rings at the time that is set, and while one is, whenever the clock is changed.
type Alarm struct {
	fd   int
	file *os.File
}

// NewAlarm returns an alarm that is not set.
func NewAlarm(ring func()) (*Alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	a := &Alarm{fd, os.NewFile(uintptr(fd), "alarm")}
	go func() {
		for rings := make([]byte, 8); ; ring() {
			if _, err := a.file.Read(rings); err != nil && !errors.Is(err, unix.ECANCELED) {
				return
			}
		}
	}()
	return a, nil
}

// Set takes Unix nanoseconds, or 0 for never.
func (a *Alarm) Set(at int64) {
	flags := unix.TFD_TIMER_ABSTIME | unix.TFD_TIMER_CANCEL_ON_SET
	if at == 0 {
		flags = 0
	}
	_ = unix.TimerfdSettime(a.fd, flags, &unix.ItimerSpec{Value: unix.NsecToTimespec(at)}, nil) // ECANCELED sets it too
}

// Close ends the alarm.
func (a *Alarm) Close() { a.file.Close() }
