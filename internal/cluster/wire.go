package cluster

import (
	"math"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const (
	maxUnacked = 32 // publishes that are on their way; other machines' wait behind them
	// All that can arrive unasked fits in the channel: a window of the inbox, answers, offers and rosters.
	arrivalsSize = 8192
)

// Wire is a machine's use of one epoch's stream over one connection. It keeps no more than a
// window on its way in each direction. One goroutine owns it.
type Wire struct {
	Arrivals chan *nats.Msg // each goes to Take

	conn                    *nats.Conn
	replies                 string // starts the subjects on which pulls and publishes are answered
	lastAdvice, otherAdvice string
	epoch                   int64
	inbox                   string // the name of its consumer

	pull    protocol.PullRequest // what is left of the inbox's; zero if there is none
	large   bool                 // the inbox's next message needs a pull of its own
	drained bool

	unsent       []protocol.Publish
	unacked      map[string]sent // by the subject of the answer
	unackedBytes int
	count        int
}

type sent struct {
	to    protocol.Address
	bytes int
}

// Arrival is what Take makes of a message. At most one of its fields is set.
type Arrival struct {
	Message *protocol.Message // from the inbox
	Advice  *exchange.Advice
	Answer  *protocol.Message // the address of a publish, and its sequence or 0
	Drained bool
}

// NewWire is for the connection that the hub knows by this number.
func NewWire(conn *nats.Conn, machine string, number uint64) (*Wire, error) {
	w := &Wire{
		Arrivals: make(chan *nats.Msg, arrivalsSize), conn: conn, inbox: protocol.InboxConsumer(number),
		replies: protocol.StreamReplies(machine, number), lastAdvice: protocol.AdviceTo(machine, number, true),
		otherAdvice: protocol.AdviceTo(machine, number, false), unacked: map[string]sent{},
	}
	_, err := conn.ChanSubscribe(w.replies+">", w.Arrivals)
	return w, err
}

// Open begins to read the inbox.
func (w *Wire) Open(epoch int64) error {
	w.epoch = epoch
	return w.Flush()
}

// Send queues publishes. They are stored in their order.
func (w *Wire) Send(publishes []protocol.Publish) error {
	w.unsent = append(w.unsent, publishes...)
	return w.Flush()
}

// Expects reports whether the hub's store owes an answer.
func (w *Wire) Expects() bool { return !w.drained || len(w.unacked) > 0 }

// Flush sends what the windows have room for.
func (w *Wire) Flush() error {
	if w.pull.Batch == 0 {
		w.pull = protocol.PullRequest{Batch: math.MaxInt32, MaxBytes: protocol.WindowBytes, NoWait: !w.drained}
		if w.large {
			w.pull.Batch, w.pull.MaxBytes, w.large = 1, 0, false
		}
		if err := w.conn.PublishRequest(protocol.Pull(protocol.Stream(w.epoch), w.inbox), w.replies+"pull", w.pull.Encode()); err != nil {
			return err
		}
	}
	for ; len(w.unsent) > 0 && len(w.unacked) < maxUnacked && w.unackedBytes < protocol.WindowBytes; w.unsent = w.unsent[1:] {
		if err := w.send(&w.unsent[0]); err != nil {
			return err
		}
		w.unsent[0] = protocol.Publish{}
	}
	return nil
}

func (w *Wire) send(p *protocol.Publish) (err error) {
	if p.Report != nil {
		p.Report.SentAt = time.Now().UnixNano()
	}
	w.count++
	m := &nats.Msg{Subject: p.Subject(), Reply: w.replies + strconv.Itoa(w.count)}
	if m.Header, m.Data, err = p.Encode(w.epoch); err != nil {
		return err
	}
	w.unacked[m.Reply], w.unackedBytes = sent{p.Address, m.Size()}, w.unackedBytes+m.Size()
	return w.conn.PublishMsg(m)
}

// Take fails if the session cannot go on.
func (w *Wire) Take(raw *nats.Msg) (Arrival, error) {
	if publish, found := w.unacked[raw.Subject]; found {
		delete(w.unacked, raw.Subject)
		w.unackedBytes -= publish.bytes
		seq, err := protocol.ReadAck(raw.Data)
		return Arrival{Answer: &protocol.Message{Address: publish.to, Seq: seq}}, err
	}
	if raw.Subject == w.replies+"pull" {
		return w.takePullEnd(raw)
	}
	if raw.Subject == w.lastAdvice || raw.Subject == w.otherAdvice {
		return Arrival{Advice: &exchange.Advice{Offer: readAdvised(raw), Last: raw.Subject == w.lastAdvice}}, nil
	}
	m, valid := protocol.Decode(raw.Subject, raw.Header, raw.Data)
	meta, err := raw.Metadata()
	if !valid || err != nil {
		return Arrival{}, nil
	}
	m.Seq, m.StoredAt = meta.Sequence.Stream, meta.Timestamp.UnixNano()
	// The server ends a pull without a word if its batch or its bytes are used up exactly.
	w.pull.Batch--
	if w.pull.MaxBytes -= raw.Size(); w.pull.MaxBytes == 0 {
		w.pull.Batch = 0
	}
	return Arrival{Message: &m}, nil
}

func readAdvised(raw *nats.Msg) *protocol.Message {
	m, valid := protocol.Decode(raw.Header.Get(nats.JSSubject), raw.Header, raw.Data)
	seq, err := strconv.ParseUint(raw.Header.Get(nats.JSSequence), 10, 64)
	if m.Seq = seq; !valid || err != nil {
		return nil
	}
	return &m
}

func (w *Wire) takePullEnd(raw *nats.Msg) (Arrival, error) {
	ended := w.pull
	w.pull = protocol.PullRequest{}
	switch end := protocol.ReadPullEnd(raw.Header); {
	case end == protocol.NoRoom:
		w.large = ended.MaxBytes == protocol.WindowBytes
		return Arrival{}, nil
	case end == protocol.NoMore && !w.drained:
		w.drained = true
		return Arrival{Drained: true}, nil
	}
	return Arrival{}, task.Errorf(task.Unavailable, "the hub ended a pull (%s %s)", raw.Header.Get("Status"), raw.Header.Get("Description"))
}
