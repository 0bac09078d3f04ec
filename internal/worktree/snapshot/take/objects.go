package take

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" //nolint:gosec // git names its objects so
	"crypto/sha256"
	"fmt"
	"hash"

	"taskd/internal/worktree/snapshot"
)

// blobHash gives git's name for so many bytes that are written to it, in a repository that has the object like.
func blobHash(like string, size int64) hash.Hash {
	sum := sha1.New() //nolint:gosec // as above
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	return sum
}

// looseObjects writes git's objects as files.
type looseObjects struct {
	packed bytes.Buffer
	packer *zlib.Writer
}

// add returns an entry with a path from .git.
func (l *looseObjects) add(batch *snapshot.Batch, name, kind, content string) (snapshot.Entry, error) {
	if l.packer == nil {
		l.packer, _ = zlib.NewWriterLevel(nil, zlib.NoCompression)
	}
	l.packed.Reset()
	l.packer.Reset(&l.packed)
	fmt.Fprintf(l.packer, "%s %d\x00%s", kind, len(content), content)
	l.packer.Close()
	sum, err := batch.AddBytes(l.packed.Bytes())
	return snapshot.Entry{Path: "objects/" + name[:2] + "/" + name[2:], Mode: 0o444, Size: int64(l.packed.Len()), Hash: sum}, err
}
