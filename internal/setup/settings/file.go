// Package settings edits another program's JSON or TOML settings. It splices the
// text, so that every byte outside the edited value stays as it was.
package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/sys/unix"

	"taskd/internal/task"
)

const (
	maxSize       = 64 << 20
	byteOrderMark = "\ufeff"
)

// Key leads to a value. An index of a JSON array is its number.
type Key []string

// With returns the key of a value below k.
func (k Key) With(names ...string) Key { return slices.Concat(k, names) }

func (k Key) String() string { return strings.Join(k, ".") }

// syntax is a file format. Its edits take text that decode has accepted.
type syntax interface {
	decode(text string) (map[string]any, error)
	set(text string, key Key, value any) (string, error)
	remove(text string, key Key) string
}

// File is a file and the edits that are to be made to it. It keeps its first error
// in Err, so that a caller makes all edits and checks once.
type File struct {
	Path string
	Err  error

	before, text string
	mark         string // a byte order mark, which text is without
	syntax       syntax // nil for a file that is only replaced whole
	values       map[string]any
}

// Open reads a file, which need not exist. Its name gives its format.
func Open(path string) *File {
	f := &File{Path: path}
	if f.Err = f.read(); f.Err != nil {
		return f
	}
	switch filepath.Ext(path) {
	case ".json", ".jsonc":
		f.syntax = jsonSyntax{}
	case ".toml":
		f.syntax = tomlSyntax{}
	default:
		return f
	}
	if strings.HasPrefix(f.text, "\xff\xfe") || strings.HasPrefix(f.text, "\xfe\xff") {
		f.fail(errors.New("it is saved as UTF-16, where UTF-8 is needed"))
		return f
	}
	var err error
	f.values, err = f.syntax.decode(f.text)
	f.fail(err)
	return f
}

func (f *File) read() error {
	file, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxSize+1))
	}
	switch {
	case err != nil:
		return task.Errorf(task.BadConfig, "cannot read the client's settings: %v", err)
	case len(data) > maxSize:
		return task.Errorf(task.TooLarge, "%s is larger than the limit of %d MiB", f.Path, maxSize>>20)
	}
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		f.mark = byteOrderMark
	}
	f.before = string(data[len(f.mark):])
	f.text = f.before
	return nil
}

func (f *File) fail(cause error) {
	if cause != nil && f.Err == nil {
		f.Err = task.Errorf(task.BadConfig, "cannot edit %s: %v; mend that and try again", f.Path, cause)
	}
}

// Get returns a value as encoding/json would decode it, or nil.
func (f *File) Get(key Key) any { return lookUp(f.values, key) }

func lookUp(value any, key Key) any {
	for _, name := range key {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[name]
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// String returns the text at key, or "".
func (f *File) String(key Key) string {
	text, _ := f.Get(key).(string)
	return text
}

// Strings returns the array at key, with "" for each element that is no text.
func (f *File) Strings(key Key) []string {
	texts := make([]string, f.Len(key))
	for i := range texts {
		texts[i] = f.String(key.With(strconv.Itoa(i)))
	}
	return texts
}

// Names returns the names in the object at key, sorted.
func (f *File) Names(key Key) []string {
	members, _ := f.Get(key).(map[string]any)
	return slices.Sorted(maps.Keys(members))
}

// Len returns the length of the array at key, or 0.
func (f *File) Len(key Key) int {
	items, _ := f.Get(key).([]any)
	return len(items)
}

// Set gives key a value, and makes the objects that lead to it. The index after an
// array's last adds to it.
func (f *File) Set(key Key, value any) {
	var decoded any
	encoded, err := json.Marshal(value)
	f.fail(cmp.Or(err, json.Unmarshal(encoded, &decoded)))
	if f.Err != nil || reflect.DeepEqual(f.Get(key), decoded) {
		return
	}
	text, err := f.syntax.set(f.text, key, value)
	f.fail(err)
	f.edit(text, key, decoded)
}

// Delete takes a value out, and with it the objects and arrays that held nothing else.
func (f *File) Delete(key Key) {
	if f.Err != nil || f.Get(key) == nil {
		return
	}
	_, inArray := f.Get(key[:len(key)-1]).([]any)
	var next any
	if i, _ := strconv.Atoi(key[len(key)-1]); inArray {
		next = f.Get(key[:len(key)-1].With(strconv.Itoa(i + 1)))
	}
	f.edit(f.syntax.remove(f.text, key), key, next)
}

// edit takes the new text only if it reads back as intended.
func (f *File) edit(text string, key Key, want any) {
	if f.Err != nil {
		return
	}
	var err error
	f.values, err = f.syntax.decode(text)
	if err != nil || !reflect.DeepEqual(f.Get(key), want) {
		f.fail(fmt.Errorf("%s, or a key above it, stands twice or is of another kind", key))
		return
	}
	f.text = text
}

// Text returns the content, with the edits so far.
func (f *File) Text() string { return f.text }

// Replace sets the whole content. With none, Save deletes the file.
func (f *File) Replace(text string) { f.text = text }

// Changed reports whether Save has something to do.
func (f *File) Changed() bool { return f.text != f.before }

// Diff gives the lines that the edits take out and put in. It leaves out those around
// them, which can hold the user's secrets.
func (f *File) Diff() (lines []string) {
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(f.before), "", []byte(f.text))), "\n@@")
	for line := range strings.Lines(hunks) {
		if line[0] == '-' || line[0] == '+' {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// Writable fails for a file that its owner has made read-only, which Save could still replace.
func (f *File) Writable() error {
	if err := unix.Access(f.Path, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return task.Errorf(task.BadConfig, "cannot write %s: %v; make it writable, or copy the lines that --dry-run shows", f.Path, err)
	}
	return nil
}

// Save replaces the file in one step. A symbolic link and the mode stay.
func (f *File) Save() error {
	if f.text == "" && f.syntax == nil {
		return os.Remove(f.Path)
	}
	path, mode := target(f.Path), fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if strings.HasPrefix(f.text, "#!/") && f.syntax == nil {
		mode |= 0o100
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".taskd-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(f.mark + f.text)
	if err = cmp.Or(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// target follows symbolic links, even to a file that does not exist yet. Open has
// refused a loop.
func target(path string) string {
	link, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(link) {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // the link was just read from it
		link = filepath.Join(dir, link)
	}
	return target(link)
}

// lineEnd is the one that the text uses.
func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// lineStart is where the line that holds offset begins.
func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }
