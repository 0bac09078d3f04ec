package protocol

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"strings"

	"taskd/internal/task"
)

const (
	tokenPrefix = "taskd1_"
	// SecretBytes is the length of a token's secret.
	SecretBytes = 16
)

// Token lets a machine find its hub, know it, and be let in.
type Token struct {
	Address string
	Pin     []byte // of the hub's certificate
	Secret  []byte
}

// Pin is the hash by which machines know a certificate.
func Pin(certificate []byte) []byte {
	sum := sha256.Sum256(certificate)
	return sum[:]
}

// String is one word, with a checksum that tells a slip in copying from a wrong hub.
func (t Token) String() string {
	data := append(append(append([]byte{}, t.Pin...), t.Secret...), t.Address...)
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// ParseToken reads what String wrote, also from a file with a BOM or wrapped lines.
func ParseToken(text string) (Token, error) {
	encoded, found := strings.CutPrefix(strings.Join(strings.Fields(strings.TrimPrefix(text, "\ufeff")), ""), tokenPrefix)
	if !found {
		return Token{}, task.Errorf(task.Invalid, "that is not a token, which starts with %s; make one on the hub with `taskd-hub invite worker` or `taskd-hub invite submitter`", tokenPrefix)
	}
	data, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	const address = sha256.Size + SecretBytes
	end := len(data) - crc32.Size
	if err != nil || end <= address || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return Token{}, task.Errorf(task.Invalid, "the token is cut short or mistyped; copy all that `taskd-hub invite` printed")
	}
	return Token{Pin: data[:sha256.Size], Secret: data[sha256.Size:address], Address: string(data[address:end])}, nil
}
