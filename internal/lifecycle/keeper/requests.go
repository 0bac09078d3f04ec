package keeper

import (
	"encoding/json"
	"sync"

	"taskd/internal/crashpoint"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// handle never blocks: whatever may wait runs in a goroutine of its own.
func (k *keeper) handle(daemon *wire, r request) {
	answer := func(work func(reply *message) error) {
		reply := message{Seq: r.Seq}
		if err := work(&reply); err != nil {
			reply.Error = task.AsError(err)
		}
		if r.Seq != 0 {
			daemon.send(reply)
		}
		if reply.Link != "" && !k.serves(daemon) {
			output.RemoveLink(reply.Link) // made after removeLinks had looked
		}
	}
	a := k.find(r.Key)
	switch r.Op {
	case opStart:
		if a == nil && r.Start != nil {
			k.accept(r.Key, r.Start)
		}
	case opAck:
		k.acknowledge(r.Key, a)
	case opRecall:
		k.locked(k.giveBack)
		daemon.send(message{Seq: r.Seq})
	case opSettled:
		k.locked(func() { k.awaited = k.awaited[len(k.awaited)-1:] })
	case opRoom:
		k.setRoom(r.Room)
	case opUsage:
		daemon.send(message{Seq: r.Seq, Usage: k.usage.add(Usage{})})
	case opRetire:
		k.locked(func() { k.retiring = true })
	case opSnapshot:
		go answer(func(reply *message) error {
			reply.Reports = k.snapshot(r.Keys)
			return nil
		})
	default:
		if a != nil && r.Op == opPause {
			a.wantPaused.Store(r.Paused) // here, so that pause and resume keep their order
		}
		go answer(func(reply *message) error {
			switch {
			case r.Late:
				return k.serveLate(r, reply)
			case a == nil:
				return errUnknownAttempt
			}
			<-a.launched
			return a.serve(r, reply)
		})
	}
}

func (k *keeper) acknowledge(key Key, a *attempt) {
	switch {
	case key.Late:
		k.forgetLate(key)
	case a != nil && a.report().Exit != nil:
		crashpoint.Reach("keeper-acknowledged")
		if a.report().Output.OpenAt == "" {
			k.usage.add(Usage{Held: -a.output.Stored()})
		}
		k.locked(func() { delete(k.attempts, key) })
	default:
		k.locked(func() { delete(k.returned, key) })
	}
}

func (k *keeper) accept(key Key, start *Start) {
	crashpoint.Reach("keeper-asked")
	if encoded := start.Environment; !start.SameEnvironment {
		k.environment = sync.OnceValues(func() (environment task.Environment, readable bool) {
			err := json.Unmarshal(encoded, &environment)
			return environment, err == nil
		})
	}
	start.environment = k.environment
	k.locked(func() {
		if k.closed {
			return
		}
		k.awaited[len(k.awaited)-1] = key.Claim + 1
		if start.AheadUntil != 0 {
			k.hold(key, start)
		} else {
			k.admit(key, start)
		}
	})
}

// admit needs k.mu.
func (k *keeper) admit(key Key, start *Start) {
	a := &attempt{keeper: k, key: key, group: start.Group, slot: start.Slot, launched: make(chan struct{}), spawned: make(chan struct{}), ended: make(chan struct{})}
	k.attempts[key] = a
	k.running++
	// The output file comes after the spawn, and until then only the journal shows the
	// run to a restored database. A claim ahead is named in the exit before it.
	if start.AheadUntil == 0 {
		k.journal.append(a.report(), k.reports)
	}
	k.starts.put(func() { a.launch(start) })
}

func (k *keeper) snapshot(keys []Key) (reports []Report) {
	for _, key := range keys {
		if c := k.findLate(key.Task); key.Late && c != nil {
			report := k.flushLate(c)
			report.Key, report.Output.Marks = key, nil
			reports = append(reports, report)
		} else if a := k.find(key); a != nil {
			<-a.launched
			report := a.flushedReport()
			report.Output = a.output.Layout()
			report.Output.Marks = nil
			reports = append(reports, report)
		}
	}
	return reports
}

func (a *attempt) serve(r request, reply *message) error {
	switch r.Op {
	case opRead:
		report := a.flushedReport()
		report.Output, reply.Link = a.output.LayoutFor(r.Inode)
		if !r.Marks {
			report.Output.Marks = nil
		}
		reply.Reports = []Report{report}
	case opWatch:
		a.output.watched.Store(true)
		if a.output.Layout().Bytes > r.Beyond {
			a.output.tellWatcher()
		}
	case opKill:
		if a.stopFilling != nil {
			a.stopFilling()
		}
		<-a.spawned
		a.end(task.Killed, r.Wait)
		<-a.ended
	case opSignal:
		<-a.spawned
		a.signal(r.Signal)
	case opPause:
		a.applyPause()
	case opSend:
		<-a.spawned
		return a.input.send(r.Data, r.EOF, r.Wait)
	case opActivity:
		reply.Activity = a.activity()
	default:
		return task.Errorf(task.Unavailable, "this task runs under an older keeper, which cannot %s; try again with a new task", r.Op)
	}
	return nil
}
