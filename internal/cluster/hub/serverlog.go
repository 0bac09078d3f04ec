package hub

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
)

// serverLog passes on the server's warnings, among them every denied publish, and
// keeps the reason for which it gave up.
type serverLog struct {
	log         *slog.Logger
	fatal       atomic.Pointer[string]
	storeFailed func()
	unreadable  func()
}

func (l *serverLog) Noticef(string, ...any) {}
func (l *serverLog) Debugf(string, ...any)  {}
func (l *serverLog) Tracef(string, ...any)  {}

// Warnf leaves out the warning about clients that start without TLS, of which there are none.
func (l *serverLog) Warnf(layout string, args ...any) {
	if !strings.Contains(layout, "TLS Handshake First") {
		l.log.Warn(fmt.Sprintf(layout, args...))
	}
}

// Errorf is the only place where a failed write or read shows: the publish or pull just gets no answer.
func (l *serverLog) Errorf(layout string, args ...any) {
	text := fmt.Sprintf(layout, args...)
	l.log.Error(text)
	if strings.Contains(text, "critical write error") {
		l.storeFailed()
	} else if strings.Contains(text, "error looking up message") {
		l.unreadable()
	}
}

func (l *serverLog) Fatalf(layout string, args ...any) {
	l.fatal.Store(new(fmt.Sprintf(layout, args...)))
}
