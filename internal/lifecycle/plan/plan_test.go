package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"taskd/internal/task"
)

func tasks(ids ...int64) (list []Task) {
	for _, id := range ids {
		list = append(list, Task{ID: id, Plain: true})
	}
	return list
}

func group(name string, parallel, running int) task.Group {
	return task.Group{Name: name, Parallel: parallel, Running: running, Queued: 100}
}

func withSlots(g task.Group, names ...string) task.Group {
	g.Slots, _ = task.NewSlots(names)
	return g
}

// quick has seen tasks of the group g end so often that two are worth claiming ahead.
func quick() *Planner {
	p := &Planner{}
	p.NoteEnd("g", 0, int64(25*time.Millisecond))
	return p
}

func (d Decisions) String() string {
	var words []string
	for _, t := range d.Offers {
		words = append(words, fmt.Sprint("offer ", t.ID))
	}
	for _, s := range d.Starts {
		words = append(words, strings.TrimSpace(fmt.Sprint("start ", s.ID, " ", s.Slot)))
	}
	for _, s := range d.Ahead {
		words = append(words, fmt.Sprint("ahead ", s.ID))
	}
	return strings.Join(words, ", ")
}

func TestDecisions(t *testing.T) {
	paused, automatic, offered := group("g", 2, 0), group("g", 1, 1), group("g", 2, 0)
	paused.Paused, automatic.Automatic, offered.Offered = true, true, 1
	full := group("g", 1, 1)
	for _, c := range []struct {
		name    string
		planner *Planner
		heads   []Head
		limits  Limits
		want    string
	}{
		{"a group's limit", &Planner{}, []Head{{Group: group("g", 3, 1), Ready: tasks(1, 2, 3)}}, Limits{Running: 9}, "start 1, start 2"},
		{"a lowered limit", &Planner{}, []Head{{Group: group("g", 1, 3), Ready: tasks(1)}}, Limits{Running: 9}, ""},
		{"a paused group", quick(), []Head{{Group: paused, Ready: tasks(1), ToOffer: tasks(2)}}, Limits{Running: 9, Offers: 9}, ""},
		{"the machine's room goes by priority, then by age", &Planner{},
			[]Head{{Group: group("a", 9, 1), Ready: tasks(2, 4)}, {Group: group("b", 9, 0), Ready: []Task{{ID: 5, Priority: 1}, {ID: 3}}}},
			Limits{Running: 4}, "start 5, start 2, start 3"},
		{"slots that are not held", &Planner{},
			[]Head{{Group: withSlots(group("g", 3, 1), "a", "b", "c"), Ready: tasks(1, 2), HeldSlots: []string{"b"}}}, Limits{Running: 9}, "start 1 a, start 2 c"},
		{"several slots", &Planner{},
			[]Head{{Group: withSlots(group("g", 3, 0), "a", "b", "c"), Ready: []Task{{ID: 1, ExtraSlots: 1}, {ID: 2}, {ID: 3}}}}, Limits{Running: 9}, "start 1 a,b, start 2 c"},
		{"no small task passes a large one", &Planner{},
			[]Head{{Group: withSlots(group("g", 2, 1), "a", "b"), Ready: []Task{{ID: 1, ExtraSlots: 1}, {ID: 2}}, HeldSlots: []string{"a"}}}, Limits{Running: 9}, ""},
		{"a task holds all its slots", quick(),
			[]Head{{Group: withSlots(group("g", 2, 1), "a", "b"), Ready: tasks(1), HeldSlots: []string{"a,b"}}}, Limits{Running: 9}, ""},
		{"no slot", &Planner{},
			[]Head{{Group: withSlots(full, "a"), Ready: []Task{{ID: 1, ExtraSlots: -1}, {ID: 2}}, HeldSlots: []string{"a"}}}, Limits{Running: 9}, "start 1"},

		{"tasks for workers share a limit that the user set", &Planner{},
			[]Head{{Group: group("g", 2, 0), Ready: tasks(2, 4), ToOffer: tasks(1, 3)}}, Limits{Running: 9, Offers: 9}, "offer 1, start 2"},
		{"an offer takes room", &Planner{}, []Head{{Group: offered, Ready: tasks(2, 3)}}, Limits{Running: 9}, "start 2"},
		{"a limit that taskd chose is for this machine", &Planner{},
			[]Head{{Group: automatic, ToOffer: tasks(1, 2, 3)}}, Limits{Running: 9, Offers: 2}, "offer 1, offer 2"},
		{"a full machine holds up no offer", &Planner{},
			[]Head{{Group: group("g", 2, 1), Ready: tasks(1), ToOffer: tasks(2)}}, Limits{Running: 1, Offers: 9}, "offer 2"},

		{"short tasks are claimed ahead", quick(), []Head{{Group: group("g", 1, 0), Ready: tasks(1, 2, 3, 4)}}, Limits{Running: 9}, "start 1, ahead 2, ahead 3"},
		{"others are not", &Planner{}, []Head{{Group: full, Ready: tasks(1, 2)}}, Limits{Running: 9}, ""},
		{"nor while a task may yet come before them", quick(), []Head{{Group: full, Ready: tasks(1, 2), HoldsBack: true}}, Limits{Running: 9}, ""},
		{"nor on a full machine", quick(), []Head{{Group: full, Ready: tasks(1, 2)}}, Limits{Running: 1}, ""},
		{"nor behind a slot that was taken away", quick(),
			[]Head{{Group: withSlots(full, "new"), Ready: tasks(1, 2), HeldSlots: []string{"old"}}}, Limits{Running: 9}, ""},
		{"nor past a later attempt", quick(), []Head{{Group: full, Ready: []Task{{ID: 1}, {ID: 2, Plain: true}}}}, Limits{Running: 9}, ""},
	} {
		if got := c.planner.Decide(c.heads, c.limits).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheHeadThatReachAsksForDecidesAsTheWholeQueueDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		limits := Limits{Running: random.IntN(8), Offers: random.IntN(4)}
		var groups []task.Group
		var whole []Head
		for i, name := range []string{"g", "h", "i"} {
			head := Head{Group: group(name, 1+random.IntN(3), random.IntN(3)), HoldsBack: random.IntN(4) == 0}
			head.Automatic, head.Paused, head.Queued = random.IntN(3) == 0, random.IntN(9) == 0, random.IntN(9)
			for n := range head.Queued {
				list := []*[]Task{&head.Ready, &head.Ready, &head.ToOffer}[random.IntN(3)]
				*list = append(*list, Task{ID: int64(3*n + i), Plain: true})
			}
			groups, whole = append(groups, head.Group), append(whole, head)
		}
		cut := slices.Clone(whole)
		for i, reach := range quick().Reach(groups, limits) {
			head := &cut[i]
			head.Ready, head.ToOffer = head.Ready[:min(reach.Ready, len(head.Ready))], head.ToOffer[:min(reach.ToOffer, len(head.ToOffer))]
			head.HoldsBack = head.HoldsBack && reach.HoldsBack
		}
		if got, want := quick().Decide(cut, limits).String(), quick().Decide(whole, limits).String(); got != want {
			t.Fatalf("%+v under %+v: got %q, want %q", whole, limits, got, want)
		}
	}
}

