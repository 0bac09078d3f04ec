package cluster_test

import (
	"net"
	"sync"
	"testing"
	"time"
)

// proxy carries one machine's connections to the hub.
type proxy struct {
	listener net.Listener
	target   string

	mu        sync.Mutex // guards the fields below
	down      bool
	silent    bool
	rate      int // bytes a second in each direction; 0 for no limit
	dials     int
	toMachine int // bytes
	conns     map[net.Conn]bool
}

func newProxy(t testing.TB, target string) *proxy {
	p := &proxy{listener: must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), target: target, conns: map[net.Conn]bool{}}
	t.Cleanup(func() {
		p.listener.Close()
		p.cut()
	})
	go func() {
		for {
			conn, err := p.listener.Accept()
			if err != nil {
				return
			}
			go p.carry(conn)
		}
	}()
	return p
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) carry(machine net.Conn) {
	hub, err := net.Dial("tcp", p.target) //nolint:noctx // cut ends it
	if err != nil {
		machine.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		machine.Close()
		hub.Close()
		return
	}
	p.conns[machine], p.conns[hub], p.dials = true, true, p.dials+1
	go p.pass(machine, hub, new(0))
	go p.pass(hub, machine, &p.toMachine)
}

func (p *proxy) pass(from, to net.Conn, carried *int) {
	buffer := make([]byte, 8<<10)
	for {
		n, err := from.Read(buffer)
		p.mu.Lock()
		silent, rate := p.silent, p.rate
		*carried += n
		if err != nil && !silent {
			delete(p.conns, to)
			to.Close()
		}
		p.mu.Unlock()
		if err != nil {
			return
		}
		if rate > 0 {
			time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
		}
		if !silent {
			_, _ = to.Write(buffer[:n]) // the other direction sees the failure
		}
	}
}

// set ends the connections that there are, unless the link goes silent.
func (p *proxy) set(down, silent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !silent && (down || p.silent) {
		for conn := range p.conns {
			conn.Close()
		}
		clear(p.conns)
	}
	p.down, p.silent = down, silent
}

// cut hangs up on both sides, now and on every new connection.
func (p *proxy) cut() { p.set(true, false) }

// silence loses all that is sent, and tells neither side.
func (p *proxy) silence() { p.set(false, true) }

func (p *proxy) heal() { p.set(false, false) }

// stall holds all traffic back for a while, and loses none.
func (p *proxy) stall(d time.Duration) {
	p.mu.Lock()
	time.AfterFunc(d, p.mu.Unlock)
}

func (p *proxy) slow(bitsPerSecond int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rate = bitsPerSecond / 8
}

// counts returns the connections so far, and the bytes that they have brought the machine.
func (p *proxy) counts() (dials, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dials, p.toMachine
}
