package warm

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"

	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
)

// state is what the last fill has put there. A file is trusted only while it has that stamp.
type state struct {
	Boot  string
	Files files
}

type filled struct {
	Stamp worktree.Stamp
	Hash  snapshot.Hash
}

// files are by path. Each task reads them, and gob would take a fifth of its time for that.
type files map[string]filled

// filledBytes are those of a stamp's five numbers and a hash. The path follows, and ends in a NUL.
const filledBytes = 5*8 + len(snapshot.Hash{})

func (all files) GobEncode() ([]byte, error) {
	data := make([]byte, 0, 2*filledBytes*len(all))
	for name, f := range all {
		for _, n := range [...]int64{f.Stamp.Changed, f.Stamp.Modified, f.Stamp.Size, int64(f.Stamp.Inode), int64(f.Stamp.Mode)} {
			data = binary.LittleEndian.AppendUint64(data, uint64(n))
		}
		data = append(append(append(data, f.Hash[:]...), name...), 0)
	}
	return data, nil
}

func (all *files) GobDecode(data []byte) error {
	*all = make(files, len(data)/(filledBytes+16))
	number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(data[8*i:])) }
	for len(data) > 0 {
		name, rest, whole := bytes.Cut(data[min(filledBytes, len(data)):], []byte{0})
		if !whole {
			return io.ErrUnexpectedEOF
		}
		stamp := worktree.Stamp{Changed: number(0), Modified: number(1), Size: number(2), Inode: uint64(number(3)), Mode: fs.FileMode(number(4))}
		(*all)[string(name)], data = filled{stamp, snapshot.Hash(data[5*8:])}, rest
	}
	return nil
}
