package protocol

import (
	"bytes"
	"encoding/json"
	"strconv"

	"taskd/internal/task"
)

// The headers of a message in the stream.
const (
	// markHeader is on each. A message without it is an answer of the server that a
	// machine had sent there, by naming a subject as its reply address.
	markHeader = "Taskd"
	// orderHeader holds an Order, since a worker's inbox gives it no bodies.
	orderHeader = "Taskd-Order"

	// These are JetStream's.
	streamHeader    = "Nats-Expected-Stream"
	lastHeader      = "Nats-Expected-Last-Subject-Sequence"
	sizeHeader      = "Nats-Msg-Size" // in place of a body
	lastScopeHeader = lastHeader + "-Subject"
)

// The values of markHeader.
const (
	plain  = "plain"
	secret = "secret" // protocol 1 put an offer's variables in its body
)

// Message is one of the stream's. Its kind says which of Terms, Report and Order it has.
// One that no machine wrote has no kind.
type Message struct {
	Address
	Terms  *Terms
	Report *task.Report // nil if it cannot be read, and in a worker's inbox
	Order

	// The stream sets these.
	Seq      uint64
	StoredAt int64 // by the hub's clock
	Bytes    int   // of its body
	Secret   bool  // its bytes must be wiped from the disk
}

// Terms are the body of an offer. A worker that does not know a field fails the task, so
// a new one must be left out wherever it is not needed.
type Terms struct {
	Definition task.Definition `json:"definition"`
	InHome     task.Text       `json:"in_home,omitempty"`
	InWorkTree bool            `json:"in_work_tree,omitempty"`
	ID         int64           `json:"id"`
	From       string          `json:"from"`
	Attempts   []task.Attempt  `json:"attempts,omitempty"` // on other workers
	Output     *EarlierOutput  `json:"output,omitempty"`   // of those
	// HasVariables says that the hub keeps Env beside the stream.
	HasVariables bool        `json:"has_variables,omitempty"`
	Env          []task.Text `json:"env,omitempty"`

	Unreadable error `json:"-"`
}

// EarlierOutput is the size of an output that another worker has, and its end.
type EarlierOutput struct {
	Bytes    int64  `json:"bytes"`
	Newlines int64  `json:"newlines"`
	OpenLine bool   `json:"open_line,omitempty"`
	Tail     []byte `json:"tail,omitempty"`
}

// Order is what a message tells those who get no bodies: a worker, and the hub.
type Order struct {
	Grace  *task.Duration `json:"grace,omitempty"`
	Paused *bool          `json:"paused,omitempty"`
	Tasks  []string       `json:"tasks,omitempty"` // by UID
	Route  *Route         `json:"route,omitempty"`
	Hold   string         `json:"hold,omitempty"`   // of a claim: which record of the worker's it is for
	Again  bool           `json:"again,omitempty"`  // of an end: the task is passed on, and has not failed yet
	Passed *bool          `json:"passed,omitempty"` // of an end; nil if the task was killed or lost
	// Resumed is of a start: the sequence of the latest resume that the worker has carried out.
	Resumed uint64 `json:"resumed,omitempty"`
}

// Publish is a message for the stream.
type Publish struct {
	Message
	// After is the condition, if there is one: the sequence of the task's last message, or 0 for none.
	After *uint64
}

// Encode spells a publish, which only the stream of this epoch takes.
func (p *Publish) Encode(epoch int64) (header map[string][]string, body []byte, err error) {
	header = map[string][]string{markHeader: {plain}, streamHeader: {Stream(epoch)}}
	if p.After != nil {
		header[lastHeader], header[lastScopeHeader] = []string{strconv.FormatUint(*p.After, 10)}, []string{p.Exchange()}
	}
	switch p.Kind {
	case Offer:
		body, err = json.Marshal(p.Terms)
	case Claim, Start, End:
		body, err = json.Marshal(p.Report)
	}
	if order, _ := json.Marshal(p.Order); len(order) > len("{}") {
		header[orderHeader] = []string{string(order)}
	}
	return header, body, err
}

// Decode reads what Encode wrote. It reports whether the subject is one of the stream's.
func Decode(subject string, header map[string][]string, body []byte) (m Message, valid bool) {
	if m.Address, valid = ParseAddress(subject); len(header[markHeader]) == 0 {
		m.Kind = ""
		return m, valid
	}
	m.Secret, m.Bytes = header[markHeader][0] == secret, len(body)
	if size := header[sizeHeader]; len(size) > 0 {
		m.Bytes, _ = strconv.Atoi(size[0]) // it only tells what is large
	}
	if order := header[orderHeader]; len(order) > 0 && json.Unmarshal([]byte(order[0]), &m.Order) != nil {
		m.Order = Order{}
	}
	switch {
	case len(body) == 0 && m.Bytes > 0:
	case m.Kind == Offer:
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		m.Terms = &Terms{}
		m.Terms.Unreadable = decoder.Decode(m.Terms)
	case m.Kind == Claim || m.Kind == Start || m.Kind == End:
		if json.Unmarshal(body, &m.Report) != nil {
			m.Report = nil
		}
	}
	return m, valid
}

// JetStream's code for a condition that does not hold.
const wrongLastSequence = 10071

// ReadAck reads the answer to a publish. The sequence is 0 if its condition did not hold.
func ReadAck(data []byte) (seq uint64, err error) {
	var ack struct {
		Error *struct {
			Code        int    `json:"err_code"`
			Description string `json:"description"`
		} `json:"error"`
		Seq uint64 `json:"seq"`
	}
	switch {
	case json.Unmarshal(data, &ack) != nil:
		return 0, task.Errorf(task.Unavailable, "the hub's store is closed")
	case ack.Error == nil:
		return ack.Seq, nil
	case ack.Error.Code == wrongLastSequence:
		return 0, nil
	}
	return 0, task.Errorf(task.Unavailable, "the hub cannot store a message (%s)", ack.Error.Description)
}
