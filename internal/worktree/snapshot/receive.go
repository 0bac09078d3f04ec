package snapshot

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"os"

	"taskd/internal/task"
)

const (
	// So many pages are fetched at a time, and then their content. That is also how often small files are committed.
	pagesAtOnce = 64
	mostWants   = 2048
	// What has come is committed after so many bytes, lest a kill take it.
	commitBytes = 64 << 20
)

// ErrGarbled is for bytes that are not those of the snapshot. Their sender should Verify it.
var ErrGarbled = task.Errorf(task.Damaged, "a file of the snapshot was damaged before it got here")

// A Receiver brings a snapshot into a store. It wants only what the store lacks, so a new one
// goes on where another has stopped. It is for one goroutine at a time.
type Receiver struct {
	id    Hash
	lane  string
	hold  io.Closer
	batch *Batch

	root        []byte
	pages       []pageRef
	nextPage    int
	heldPages   [][]byte // that wait for their content
	queue       []wanted
	queued      map[Hash]bool
	awaited     int64 // bytes of the queue's content, when it was made
	uncommitted int64

	// These are of the first in the queue.
	data []byte
	part *os.File
	out  io.Writer
	sum  hash.Hash

	// Done and Total are bytes of content. What was here already is done.
	Done, Total int64
}

type wanted struct {
	Want
	hash Hash
	size int64 // of content
}

// Receive starts a receiver, which its user closes. Two that are at work in a store need different lanes.
func (s Store) Receive(id Hash, lane string) (*Receiver, error) {
	hold, err := s.Hold()
	if err != nil {
		return nil, err
	}
	r := &Receiver{id: id, lane: lane, hold: hold, batch: s.Batch(), queued: map[Hash]bool{}}
	if !s.Has(id) {
		r.queue = []wanted{{hash: id}}
	}
	return r, nil
}

// Wants returns what is to come next, as far as it fills about so many bytes. It is empty once the snapshot is in the store.
func (r *Receiver) Wants(most int) (wants []Want) {
	for i := 0; i < len(r.queue) && i < mostWants && most > 0; i++ {
		wants, most = append(wants, r.queue[i].Want), most-int(r.queue[i].size-r.queue[i].Offset)
	}
	return wants
}

// Beyond returns the rest of the file that comes next, after so many more of its bytes. It is empty if that has no more.
func (r *Receiver) Beyond(bytes int) []Want {
	if len(r.queue) == 0 || r.queue[0].Offset+int64(bytes) >= r.queue[0].size {
		return nil
	}
	w := r.queue[0].Want
	w.Offset += int64(bytes)
	return []Want{w}
}

// Take takes what Serve made of Wants and Beyond, in their order. After an error the receiver is only to be closed.
func (r *Receiver) Take(pieces []byte) (err error) {
	if len(pieces) == 0 {
		return ErrGarbled
	}
	for d := (decoder{rest: pieces}); d.more() && err == nil; {
		size := d.number()
		data := d.bytes(d.number())
		if d.failed || len(r.queue) == 0 {
			return ErrGarbled
		}
		err = r.takePiece(size, data)
	}
	for err == nil && len(r.queue) == 0 && !r.batch.store.Has(r.id) {
		err = r.advance()
	}
	if err == nil && r.uncommitted > commitBytes {
		r.uncommitted, err = 0, r.batch.Commit()
	}
	return err
}

func (r *Receiver) takePiece(size int64, data []byte) error {
	w := &r.queue[0]
	isList, end := w.Entry == 0, w.Offset+int64(len(data))
	if end > size || end < size && len(data) == 0 || isList && size > mostListBytes || !isList && size != w.size {
		return ErrGarbled
	}
	if !isList {
		r.Done, r.uncommitted = r.Done+int64(len(data)), r.uncommitted+int64(len(data))
	}
	if !isList && (w.Offset > 0 || end < size) {
		return r.takePart(w, data)
	}
	if w.Offset = end; isList {
		r.data = append(r.data, data...)
		data = r.data
	}
	if end < size {
		return nil
	} else if sha256.Sum256(data) != w.hash {
		return ErrGarbled
	}
	r.queue, r.data = r.queue[1:], nil
	switch {
	case !isList:
		return r.batch.put(w.hash.String(), data)
	case w.Page == 0:
		return r.takeRoot(data)
	}
	return r.takePage(w.Page, data)
}

