package exchange

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

// pool is a hub with the workers A and B, whose pool has a group of two slots.
type pool struct {
	*Hub
	now    time.Time
	offers map[uint64]protocol.Address
	had    map[string]int
	seq    uint64
}

func newPool() *pool {
	p := &pool{Hub: NewHub(), now: time.Unix(1, 0), offers: map[uint64]protocol.Address{}, had: map[string]int{}}
	var roster protocol.Roster
	for _, name := range []string{"A", "B"} {
		roster.Members = append(roster.Members, protocol.Member{ID: name, Machine: task.Machine{Name: name, Role: task.Worker, Pools: []string{"gpu"}}})
	}
	p.SetMembers(roster)
	p.Open(History{}.Begin(0, "", 1))
	for _, m := range roster.Members {
		p.Connect(m.ID, 1, p.now)
		_, _ = p.Welcome(m.ID, 1, p.now)
	}
	return p
}

func (p *pool) read(address protocol.Address, order protocol.Order) {
	p.seq++
	p.offers[p.seq] = address
	p.Read(protocol.Message{Address: address, Order: order, Seq: p.seq}, p.now)
}

// offer takes the owner from the first letter of each name.
func (p *pool) offer(route protocol.Route, names ...string) {
	for _, name := range names {
		route.ID = int64(p.seq)
		p.read(protocol.Address{Owner: name[:1], UID: name, Kind: protocol.Offer, Party: protocol.OfferParty("gpu", 1)}, protocol.Order{Route: &route})
	}
}

func (p *pool) report(worker string, kind protocol.Kind, passed *bool, names ...string) {
	for _, name := range names {
		p.read(protocol.Address{Owner: name[:1], UID: name, Kind: kind, Party: worker}, protocol.Order{Passed: passed})
	}
}

// free has a worker tell of its room, and returns the advice that follows.
func (p *pool) free(worker string, slots int, declined ...uint64) string {
	p.Room(worker, protocol.Room{Connection: 1, Had: p.had[worker], Total: 9, Declined: declined, Groups: map[string]protocol.Group{"gpu": {Free: slots, Slots: 2}}})
	var given []string
	for _, a := range p.Advise(p.now) {
		p.had[a.Worker]++
		given = append(given, a.Worker+":"+p.offers[a.Offer].UID+map[bool]string{true: "!"}[a.Last])
	}
	return strings.Join(given, " ")
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %q, want %q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestAdviceGoesByTurnsThenPriorityThenAge(t *testing.T) {
	p := newPool()
	p.free("B", 0)
	p.offer(protocol.Route{}, "x1", "x2", "x3")
	p.offer(protocol.Route{Priority: 1}, "x4")
	p.offer(protocol.Route{Priority: -1}, "y1", "y2")
	expect(t, "first", p.free("A", 2), "A:x4 A:y1")
	p.report("A", protocol.Claim, nil, "x4", "y1")
	expect(t, "ahead", p.Ahead("x", []string{"x1", "x2", "x3", "x4"}), "map[x1:0 x2:2 x3:3]")
	expect(t, "next", p.free("A", 2), "A:x1 A:y2")
}

func TestAdviceThatIsOnItsWayTakesRoom(t *testing.T) {
	p := newPool()
	p.offer(protocol.Route{}, "x1", "x2", "x3")
	expect(t, "first", p.free("A", 1), "A:x1!")
	p.had["A"] = 0
	expect(t, "before it has come", p.free("A", 1), "")
	expect(t, "another worker", p.free("B", 1), "B:x2")
	p.now = p.now.Add(adviceTimeout)
	expect(t, "when it is not followed", p.free("B", 1), "B:x1")
}

func TestOneWorkerGathersSlotsForALargeTask(t *testing.T) {
	p := newPool()
	p.free("B", 0)
	p.offer(protocol.Route{Slots: new(2)}, "xlarge")
	p.offer(protocol.Route{}, "x1", "x2")
	expect(t, "the one that gathers", p.free("A", 1), "")
	expect(t, "the other", p.free("B", 1), "B:x1")
	expect(t, "once they are free", p.free("A", 2), "A:xlarge")
}

func TestAnOfferThatIsDeclinedGoesToAnotherAndAtLastFails(t *testing.T) {
	p := newPool()
	p.free("B", 0)
	p.offer(protocol.Route{}, "x1")
	expect(t, "first", p.free("A", 1), "A:x1")
	expect(t, "while the other is busy", p.free("A", 1, 1), "")
	expect(t, "the other", p.free("B", 1), "B:x1!")
}

func TestAWorkerThatKeepsFailingABatchGetsNoMoreOfIt(t *testing.T) {
	p := newPool()
	p.free("B", 0)
	p.offer(protocol.Route{}, "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8")
	p.report("A", protocol.End, new(false), "x1", "x2", "x3")
	p.report("B", protocol.Claim, nil, "x4")
	expect(t, "while it runs elsewhere", p.free("A", 1), "")
	p.report("B", protocol.End, new(true), "x4")
	expect(t, "while it passes elsewhere", p.free("A", 1), "")
	p.report("B", protocol.End, new(false), "x5", "x6", "x7")
	expect(t, "when it fails everywhere", p.free("A", 1), "A:x8")
}

func TestABatchThatHasReachedMaxFailsWaitsForItsOwner(t *testing.T) {
	p := newPool()
	p.offer(protocol.Route{MaxFails: 2}, "x1", "x2", "x3")
	p.report("A", protocol.End, new(false), "x1", "x2")
	p.now = p.now.Add(time.Hour)
	expect(t, "while the owner sleeps", p.free("A", 1), "")
	p.report("A", protocol.Done, nil, "x1", "x2")
	expect(t, "while it withdraws the rest", p.free("A", 1), "")
	p.now = p.now.Add(stopTimeout)
	expect(t, "if it does not", p.free("A", 1), "A:x3!")
}

func TestATaskForAMachineCountsThoseOfItsPoolAsAhead(t *testing.T) {
	p := newPool()
	p.offer(protocol.Route{Priority: 1}, "x1")
	p.read(protocol.Address{Owner: "x", UID: "x2", Kind: protocol.Offer, Party: "A"}, protocol.Order{})
	expect(t, "ahead", p.Ahead("x", []string{"x2"}), "map[x2:1]")
}
