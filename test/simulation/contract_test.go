package simulation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"taskd/internal/cluster"
	"taskd/internal/cluster/exchange"
	jetHub "taskd/internal/cluster/hub"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// contract makes the same calls of the stream in memory and of JetStream, through the code that the programs use.
type contract struct {
	*testing.T
	random *rand.Rand
	model  *stream

	folder string
	server *server.Server
	conn   *nats.Conn
	real   *jetHub.Stream
	dials  uint64
	writer *cluster.Wire
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *contract) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *contract) same(what string, real, model any) {
	c.Helper()
	if !reflect.DeepEqual(real, model) {
		c.Fatalf("%s: JetStream gives\n%.2000s\nand the model\n%.2000s", what, fmt.Sprintf("%+v", real), fmt.Sprintf("%+v", model))
	}
}

func (c *contract) restart() {
	c.stop()
	c.server = must(server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: c.folder, JetStreamMaxStore: math.MaxInt64 / 2}))
	c.server.Start()
	c.conn = must(nats.Connect("", nats.InProcessServer(c.server), nats.Timeout(testkit.Timeout)))
	js := must(jetstream.New(c.conn, jetstream.WithDefaultTimeout(testkit.Timeout)))
	if c.real = must(jetHub.OpenStream(c.Context(), js, c.model.epoch)); c.real == nil {
		c.real = must(jetHub.CreateStream(c.Context(), js, c.model.epoch))
	}
	c.writer = c.dial("nobody", task.Submitter)
}

func (c *contract) stop() {
	if c.server != nil {
		c.conn.Close()
		c.server.Shutdown()
		c.server.WaitForShutdown()
	}
}

func (c *contract) dial(machine string, role task.Role) *cluster.Wire {
	c.dials++
	c.check(c.real.MakeInbox(c.Context(), &protocol.Member{ID: machine, Machine: task.Machine{Role: role}}, c.dials))
	wire := must(cluster.NewWire(c.conn, machine, c.dials))
	c.check(wire.Open(c.model.epoch))
	return wire
}

// await gives each arrival to wanted, until that has had enough.
func (c *contract) await(wire *cluster.Wire, wanted func(cluster.Arrival) bool) {
	for enough := false; !enough; c.check(wire.Flush()) {
		select {
		case raw := <-wire.Arrivals:
			enough = wanted(must(wire.Take(raw)))
		case <-time.After(testkit.Timeout):
			c.Fatal("JetStream does not answer")
		}
	}
}

func pick[T any](c *contract, from ...T) T { return from[c.random.IntN(len(from))] }

func (c *contract) publish() {
	var p protocol.Publish
	p.Address = protocol.Address{Owner: pick(c, "o1", "o2"), UID: pick(c, "A", "B", "C"), Party: pick(c, "w1", "w2")}
	switch p.Kind = pick(c, slices.Concat(protocol.KindsOf(task.Submitter), protocol.KindsOf(task.Worker))...); p.Kind {
	case protocol.Offer:
		p.Party, p.Terms, p.Route = protocol.OfferParty("a.b", pick[int64](c, 0, 7)), &protocol.Terms{ID: 7, HasVariables: true}, &protocol.Route{ID: 7}
	case protocol.Claim, protocol.Start, protocol.End:
		p.Report = &task.Report{State: task.Running, OutputPath: strings.Repeat("x", pick(c, 1, 1, 50_000, 2*protocol.WindowBytes))}
	case protocol.Kill, protocol.Pause, protocol.Remove:
		p.Order = protocol.Order{Grace: new(task.Duration(1)), Paused: new(false), Tasks: []string{"A"}}
	}
	last := c.model.lastOf(p.Key())
	p.After = pick(c, nil, nil, &last, new(uint64(0)), new(c.model.last))
	c.send(p)
}

func (c *contract) send(p protocol.Publish) {
	c.check(c.writer.Send([]protocol.Publish{p}))
	c.await(c.writer, func(a cluster.Arrival) bool {
		if a.Answer != nil {
			c.same("the answer to "+p.Subject(), a.Answer.Seq, c.model.publish(p, 0))
		}
		return a.Answer != nil
	})
}

// modelled leaves out what the model does not keep.
func modelled(m protocol.Message) protocol.Message {
	m.StoredAt, m.Bytes = 0, 0
	return m
}

func (c *contract) readInbox() {
	machine, role := pick(c, "o1", "o2"), task.Submitter
	if c.random.IntN(2) == 0 {
		machine, role = pick(c, "w1", "w2"), task.Worker
	}
	c.readInboxOf(machine, role)
}

