package keeper

import (
	"bytes"
	"encoding/json"
	"net"
	"sync"
	"syscall"
	"time"

	"taskd/internal/task"
)

// wire is one end of a connection. Sending never blocks, so neither process can
// stall the other.
type wire struct {
	conn  net.Conn
	in    *json.Decoder
	wake  chan struct{}
	later *time.Timer

	mu      sync.Mutex // guards the fields below
	pending *bytes.Buffer
	writing bool // the writer has taken lines that are not yet sent
	closed  bool
}

func newWire(conn net.Conn) *wire {
	w := &wire{conn: conn, in: json.NewDecoder(conn), wake: make(chan struct{}, 1), pending: new(bytes.Buffer)}
	w.later = time.AfterFunc(task.Forever, w.wakeWriter)
	w.later.Stop()
	go w.write()
	return w
}

func (w *wire) write() {
	defer w.conn.Close()
	for closed := false; !closed; {
		<-w.wake
		w.mu.Lock()
		lines := w.pending
		w.pending, w.writing, closed = new(bytes.Buffer), true, w.closed
		w.mu.Unlock()
		_, _ = lines.WriteTo(w.conn) // a broken connection shows at the reading end
		w.mu.Lock()
		w.writing = false
		w.mu.Unlock()
	}
}

func (w *wire) wakeWriter() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// add needs w.mu.
func (w *wire) add(item any) {
	if !w.closed {
		_ = json.NewEncoder(w.pending).Encode(item)
	}
}

// send leaves the writing to another goroutine, so that a burst shares one write.
func (w *wire) send(item any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.add(item)
	w.wakeWriter()
}

// sendNow writes what the socket has room for itself, which saves waking a thread.
func (w *wire) sendNow(item any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.add(item)
	if raw, err := w.conn.(syscall.Conn).SyscallConn(); err == nil && !w.writing {
		_ = raw.Write(func(fd uintptr) bool {
			n, _ := syscall.Write(int(fd), w.pending.Bytes())
			w.pending.Next(max(n, 0))
			return true
		})
	}
	if w.pending.Len() > 0 {
		w.wakeWriter()
	}
}

// sendWithin sends after a delay, unless something else has by then.
func (w *wire) sendWithin(delay time.Duration, item any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending.Len() == 0 {
		w.later.Reset(delay)
	}
	w.add(item)
}

// close hangs up after sending what is pending.
func (w *wire) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.wakeWriter()
}
