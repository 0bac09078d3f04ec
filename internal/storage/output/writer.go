package output

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	spillSize  = 64 << 10
	spillDelay = 50 * time.Millisecond
	// A disk that is full on and off must not grow the layout without bound.
	maxGaps = 256
)

// Writer stores output within a quota. It never fails and never waits for room:
// what it cannot store, it counts.
type Writer struct {
	path    string
	scratch string // a folder on the same file system
	quota   int64
	changed func(growth int64) // called after each spill; it may call Shrink

	// flushing is shared by each Flush until changed has returned. It is taken
	// before spilling.
	flushing sync.RWMutex

	// spilling is held for a whole spill, which may copy a large file. It is
	// taken before mu.
	spilling sync.Mutex
	closed   bool

	// mu guards the fields below, and is never held for long. Changing them
	// takes both locks.
	mu     sync.Mutex
	buffer []byte
	file   *os.File // nil while it cannot be created
	layout Layout
	links  int
	fault  string
}

// NewWriter continues the output that prior describes. After each spill it calls
// changed with the number of bytes by which the file grew or shrank. A timer spills
// too, so those calls may overlap.
func NewWriter(path, scratch string, quota int64, prior Layout, changed func(growth int64)) *Writer {
	w := &Writer{path: path, scratch: scratch, quota: quota, changed: changed, layout: continued(path, prior)}
	_ = w.open() // each spill tries again
	return w
}

// continued returns what is left at path of the output that prior describes.
func continued(path string, prior Layout) (layout Layout) {
	if prior.Stored > 0 || prior.OpenAt != "" {
		if info, err := os.Stat(path); err == nil && info.Size() == prior.Stored && prior.OpenAt == "" {
			return prior
		}
		if measured, err := Measure(path, prior); err == nil {
			return measured
		}
	}
	layout.dropUpTo(prior)
	return layout
}

func (w *Writer) open() error {
	if w.file != nil {
		return nil
	}
	flags := 0
	if w.layout.Stored == 0 {
		flags = os.O_TRUNC
	}
	file, err := create(w.path, flags)
	w.update(func() { w.file = file })
	return err
}

func (w *Writer) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// spillWith runs work as the only spiller, after emptying the buffer.
func (w *Writer) spillWith(work func()) {
	w.spilling.Lock()
	before := w.layout
	if !w.closed {
		pending := w.buffer
		w.update(func() { w.buffer = nil })
		w.spill(pending)
		work()
	}
	after := w.layout
	w.spilling.Unlock()
	if after.Bytes != before.Bytes || after.Stored != before.Stored {
		w.changed(after.Stored - before.Stored)
	}
}

// Write takes more output. Calls must not overlap.
func (w *Writer) Write(p []byte) (int, error) {
	w.spilling.Lock()
	fits := len(w.buffer)+len(p) < spillSize && !w.closed
	if fits {
		if len(w.buffer) == 0 {
			time.AfterFunc(spillDelay, w.Flush)
		}
		w.update(func() { w.buffer = append(w.buffer, p...) })
	}
	w.spilling.Unlock()
	if !fits {
		w.spillWith(func() { w.spill(p) })
	}
	return len(p), nil
}

// Flush spills the buffer.
func (w *Writer) Flush() {
	w.mu.Lock()
	pending := len(w.buffer) > 0
	w.mu.Unlock()
	if pending {
		w.flushing.RLock()
		defer w.flushing.RUnlock()
		w.spillWith(func() {})
	}
}

// Shrink drops the middle of the file until about size bytes are left. It returns
// the bytes freed instead of calling changed, so changed may call it.
func (w *Writer) Shrink(size int64) (freed int64) {
	w.spilling.Lock()
	defer w.spilling.Unlock()
	before := w.layout.Stored
	if !w.closed && before > size {
		w.compact(split(size))
	}
	return before - w.layout.Stored
}

