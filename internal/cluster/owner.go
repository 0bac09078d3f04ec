package cluster

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/cluster/transfer"
	"taskd/internal/crashpoint"
	"taskd/internal/task"
)

// owner drives an exchange.Owner.
type owner struct {
	*session
	transfers   *transfer.Owner
	machine     *exchange.Owner
	traces      traces
	epoch       int64
	awaitRecall []chan struct{}
}

func (o *owner) subscribe() error {
	_, err := o.ChanSubscribe(protocol.RosterChanged, o.wire.Arrivals)
	return err
}

func (o *owner) begin(welcome protocol.Welcome, seen task.Position) exchange.Side {
	o.machine = exchange.NewOwner(o.id, o.number, welcome, seen, time.Now())
	o.epoch = welcome.Epoch
	o.adopt(welcome.Roster)
	o.link.removed.Store(true)
	return o.machine
}

func (o *owner) readAdvice(exchange.Advice) {}

func (o *owner) readRoster(roster protocol.Roster) {
	if o.machine.ReadRoster(roster) {
		o.adopt(roster)
	}
}

func (o *owner) adopt(roster protocol.Roster) {
	o.link.adoptRoster(o.connection, roster)
	if slices.Equal(o.member.KnownPools, roster.Pools) {
		return
	}
	o.member.KnownPools = roster.Pools
	o.link.update(func(s *status) { s.member = *o.member })
	if err := o.member.save(o.link.Home); err != nil {
		o.link.Log.Warn("cannot save the pools", "error", err)
	}
}

func (o *owner) catchUp() error {
	o.takeRecalls()
	if !o.link.removed.Swap(false) {
		return nil
	}
	removals, err := o.link.store.Removals()
	o.machine.Owe(removals)
	return err
}

func (o *owner) list() (err error) {
	o.machine.Listed(func(yield func(*exchange.Task) bool) {
		err = o.link.store.EachOffered(func(t *exchange.Task) { yield(t) })
	})
	return err
}

func (o *owner) perform(action exchange.Action) error {
	switch a := action.(type) {
	case exchange.Load:
		found, err := o.load(a.UIDs)
		if err != nil {
			return err
		}
		o.machine.Loaded(a, found)
		return o.takeChanged() // the rest of a commit that it has seen a part of
	case exchange.Record:
		crashpoint.Reach("owner-heard")
		if err := o.link.Engine.Sharing.Record(a); err != nil {
			return err
		}
		crashpoint.Reach("owner-recorded")
		return o.takeChanged() // or they would be read a second time
	case exchange.Traces:
		return o.traces.note(a)
	case exchange.Keep:
		return o.keep(a)
	case exchange.Allow:
		o.allow(a.Count)
	case exchange.Awaited:
		o.link.update(func(s *status) { s.Awaited = a })
		o.link.Engine.Sharing.WakeRemote()
	default:
		return fmt.Errorf("an owner cannot carry out %T", a)
	}
	return nil
}

func (o *owner) load(uids []string) (map[string]*exchange.Own, error) {
	records, err := o.link.store.WithUIDs(uids)
	if err != nil {
		return nil, err
	}
	found, readGroups, environments := map[string]*exchange.Own{}, sync.OnceValues(o.link.store.Groups), map[int64][]task.Text{}
	for _, uid := range uids {
		r := records[uid]
		if r == nil {
			continue
		}
		own := &exchange.Own{Task: r.AsOwned()}
		if r.State == task.Queued {
			groups, err := readGroups()
			if err != nil {
				return nil, err
			}
			own.GroupPaused = slices.ContainsFunc(groups, func(g task.Group) bool { return g.Paused && g.Name == r.Group })
		}
		if own.MayBeUnsent() {
			own.Route = protocol.Route{ID: r.ID, Priority: r.Priority, Slots: r.Slots, MaxFails: r.MaxFails, Machine: r.Machine}
			if own.Terms, err = o.termsOf(r, environments); err != nil {
				return nil, err
			}
			if own.Terms.Output, err = o.earlierOutput(r); err != nil {
				return nil, err
			}
		}
		if r.Phase == task.Offered {
			if own.Trace, err = o.traces.read(r.ID); err != nil {
				return nil, err
			}
		}
		if err := o.moveFiles(r, own); err != nil {
			return nil, err
		}
		found[uid] = own
	}
	return found, nil
}

// keep sends a window at a time.
func (o *owner) keep(list []protocol.Variables) error {
	for len(list) > 0 {
		var n int
		for size := 0; n < len(list) && size < protocol.WindowBytes; n++ {
			size += list[n].Size()
		}
		if err := o.askHub(protocol.KeepVerb, list[:n], nil); err != nil {
			return err
		}
		list = list[n:]
	}
	return nil
}
