package protocol

import (
	"encoding/json"
	"strings"
)

// PullRequest asks a consumer for messages. One that waits never expires, so an idle machine asks nothing.
type PullRequest struct {
	Batch    int  `json:"batch"`
	MaxBytes int  `json:"max_bytes,omitempty"`
	NoWait   bool `json:"no_wait,omitempty"`
}

// Encode spells the request as JetStream takes it.
func (p PullRequest) Encode() []byte {
	data, _ := json.Marshal(p)
	return data
}

// PullEnd is why JetStream has ended a pull before its batch was full.
type PullEnd int

// The ends of a pull.
const (
	Broken PullEnd = iota
	NoMore         // and it was not to wait
	NoRoom         // the next message does not fit in what is left of MaxBytes
)

// ReadPullEnd reads the header of the message that says so.
func ReadPullEnd(header map[string][]string) PullEnd {
	switch status := strings.Join(header["Status"], ""); {
	case status == "404" || status == "408":
		return NoMore
	case status == "409" && strings.Contains(strings.Join(header["Description"], ""), "MaxBytes"):
		return NoRoom
	}
	return Broken
}
