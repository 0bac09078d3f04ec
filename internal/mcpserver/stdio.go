package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
)

const (
	maxMessageBytes = api.MaxRequestBytes
	// lastAnswerTimeout lets requests that were piped in be answered after the
	// input has ended. Clients wait 2 s for a server to exit.
	lastAnswerTimeout = 1500 * time.Millisecond
)

// stdio carries a message on each line. The SDK's own transport ends the session
// at the first malformed one; this one answers it and goes on.
type stdio struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message // closed at the end of the input
	answered chan struct{}
	closed   chan struct{}
	close    sync.Once

	writing sync.Mutex // guards out; apart from mu, so that a full pipe does not stop the reading
	out     io.Writer

	mu        sync.Mutex // guards the fields below
	pending   map[jsonrpc.ID]bool
	cancelled map[jsonrpc.ID]bool // those of pending that nobody waits for
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	return &stdio{
		in: bufio.NewReader(in), out: out, pending: map[jsonrpc.ID]bool{}, cancelled: map[jsonrpc.ID]bool{},
		messages: make(chan jsonrpc.Message), answered: make(chan struct{}, 1), closed: make(chan struct{}),
	}
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go s.receive()
	return s, nil
}

func (s *stdio) receive() {
	defer close(s.messages)
	defer s.awaitAnswers()
	for {
		line, err := s.readLine()
		if message := s.decode(line); message != nil {
			select {
			case s.messages <- message:
			case <-s.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps little more of a line than the limit.
func (s *stdio) readLine() (line []byte, err error) {
	for {
		part, err := s.in.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns nil for a line that is blank or that it has refused.
func (s *stdio) decode(line []byte) jsonrpc.Message {
	text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	switch {
	case len(line) > maxMessageBytes:
		s.refuse(text, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than the limit of %d MiB", maxMessageBytes>>20))
	case len(text) == 0:
	case !json.Valid(text):
		s.refuse(text, jsonrpc.CodeParseError, "the line is not valid JSON; send one message on each line")
	case text[0] != '{':
		s.refuse(text, jsonrpc.CodeInvalidRequest, "a message is one JSON object; batches are not supported")
	default:
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			s.refuse(text, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is not JSON-RPC 2.0: %.200s", err))
			return nil
		}
		if request, ok := message.(*jsonrpc.Request); ok {
			s.track(request)
		}
		return message
	}
	return nil
}

func (s *stdio) track(request *jsonrpc.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var cancellation mcp.CancelledParams
	if request.IsCall() {
		s.pending[request.ID] = true
	} else if request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &cancellation) == nil {
		if id, err := jsonrpc.MakeID(cancellation.RequestID); err == nil && s.pending[id] {
			s.cancelled[id] = true
		}
	}
}

func (s *stdio) wasCancelled(id jsonrpc.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cancelled[id]
}

func (s *stdio) refuse(text []byte, code int64, message string) {
	data, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": idIn(text), "error": jsonrpc.Error{Code: code, Message: message}})
	_ = s.writeLine(data) // the next answer fails too, and ends the session
}

// idIn finds the id in what can be read of a message, so that its sender is not
// left waiting. It is nil if there is none.
func idIn(text []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for {
		var value any
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		switch value.(type) {
		case string, json.Number:
			if key == "id" {
				return value
			}
		}
	}
}

func (s *stdio) awaitAnswers() {
	for timeout := time.After(lastAnswerTimeout); s.owesAnswers(); {
		select {
		case <-s.answered:
		case <-timeout:
			return
		}
	}
}

func (s *stdio) owesAnswers() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending) > 0
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, more := <-s.messages:
		if more {
			return message, nil
		}
	case <-s.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		defer s.settle(response.ID)
		// The SDK answers a cancelled request, which clients report as an error.
		if s.wasCancelled(response.ID) {
			return nil
		}
	}
	return s.writeLine(data)
}

func (s *stdio) settle(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, id)
	delete(s.cancelled, id)
	select {
	case s.answered <- struct{}{}:
	default:
	}
}

func (s *stdio) writeLine(data []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(data, '\n'))
	return err
}

func (s *stdio) Close() error {
	s.close.Do(func() { close(s.closed) })
	return nil
}

func (s *stdio) SessionID() string { return "" }
