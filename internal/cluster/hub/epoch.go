package hub

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
)

// probeTimeout is shorter than a machine waits for its welcome.
const probeTimeout = 20 * time.Second

// errNewEpoch has the server started again, without its store.
var errNewEpoch = errors.New("the epoch has ended")

// clearStore comes before the server starts, if the epoch has ended.
func (f Folder) clearStore() error {
	return errors.Join(f.variables().eraseAll(), os.RemoveAll(f.path(markFile)), os.RemoveAll(filepath.Join(f.Store(), tasksAccount)))
}

// openStream goes on with the epoch unless its stream may have lost anything. It returns the history with this run in it.
func (b *broker) openStream() (history exchange.History, err error) {
	history = b.state.History
	var found exchange.Store
	if b.mark, found.Mark, err = openMark(b.folder.path(markFile)); err != nil {
		return history, err
	}
	if len(history.Boots) == 0 {
		history = history.NextEpoch(time.Now().UnixNano())
		if b.stream, err = CreateStream(b.ctx, b.js, history.Epoch); err == nil {
			b.reader, err = b.stream.NewReader(b.ctx)
		}
	} else if err = b.readStore(&found); err == nil {
		if doubt := history.Doubt(found); doubt != "" {
			return history, errors.Join(errNewEpoch, b.endEpoch(exchange.History{Epoch: history.Epoch}, doubt))
		}
	}
	if err != nil {
		return history, err
	}
	kept, err := b.folder.variables().list()
	for _, key := range kept {
		b.hub.Keep(key, time.Now())
	}
	return history.Begin(found.Last, b.filesOf(history.Epoch), time.Now().UnixNano()), errors.Join(err, b.mark.write(b.hub.Mark()))
}

// readStore reads every message, since after a clean stop the server would not notice a damaged one.
func (b *broker) readStore(found *exchange.Store) (err error) {
	if b.stream, err = OpenStream(b.ctx, b.js, b.state.Epoch); err != nil || b.stream == nil {
		found.Missing = true
		return err
	}
	before, err := b.stream.State(b.ctx)
	if err == nil {
		b.reader, err = b.stream.NewReader(b.ctx)
	}
	if err != nil {
		return err
	}
	err = b.reader.Read(b.ctx, false, func(m protocol.Message, _ uint64) {
		if b.hub.Read(m, time.Now()); m.Seq <= found.Mark.Last {
			found.Held++
		}
	})
	if b.unreadable.Load() {
		found.Damaged = true
		return nil
	} else if err != nil {
		return err
	}
	after, err := b.stream.State(b.ctx)
	found.Last, found.Files = after.Last, b.filesOf(b.state.Epoch)
	found.Damaged = before.Lost != nil || after.Lost != nil || before.Messages != b.hub.Mark().Held
	return err
}

// audit finds damage that has come while the hub runs, by which a task would wait for ever.
func (b *broker) audit() {
	b.tidying.Lock()
	defer b.tidying.Unlock()
	var mark exchange.Mark
	if b.with(func(h *exchange.Hub) { mark = h.Mark() }); mark.Held == 0 {
		return
	}
	var held uint64
	reader, err := b.stream.NewReader(b.ctx)
	if err == nil {
		defer reader.Close(b.ctx)
		err = reader.Read(b.ctx, false, func(m protocol.Message, _ uint64) {
			if m.Seq <= mark.Last {
				held++
			}
		})
	}
	if err == nil && held < mark.Held {
		err = errors.New("it lacks messages")
	}
	b.fail("cannot read the stream", err)
}

// filesOf goes by when the mark and the stream's folder were made, which no copy keeps.
func (b *broker) filesOf(epoch int64) string {
	return bornAt(b.folder.path(markFile)) + " " + bornAt(filepath.Join(b.folder.Store(), tasksAccount, "streams", protocol.Stream(epoch)))
}

func (b *broker) endEpoch(ended exchange.History, why string) error {
	b.log.Warn("a new epoch begins: workers report what they hold, and any other task that was offered is lost", "why", why)
	b.updating.Lock()
	defer b.updating.Unlock()
	defer b.restart()
	if b.stopped {
		return nil // the next run finds the same
	}
	_, err := b.folder.update(func(s *state) error {
		s.History = ended
		return nil
	})
	return err
}

// checkStore writes to the stream, because one failed write stops it for good. Only
// a new start of the server mends that.
func (b *broker) checkStore() error {
	if err := b.folder.checkRoom(); err != nil {
		return err
	}
	if b.stream != nil {
		ctx, cancel := context.WithTimeout(b.ctx, probeTimeout)
		defer cancel()
		err := b.stream.Probe(ctx)
		if err == nil || b.ctx.Err() != nil {
			return err
		}
		b.log.Error("cannot write to the store", "error", err)
	}
	b.restart()
	return exchange.ErrRestarting
}
