package hub

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"taskd/internal/cluster/exchange"
)

const markFile = "mark"

// mark holds an exchange.Mark and its checksum. Any that was ever written stays true until
// messages are deleted, so it is synced only before that.
type mark struct{ *os.File }

// openMark finds the zero mark in a file that is new or damaged.
func openMark(path string) (m mark, found exchange.Mark, err error) {
	if m.File, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return m, found, err
	}
	data, err := io.ReadAll(m)
	if content, sound := checked(data); sound {
		_, decodeErr := binary.Decode(content, binary.BigEndian, &found)
		err = errors.Join(err, decodeErr)
	}
	return m, found, err
}

func (m mark) write(now exchange.Mark) error {
	data, err := binary.Append(nil, binary.BigEndian, now)
	if err == nil {
		_, err = m.WriteAt(withChecksum(data), 0)
	}
	return err
}

func withChecksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// checked reads what withChecksum wrote.
func checked(data []byte) (content []byte, sound bool) {
	end := len(data) - crc32.Size
	if end <= 0 {
		return nil, false
	}
	return data[:end], crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
}
