package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Versions of MCP are dates, so they compare as text.
const (
	lastWithBatches = "2025-03-26"
	// Up to here an error whose request has no readable id follows JSON-RPC, with
	// "id": null. Later versions leave the id out.
	lastWithNullID = "2025-06-18"
)

func (s *stdio) speaksUpTo(version string) bool { return s.version != "" && s.version <= version }

// decode returns the messages of a line, and answers those that it refuses.
func (s *stdio) decode(line []byte) (messages []jsonrpc.Message) {
	text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(text) == 0 {
		return nil
	}
	parts, fault := s.split(line, text)
	owed := s.replies.open(fault == nil && text[0] == '[')
	var refusals [][]byte
	if fault != nil {
		refusals = append(refusals, s.refusal(idIn(text), fault))
	}
	for _, part := range parts {
		message, err := decodeMessage(part)
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case err != nil:
			refusals = append(refusals, s.refusal(idIn(part), invalidRequest("the message is not JSON-RPC 2.0: %.200s", err)))
		case isRequest && request.IsCall() && !s.replies.expect(owed, request.ID):
			// With its id, this would be taken for the answer to the earlier request.
			refusals = append(refusals, s.refusal(nil, invalidRequest("the id %.60v is in use; give each request its own", fmt.Sprint(request.ID.Raw()))))
		case !isRequest || s.observe(request):
			messages = append(messages, message)
		}
	}
	_ = s.replies.complete(owed, refusals...) // the next answer fails too, and ends the session
	return messages
}

// split gives the members of a batch, or else the one message.
func (s *stdio) split(line, text []byte) (parts []json.RawMessage, fault *jsonrpc.Error) {
	switch {
	case len(line) > maxMessageBytes:
		return nil, invalidRequest("the message is larger than the limit of %d MiB", maxMessageBytes>>20)
	case !json.Valid(text):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not valid JSON; send one message on each line"}
	case text[0] != '[':
		return []json.RawMessage{text}, nil
	case !s.speaksUpTo(lastWithBatches):
		return nil, invalidRequest("a message is one JSON object; batches are not supported after MCP %s, or before initialize", lastWithBatches)
	case json.Unmarshal(text, &parts) != nil || len(parts) == 0:
		return nil, invalidRequest("the batch is empty")
	}
	return parts, nil
}

// decodeMessage also refuses the ids that MCP forbids. The SDK would take a
// request whose id is null for a notification, and round a fraction off.
func decodeMessage(text []byte) (jsonrpc.Message, error) {
	if text[0] != '{' {
		return nil, errors.New("a message is one JSON object")
	}
	message, err := jsonrpc.DecodeMessage(text)
	if _, isRequest := message.(*jsonrpc.Request); err != nil || !isRequest {
		return message, err
	}
	envelope := struct{ ID any }{ID: ""}
	if err := json.Unmarshal(text, &envelope); err != nil {
		return nil, err
	}
	_, isText := envelope.ID.(string)
	_, isInteger := wholeNumber(envelope.ID, -maxInteger, maxInteger)
	if !isText && !isInteger {
		return nil, errors.New("a request's id is a string or an integer, and a notification has none")
	}
	return message, nil
}

// observe notes the requests that change how others are answered. It holds back the
// cancellation of an unknown id, which the SDK applies late and so perhaps to a later request.
func (s *stdio) observe(request *jsonrpc.Request) (passOn bool) {
	switch request.Method {
	case "initialize":
		var handshake mcp.InitializeParams
		if s.version == "" && json.Unmarshal(request.Params, &handshake) == nil {
			s.version = handshake.ProtocolVersion
		}
	case "notifications/cancelled":
		var cancellation mcp.CancelledParams
		if json.Unmarshal(request.Params, &cancellation) != nil {
			break
		}
		if id, err := jsonrpc.MakeID(cancellation.RequestID); err == nil {
			return s.replies.cancel(id) || request.IsCall()
		}
	}
	return true
}

func invalidRequest(format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf(format, args...)}
}

func (s *stdio) refusal(id any, fault *jsonrpc.Error) []byte {
	response := map[string]any{"jsonrpc": "2.0", "error": fault}
	if id != nil || s.speaksUpTo(lastWithNullID) {
		response["id"] = id
	}
	data, _ := json.Marshal(response)
	return data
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