// Close spills what is left and returns the final layout. The file stays open
// until changed has heard of every spill, so that it can still call Shrink.
func (w *Writer) Close() Layout {
	w.Flush()
	w.flushing.Lock()
	defer w.flushing.Unlock()
	w.spillWith(func() {
		w.restore()
		w.closed = true
		w.file.Close()
	})
	return w.Layout()
}

// Discard removes the file. All that is written from now on goes nowhere.
func (w *Writer) Discard() {
	w.spilling.Lock()
	defer w.spilling.Unlock()
	w.closed = true
	w.file.Close()
	os.Remove(w.path)
	w.update(func() { w.buffer = nil })
}

// Layout describes what has been spilled so far.
func (w *Writer) Layout() Layout {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.layout.clone()
}

// Stored is the size of the file.
func (w *Writer) Stored() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.layout.Stored
}

// LayoutFor describes the output to a reader that has the file with this inode
// open. If that file has been replaced since, link names a new hard link to the
// one described, which the reader opens and removes.
func (w *Writer) LayoutFor(inode uint64) (layout Layout, link string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info, err := os.Stat(w.path); err == nil && Inode(info) != inode {
		w.links++
		link = filepath.Join(w.scratch, fmt.Sprintf("%s.%d%s", filepath.Base(w.path), w.links, LinkSuffix))
		if os.Link(w.path, link) != nil {
			link = w.path
		}
		link, _ = filepath.Abs(link)
	}
	return w.layout.clone(), link
}

// LinkSuffix ends the names of the links that LayoutFor makes.
const LinkSuffix = ".link"

// RemoveLink removes path if LayoutFor made it, and not if it is the output itself.
func RemoveLink(path string) {
	if filepath.Ext(path) == LinkSuffix {
		os.Remove(path)
	}
}

// Inode identifies a file for as long as it is open.
func Inode(info os.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

func (w *Writer) spill(p []byte) {
	if len(p) == 0 {
		return
	}
	if len(w.layout.Gaps) == 0 {
		room := max(0, min(w.quota-w.layout.Stored, int64(len(p))))
		w.store(p[:room])
		p = p[room:]
		if len(p) == 0 {
			return
		}
	}
	if w.layout.Stored+maxMarkerSize+int64(len(p)) > w.quota || len(w.layout.Gaps) >= maxGaps {
		head, tail := split(w.quota / 2)
		if int64(len(p)) >= tail {
			// The newest tail lies in p alone.
			skip := len(p) - int(tail)
			skip += nextLineStart(p[skip:])
			w.update(func() { w.layout.drop(p[:skip]) })
			p, tail = p[skip:], 0
		}
		if !w.compact(head, tail) {
			w.update(func() { w.layout.drop(p) })
			return
		}
	}
	w.store(p)
}

// store appends p to the file, behind the marker of a gap that it closes.
func (w *Writer) store(p []byte) {
	if len(p) == 0 {
		return
	}
	var marker []byte
	gap := w.layout.openGap()
	if gap != nil {
		marker = gap.marker()
		p = append(marker, p...)
	}
	written, err := 0, w.open()
	if err == nil {
		written, err = writeAt(w.file, p, w.layout.Stored)
	}
	w.noteFault(err)
	if written > 0 && written <= len(marker) {
		_ = w.file.Truncate(w.layout.Stored) // a marker is followed by output, or absent
	}
	w.update(func() {
		if written > len(marker) {
			w.layout.Stored += int64(len(marker))
			if gap != nil {
				gap.Resume = w.layout.Stored
			}
			w.layout.keep(p[len(marker):written])
		}
		w.layout.drop(p[max(written, len(marker)):])
	})
}

// writeAt returns how much was written, which File.WriteAt does not promise to
// get right when the disk fills in mid-write.
func writeAt(file *os.File, p []byte, offset int64) (int, error) {
	written := 0
	for written < len(p) {
		n, err := syscall.Pwrite(int(file.Fd()), p[written:], offset+int64(written))
		if err != nil && err != syscall.EINTR { //nolint:errorlint // a bare errno
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}
