package worktree

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
)

// An entry is a tracked path as git last saw it.
type entry struct {
	path      string
	object    string
	submodule bool
	seen      stamp // cut to 32 bits, as git stores it
}

// index is git's list of tracked files, with the stamp of the file that it was read from.
type index struct {
	stamp   stamp
	entries []entry
}

// refresh reads the index again if its file has changed.
func (x *index) refresh(ctx context.Context, top, path string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(top, path)
	}
	now, _ := lstat(path) // there is none before the first git add
	if x.entries != nil && now == x.stamp {
		return nil
	}
	settled := now.settled()
	out, err := git(ctx, top, "ls-files", "-z", "--stage", "--debug")
	if err != nil {
		return err
	}
	*x = index{entries: parseIndex(out, now)}
	if settled {
		x.stamp = now
	}
	return nil
}

// parseIndex reads entries of the form "MODE OBJECT STAGE\tPATH\0", each followed by
// indented lines of numbers. An entry whose numbers cannot be read has its file hashed.
func parseIndex(out string, written stamp) []entry {
	entries := []entry{}
	for out != "" {
		var record string
		record, out, _ = strings.Cut(out, "\x00")
		end := 0
		for strings.HasPrefix(out[end:], "  ") && strings.Contains(out[end:], "\n") {
			end += strings.IndexByte(out[end:], '\n') + 1
		}
		seen := parseStamp(out[:end])
		out = out[end:]
		head, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		// A conflict has a path several times.
		if len(fields) != 3 || !filepath.IsLocal(path) || len(entries) > 0 && entries[len(entries)-1].path == path {
			continue
		}
		// A file that is as young as the index may have been written again within the same tick.
		if seen.changed >= written.modified {
			seen = stamp{}
		}
		entries = append(entries, entry{strings.Clone(path), strings.Clone(fields[1]), fields[0] == modeSubmodule, seen})
	}
	return entries
}

// parseStamp reads "ctime: S:N mtime: S:N dev: N ino: N uid: N gid: N size: N flags: N".
func parseStamp(text string) stamp {
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == ':' })
	if len(words) < 16 || words[0] != "ctime" || words[3] != "mtime" || words[8] != "ino" || words[14] != "size" {
		return stamp{}
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(words[i], 10, 64)
		return n
	}
	return stamp{changed: number(1)*1e9 + number(2), modified: number(4)*1e9 + number(5), inode: uint64(number(9)), size: number(15)}
}

// describes reports whether the file is as it was when git hashed it. Unlike git it goes
// by nanoseconds, and pays no heed to assume-unchanged and skip-worktree.
func (e *entry) describes(now stamp) bool {
	return e.seen.changed == now.changed && e.seen.modified == now.modified &&
		uint32(e.seen.inode) == uint32(now.inode) && uint32(e.seen.size) == uint32(now.size)
}
