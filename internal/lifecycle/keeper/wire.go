package keeper

import (
	"bufio"
	"encoding/json"
	"net"
	"sync"
	"time"

	"taskd/internal/task"
)

// queue passes items to one consumer, and never makes a producer wait.
type queue[T any] struct {
	mu     sync.Mutex
	items  []T
	closed bool
	wake   chan struct{}
	later  *time.Timer
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{wake: make(chan struct{}, 1)}
	q.later = time.AfterFunc(task.Forever, func() { q.change(func() {}) })
	q.later.Stop()
	return q
}

func (q *queue[T]) put(item T) {
	q.change(func() { q.items = append(q.items, item) })
}

// putWithin wakes the consumer after a delay, unless something else has by then.
func (q *queue[T]) putWithin(delay time.Duration, item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) == 0 {
		q.later.Reset(delay)
	}
	q.items = append(q.items, item)
}

func (q *queue[T]) close() {
	q.change(func() { q.closed = true })
}

func (q *queue[T]) change(apply func()) {
	q.mu.Lock()
	if !q.closed {
		apply()
	}
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// consume hands over the items in order, until the queue is closed and empty.
func (q *queue[T]) consume(handle func([]T)) {
	for closed := false; !closed; {
		<-q.wake
		q.mu.Lock()
		items := q.items
		q.items, closed = nil, q.closed
		q.mu.Unlock()
		handle(items)
	}
}

// wire is one end of a connection. Sending never blocks, so neither process can
// stall the other.
type wire struct {
	conn net.Conn
	in   *json.Decoder
	out  *queue[any]
}

func newWire(conn net.Conn) *wire {
	w := &wire{conn: conn, in: json.NewDecoder(conn), out: newQueue[any]()}
	go func() {
		buffer := bufio.NewWriterSize(conn, 16<<10)
		encoder := json.NewEncoder(buffer)
		// A broken connection shows at the reading end.
		w.out.consume(func(items []any) {
			for _, item := range items {
				_ = encoder.Encode(item)
			}
			_ = buffer.Flush()
		})
		conn.Close()
	}()
	return w
}

func (w *wire) send(item any) { w.out.put(item) }

func (w *wire) sendWithin(delay time.Duration, item any) { w.out.putWithin(delay, item) }

// close hangs up after sending what is queued.
func (w *wire) close() { w.out.close() }
