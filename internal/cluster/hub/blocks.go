package hub

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"

	"taskd/internal/cluster/protocol"
)

// A record in one of the server's block files is: its length, its sequence, a time, the
// subject's length, the subject, the header's length and the header if it has one, the body,
// and a hash. Two kinds of damage get past that hash. It does not cover the header's length.
// And the server first makes room for every sequence up to a record's, which can take all memory.
const (
	recordStart = 4 + 8 + 8 + 2
	recordHash  = 8
	hasHeader   = 1 << 31 // in the length
	isErased    = 1 << 63 // in the sequence
	isTombstone = 1 << 62
	// No hub is so many messages past its mark, and the server's room for them is bearable.
	mostPastMark = 1 << 24
)

// hasSoundBlocks looks for that damage before the server starts. Other damage is the server's to find.
func (f Folder) hasSoundBlocks(epoch int64) (bool, error) {
	mark, found, err := openMark(f.path(markFile))
	if err != nil {
		return false, err
	}
	defer mark.Close()
	folder := filepath.Join(f.Store(), tasksAccount, "streams", protocol.Stream(epoch), "msgs")
	entries, _ := os.ReadDir(folder) // a store that is missing is found later
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".blk" {
			continue
		}
		block, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil || !isSoundBlock(block, found.Last) {
			return false, err
		}
	}
	return true, nil
}

// isSoundBlock goes by the block's first sequence where the hub has no mark yet.
func isSoundBlock(block []byte, marked uint64) bool {
	for len(block) >= recordStart {
		flagged, seq := binary.LittleEndian.Uint32(block), binary.LittleEndian.Uint64(block[4:])
		length, number := int(flagged&^hasHeader), seq&^(isErased|isTombstone)
		if length < recordStart+recordHash || length > len(block) {
			break // a write that was cut short looks so too
		}
		if marked == 0 {
			marked = number
		}
		afterSubject := block[min(recordStart+int(binary.LittleEndian.Uint16(block[20:])), length):length]
		if number > marked+mostPastMark || flagged&hasHeader != 0 && seq&isErased == 0 && !startsWithHeader(afterSubject) {
			return false
		}
		block = block[length:]
	}
	return true
}

// startsWithHeader reports whether the stated length ends at the header's first empty line.
func startsWithHeader(rest []byte) bool {
	const end = "\r\n\r\n"
	return len(rest) > 4 && int(binary.LittleEndian.Uint32(rest)) == bytes.Index(rest[4:], []byte(end))+len(end)
}