func (r *Receiver) partPath(h Hash) string { return r.batch.store.Path("tmp", h.String()+"."+r.lane) }

// takePart adds to a file that takes several pieces.
func (r *Receiver) takePart(w *wanted, data []byte) (err error) {
	if r.part == nil {
		if r.part, err = os.OpenFile(r.partPath(w.hash), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
			return err
		}
		r.out, r.sum = WriteBehind(r.part), sha256.New()
		if _, err := io.CopyN(r.sum, r.part, w.Offset); err != nil {
			return err
		}
	}
	if err := writeHashing(r.out, r.sum, data); err != nil {
		return err
	}
	if w.Offset += int64(len(data)); w.Offset < w.size {
		return nil
	}
	err = errors.Join(r.part.Truncate(w.size), r.part.Close())
	if r.part, r.queue = nil, r.queue[1:]; err == nil && Hash(r.sum.Sum(nil)) != w.hash {
		err = ErrGarbled
	}
	if err != nil {
		os.Remove(r.partPath(w.hash))
		return err
	}
	r.batch.adopt(w.hash.String(), r.partPath(w.hash))
	return nil
}

func (r *Receiver) takeRoot(root []byte) (err error) {
	r.root = root
	r.pages, err = decodeRoot(root)
	for _, p := range r.pages {
		r.Total += p.bytes
	}
	return err
}

func (r *Receiver) takePage(number int, page []byte) error {
	entries, err := decodePage(nil, page)
	r.heldPages = append(r.heldPages, page)
	var lacking int64
	for i, e := range entries {
		if e.Mode.IsDir() || r.queued[e.Hash] || r.batch.has(e.Hash.String()) {
			r.Done += e.Size
			continue
		}
		w := wanted{Want{Page: number, Entry: i + 1}, e.Hash, e.Size}
		if e.Size > smallBytes {
			if info, err := os.Stat(r.partPath(e.Hash)); err == nil {
				w.Offset = min(info.Size(), e.Size)
			}
		}
		r.queue, r.queued[e.Hash], r.Done = append(r.queue, w), true, r.Done+w.Offset
		lacking += e.Size - w.Offset
	}
	if r.awaited += lacking; err != nil {
		return err
	}
	return CheckRoom(string(r.batch.store), r.awaited)
}

// advance commits the pages whose content has come, and wants the next. The root comes last.
func (r *Receiver) advance() error {
	for _, page := range r.heldPages {
		if err := r.batch.put(Hash(sha256.Sum256(page)).String()+pageKind, page); err != nil {
			return err
		}
	}
	arrived := r.heldPages != nil
	r.heldPages, r.awaited = nil, 0
	clear(r.queued)
	for ; r.nextPage < len(r.pages) && len(r.queue) < pagesAtOnce; r.nextPage++ {
		if p := r.pages[r.nextPage]; r.batch.has(p.hash.String() + pageKind) {
			r.Done += p.bytes
		} else {
			r.queue = append(r.queue, wanted{Want: Want{Page: r.nextPage + 1}, hash: p.hash})
		}
	}
	if len(r.queue) == 0 {
		if err := r.batch.put(r.id.String()+rootKind, r.root); err != nil {
			return err
		}
	} else if !arrived {
		return nil
	}
	r.uncommitted = 0
	return r.batch.Commit()
}

// Close keeps what has come, for the next receiver.
func (r *Receiver) Close() {
	if r.part != nil {
		r.part.Close()
	}
	_ = r.batch.Commit() // or it comes again
	r.hold.Close()
}
