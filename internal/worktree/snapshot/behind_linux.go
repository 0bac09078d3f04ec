package snapshot

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

const writeBehindBytes = 8 << 20

// WriteBehind has the disk start on a long file as it is written, which shortens its sync.
func WriteBehind(file *os.File) io.Writer { return &behind{file: file} }

type behind struct {
	file  *os.File
	dirty int
}

func (b *behind) Write(data []byte) (int, error) {
	if b.dirty += len(data); b.dirty > writeBehindBytes {
		b.dirty = 0
		startWriting(b.file)
	}
	return b.file.Write(data)
}

func startWriting(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // the sync reports what fails
}