func TestAGroupWhoseTasksGrowLongIsNotClaimedAhead(t *testing.T) {
	heads := []Head{{Group: group("g", 1, 1), Ready: tasks(1)}}
	slow, idle := quick(), quick()
	slow.NoteEnd("g", 0, int64(time.Second))
	idle.PassTime(int64(time.Second))
	for _, p := range []*Planner{slow, idle} {
		if got := p.Decide(heads, Limits{Running: 9}).String(); got != "" {
			t.Error(got)
		}
	}
}

func TestMustRecall(t *testing.T) {
	for _, c := range []struct {
		running, ahead, limit int
		left                  time.Duration
		want                  bool
	}{
		{2, 3, 9, time.Millisecond, false},
		{1, 3, 9, time.Millisecond, true},
		{2, 3, 2, time.Millisecond, true},
		{2, 3, 9, 0, true},
		{2, 3, 9, time.Hour, true},
		{1, 0, 1, 0, false},
	} {
		if got := MustRecall([]task.Group{{Parallel: 2, Running: c.running, Ahead: c.ahead}}, Limits{Running: c.limit}, c.left); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestPausesDoubleUpToALimit(t *testing.T) {
	if got := []time.Duration{RetryDelay(1), RetryDelay(3), RetryDelay(1000)}; !slices.Equal(got, []time.Duration{time.Second, 4 * time.Second, LastRetryDelay}) {
		t.Error(got)
	}
	var s Shortage
	var pauses []time.Duration
	now := time.Unix(1e9, 0)
	for _, later := range []time.Duration{0, 0, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second, time.Minute} {
		now = now.Add(later)
		s = s.Again("processes", 1, now)
		pauses = append(pauses, s.Until.Sub(now)/time.Second)
	}
	if !slices.Equal(pauses, []time.Duration{1, 1, 2, 4, 8, 16, 16, 1}) {
		t.Error(pauses)
	}
}
