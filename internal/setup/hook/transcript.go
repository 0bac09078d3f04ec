package hook

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
)

const transcriptTail = 4 << 20

// openTail opens a client's transcript near its end.
func openTail(path string) (*os.File, error) {
	transcript, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := transcript.Stat(); err == nil {
		_, _ = transcript.Seek(max(info.Size()-transcriptTail, 0), io.SeekStart) // else all of it is read
	}
	return transcript, nil
}

// lastEntry decodes only the lines that hold mark.
func lastEntry[Entry any](lines [][]byte, mark string, wanted func(Entry) bool) (none Entry, found bool) {
	for _, line := range slices.Backward(lines) {
		var entry Entry
		if bytes.Contains(line, []byte(mark)) && json.Unmarshal(line, &entry) == nil && wanted(entry) {
			return entry, true
		}
	}
	return none, false
}