func (c *contract) readInboxOf(machine string, role task.Role) {
	var cursor uint64
	wire := c.dial(machine, role)
	c.await(wire, func(a cluster.Arrival) bool {
		next, found := c.model.inbox(machine, role == task.Worker, cursor)
		if a.Message != nil {
			c.same("the inbox of "+machine, modelled(*a.Message), next)
			cursor = next.Seq
		} else if a.Drained {
			c.same("more in the inbox of "+machine, false, found)
		}
		return a.Drained
	})
	c.same("what is handed out", must(c.real.Inboxes(c.Context(), c.model.last))[c.dials], c.model.handedOut(machine, role == task.Worker, cursor))
}

func (c *contract) readAll() {
	var real, model []uint64
	reader := must(c.real.NewReader(c.Context()))
	defer reader.Close(c.Context())
	c.check(reader.Read(c.Context(), false, func(m protocol.Message, _ uint64) { real = append(real, m.Seq) }))
	for _, m := range c.model.messages {
		model = append(model, m.Seq)
	}
	c.same("the stream", real, model)
	c.same("its state", must(c.real.State(c.Context())), jetHub.StreamState{Last: c.model.last, Messages: uint64(len(model))})
}

func (c *contract) advise() {
	wire := c.dial("w3", task.Worker)
	advice := exchange.Advise{Worker: "w3", Connection: c.dials, Offer: 1 + c.random.Uint64N(c.model.last+1), Last: pick(c, true, false)}
	if len(c.model.messages) > 0 && pick(c, true, false) {
		advice.Offer = pick(c, c.model.messages...).Seq
	}
	c.check(c.real.Advise(advice))
	c.await(wire, func(a cluster.Arrival) bool {
		if a.Advice != nil && a.Advice.Offer != nil {
			a.Advice.Offer = new(modelled(*a.Advice.Offer))
		}
		if a.Advice != nil {
			c.same("advice", *a.Advice, exchange.Advice{Offer: c.model.get(advice.Offer), Last: advice.Last})
		}
		return a.Advice != nil
	})
}

func (c *contract) delete() {
	if len(c.model.messages) == 0 {
		return
	}
	m := pick(c, c.model.messages...)
	t := pick(c, exchange.Tidying{Wipe: []uint64{m.Seq}}, exchange.Tidying{Erase: []uint64{m.Seq}}, exchange.Tidying{Erase: []uint64{c.model.last}},
		exchange.Tidying{Floor: m.Seq + 1}, exchange.Tidying{Purge: []exchange.Purge{{Exchange: m.Key(), Through: m.Seq}}})
	if m.Kind == protocol.Offer {
		m.UID = "R"
		t = pick(c, t, exchange.Tidying{Recalls: []exchange.Recalled{{Recall: m.Address, Before: m.Seq + pick[uint64](c, 1, 9)}}})
	}
	c.same(fmt.Sprintf("whether %+v can be done", t), c.real.Delete(c.Context(), t) == nil, c.model.delete(t))
}

func newContract(t *testing.T, seed uint64) *contract {
	c := &contract{T: t, random: rand.New(rand.NewPCG(seed, 0)), model: &stream{epoch: 1}, folder: t.TempDir()}
	t.Cleanup(c.stop)
	c.restart()
	return c
}

func TestTheStreamInMemoryIsJetStream(t *testing.T) {
	c := newContract(t, *firstSeed)
	calls := slices.Concat(slices.Repeat([]func(){c.publish}, 24), slices.Repeat([]func(){c.delete, c.readInbox, c.readAll, c.advise}, 3), []func(){c.restart})
	for range 600 {
		pick(c, calls...)()
	}
	c.readAll()
}

// The server says nothing when a pull's bytes are used up exactly.
func TestAnInboxGoesOnAfterAMessageThatFillsItsWindow(t *testing.T) {
	c := newContract(t, 1)
	end := func(owner string, size int) protocol.Publish {
		address := protocol.Address{Owner: owner, UID: "A", Kind: protocol.End, Party: "w1"}
		return protocol.Publish{Message: protocol.Message{Address: address, Report: &task.Report{OutputPath: strings.Repeat("x", size)}}}
	}
	c.send(end("o1", 1000))
	c.send(end("o1", 1))
	around := (<-c.dial("o1", task.Submitter).Arrivals).Size() - 1000
	for i, owner := range []string{"o2", "o3", "o4"} {
		c.send(end(owner, protocol.WindowBytes-around-1+i))
		c.send(end(owner, 1))
		c.readInboxOf(owner, task.Submitter)
	}
}
