package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/cluster/transfer"
	"taskd/internal/crashpoint"
	"taskd/internal/task"
)

// A result waits no longer than this for the brief that goes with it.
const copyTimeout = 10 * time.Second

// worker drives an exchange.Worker.
type worker struct {
	*session
	machine   *exchange.Worker
	transfers *transfer.Worker
	copying   chan struct{} // bounds the copies of output that are made at once

	copiesMu sync.Mutex // guards copies
	copies   map[string]task.Copy
}

func newWorker(s *session) *worker {
	w := &worker{session: s, copying: make(chan struct{}, runtime.NumCPU()), copies: map[string]task.Copy{}}
	w.transfers = w.newTransfers()
	return w
}

func (w *worker) begin(welcome protocol.Welcome, seen task.Position) exchange.Side {
	w.machine = exchange.NewWorker(w.id, welcome, seen)
	return w.machine
}

func (w *worker) readRoster(protocol.Roster) {}

func (w *worker) readAdvice(advice exchange.Advice) { w.machine.Advised(advice) }

func (w *worker) list() error {
	uids, err := w.link.store.Unsettled()
	w.machine.Changed(uids...)
	return err
}

func (w *worker) perform(action exchange.Action) error {
	engine := w.link.Engine
	switch a := action.(type) {
	case exchange.Load:
		found, err := w.load(a.UIDs)
		if err == nil {
			w.machine.Loaded(a, found, time.Now())
		}
		return err
	case exchange.Measure:
		groups, err := w.link.store.Groups()
		w.machine.Measured(exchange.Capacity{MaxRunning: engine.Sharing.MaxRunning(), Cores: runtime.NumCPU(), Groups: groups, Draining: w.link.now().member.Draining})
		return err
	case exchange.Announce:
		room, _ := json.Marshal(a)
		return w.Publish(protocol.ToHub(w.id, protocol.RoomVerb), room)
	case exchange.Prepare:
		arrivals, err := w.prepare(a)
		w.machine.Prepared(arrivals)
		return err
	case exchange.Admit:
		crashpoint.Reach("worker-committing")
		defer crashpoint.Reach("worker-committed")
		return w.admit(a)
	case exchange.Pause:
		if err := engine.PauseGuest(w.ctx, a.ID, a.Paused); !task.Conflict.Is(err) && !task.NotFound.Is(err) {
			return err
		}
	case exchange.Kill:
		go w.kill(a)
	case exchange.Copy:
		go w.makeCopy(a)
	case exchange.Remove:
		return w.remove(a)
	case exchange.Consult:
		var another bool
		err := w.askHub(protocol.AnotherVerb, [2]string{a.Owner, a.UID}, &another)
		if another {
			w.machine.PassOn(a.UID)
		}
		return err
	case exchange.Reported:
		return w.askHub(protocol.ReportedVerb, nil, nil)
	default:
		return fmt.Errorf("a worker cannot carry out %T", a)
	}
	return nil
}

// load finds what this machine knows of its guests, even of those whose task was removed.
func (w *worker) load(uids []string) (map[string]*exchange.Guest, error) {
	records, err := w.link.store.WithUIDs(uids)
	found := map[string]*exchange.Guest{}
	for i := 0; i < len(uids) && err == nil; i++ {
		if r := records[uids[i]]; r == nil {
			found[uids[i]], err = w.link.store.Owed(uids[i])
		} else if !r.Elsewhere() {
			found[r.UID] = &exchange.Guest{Guest: r.Guest.V, ID: r.ID, Group: r.Group, Slots: max(r.SlotCount(), 1), Started: r.Claimed(), Unsettled: r.Unsettled, Report: w.reportOf(r)}
			err = w.markPassedOn(r)
			found[r.UID].AwaitsTree = w.transfers.Awaits(r)
		}
	}
	return found, err
}

func (w *worker) kill(a exchange.Kill) {
	if err := w.link.Engine.KillGuest(w.ctx, a.ID, time.Duration(a.Grace)); err != nil && !task.NotFound.Is(err) {
		w.end(err)
	}
}

func (w *worker) remove(a exchange.Remove) error {
	guests, err := w.guestsOf(a.Owner, a.Tasks)
	if err != nil {
		return err
	}
	var ids []int64
	for i := range guests {
		ids = append(ids, guests[i].ID)
	}
	return w.link.Engine.RemoveGuests(w.ctx, ids)
}

// makeCopy runs beside the session, since the brief of a long output takes a while.
func (w *worker) makeCopy(a exchange.Copy) {
	var made task.Copy
	w.copying <- struct{}{}
	if r, err := w.link.store.Get(a.ID); err == nil {
		ctx, cancel := context.WithTimeout(w.ctx, copyTimeout)
		made = w.link.Reader.Copy(ctx, r, w.outputPath(&r))
		cancel()
	}
	<-w.copying
	w.copiesMu.Lock()
	w.copies[a.UID] = made
	w.copiesMu.Unlock()
	w.link.raise()
}

func (w *worker) catchUp() error {
	w.copiesMu.Lock()
	defer w.copiesMu.Unlock()
	for uid, made := range w.copies {
		w.machine.Copied(uid, made)
	}
	clear(w.copies)
	return nil
}
