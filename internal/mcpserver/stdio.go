package mcpserver

import (
	"bufio"
	"context"
	"errors"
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

// stdio carries a message, or a batch of them, on each line.
//
// It stays in place of the SDK's transport, which ends the session at the first
// malformed line or batch with two notifications, and answers a request that was
// cancelled. TestSDKTransportStillFallsShort tries each.
type stdio struct {
	in       *bufio.Reader
	version  string               // of the handshake, if there was one; only receive uses it
	messages chan jsonrpc.Message // closed at the end of the input
	replies  *replies
	closed   chan struct{}
	close    sync.Once

	writing sync.Mutex // guards out
	out     io.Writer
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	s := &stdio{in: bufio.NewReader(in), out: out, messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
	s.replies = &replies{write: s.writeLine, pending: map[jsonrpc.ID]*pendingCall{}}
	return s
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go s.receive()
	return s, nil
}

func (s *stdio) receive() {
	defer close(s.messages)
	defer s.replies.await(lastAnswerTimeout)
	for {
		line, err := s.readLine()
		for _, message := range s.decode(line) {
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
		return s.replies.answer(response.ID, data)
	}
	return s.writeLine(data)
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
