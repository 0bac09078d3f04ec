package worktree

import (
	"context"
	"crypto/sha1" //nolint:gosec // git names its objects so
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Past these, a file that git has not hashed counts by its stamp. It is then taken
// for another file after any write, and for an edit.
const (
	maxHashedFileBytes = 8 << 20
	maxHashedBytes     = 64 << 20
)

// The modes of git's objects.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// A Fingerprint says which code a work tree holds.
type Fingerprint struct {
	Commit string // empty before the first
	// Clean says that the files are those of the commit, with none added, whatever is staged.
	Clean bool
	// Files is the same for two listings only if they have the same paths, modes and content.
	Files string
}

// hashed is the name that git would give a file while it has this stamp.
type hashed struct {
	stamp  stamp
	object string
}

// Fingerprint names the files of the tree's latest listing.
func (t *Tree) Fingerprint(ctx context.Context, l *Listing) (Fingerprint, error) {
	h := hasher{top: t.top, wide: len(l.Commit) == 2*sha256.Size, known: t.hashed, kept: map[string]hashed{}, left: maxHashedBytes}
	files, asCommit, clean := sha256.New(), sha256.New(), l.Commit != ""
	var line []byte
	for i := range l.Files {
		f := &l.Files[i]
		var object, content string
		var err error
		switch {
		case f.Inside != nil:
			var inner Fingerprint
			inner, err = t.nested[f.Path].Fingerprint(ctx, f.Inside)
			object, content, clean = inner.Commit, inner.Files, clean && inner.Clean
		case f.entry != nil && (f.Mode().IsDir() || f.entry.describes(f.stamp)):
			object = f.entry.object
		case !f.Mode().IsDir():
			object, err = h.object(ctx, f)
		}
		if err != nil {
			return Fingerprint{}, err
		}
		clean = clean && f.Tracked
		line = appendObject(line[:0], gitMode(f.Mode()), object, f.Path)
		asCommit.Write(line)
		if !f.Mode().IsDir() {
			// Git gives files that differ only in their line ends one name.
			line = binary.BigEndian.AppendUint64(line, uint64(f.Size()))
		}
		files.Write(append(line, content...))
	}
	t.hashed = h.kept
	// A partial clone may lack the commit's trees. Nothing then shows that it is clean.
	clean = clean && t.digestOf(ctx, l.Commit) == string(asCommit.Sum(nil))
	return Fingerprint{Commit: l.Commit, Clean: clean, Files: hex.EncodeToString(files.Sum(nil)[:16])}, nil
}

func gitMode(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return modeSubmodule
	case mode&fs.ModeSymlink != 0:
		return modeLink
	case mode&0o100 != 0:
		return modeExecutable
	}
	return modeFile
}

func appendObject(line []byte, mode, object, path string) []byte {
	return append(append(append(append(append(line, mode...), object...), ' '), path...), 0)
}

// digestOf sums up a commit's files. It is empty if they cannot be read.
func (t *Tree) digestOf(ctx context.Context, commit string) string {
	if t.committed.commit == commit {
		return t.committed.digest
	}
	out, err := git(ctx, t.top, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return ""
	}
	digest := sha256.New()
	var line []byte
	for _, record := range records(out) { // MODE TYPE OBJECT\tPATH
		head, path, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(head, " ")
		line = appendObject(line[:0], mode, head[strings.LastIndexByte(head, ' ')+1:], path)
		digest.Write(line)
	}
	t.committed.commit, t.committed.digest = commit, string(digest.Sum(nil))
	return t.committed.digest
}

// A hasher names the files that git's index does not describe, by their bytes on disk.
type hasher struct {
	top         string
	wide        bool // the repository uses SHA-256
	known, kept map[string]hashed
	left        int64
}

func (h *hasher) object(ctx context.Context, f *File) (string, error) {
	if known := h.known[f.Path]; known.stamp == f.stamp {
		h.kept[f.Path] = known
		return known.object, nil
	}
	if f.Size() > min(maxHashedFileBytes, h.left) {
		return fmt.Sprint(f.stamp), nil
	}
	h.left -= f.Size()
	path, settled := filepath.Join(h.top, f.Path), f.stamp.settled()
	sum := sha1.New() //nolint:gosec // as above
	if h.wide {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", f.Size())
	if err := copyContent(sum, path, f.stamp); os.IsPermission(err) {
		return fmt.Sprint(f.stamp), nil
	} else if err != nil {
		return "", err
	}
	if after, _ := lstat(path); after != f.stamp {
		return "", fmt.Errorf("%s changed while it was read", path)
	}
	object := hex.EncodeToString(sum.Sum(nil))
	if settled {
		h.kept[f.Path] = hashed{f.stamp, object}
	}
	return object, ctx.Err()
}

// copyContent neither follows a link nor waits for a pipe that has taken the file's place.
func copyContent(to hash.Hash, path string, listed stamp) error {
	if listed.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		to.Write([]byte(target))
		return err
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(to, file, listed.size)
	return err
}
