package simulation_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

var (
	histories = flag.Int("histories", 0, "how many to run; by default a few hundred, and more in a long run")
	firstSeed = flag.Uint64("seed", 1, "that of the first history")
)

// A step is a line of a script: a verb, then the machine and the number if it takes them.
type step struct {
	*verb
	machine string
	n       int
}

func (s step) String() string {
	words := []string{s.name}
	if s.who != nil {
		words = append(words, s.machine)
	}
	if s.takes > 0 {
		words = append(words, strconv.Itoa(s.n))
	}
	return strings.Join(words, " ")
}

type script []step

func (s script) String() string {
	var text strings.Builder
	for _, step := range s {
		fmt.Fprintln(&text, step)
	}
	return text.String()
}

func parse(text string) (s script, err error) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		i := slices.IndexFunc(verbs, func(v verb) bool { return v.name == words[0] })
		if i < 0 {
			return nil, fmt.Errorf("no verb %q", words[0])
		}
		next := step{verb: &verbs[i], machine: words[min(1, len(words)-1)]}
		next.n, _ = strconv.Atoi(words[len(words)-1]) // the comparison below fails for what is no number
		if next.String() != strings.Join(words, " ") || next.n < 0 || next.n >= max(next.takes, 1) {
			return nil, fmt.Errorf("cannot read %q", strings.TrimSpace(line))
		}
		s = append(s, next)
	}
	return s, nil
}

// generate gives each history a few kinds of faults, so that those meet often.
func generate(seed uint64) (s script) {
	random, names := rand.New(rand.NewPCG(seed, 0)), &world{machines: []*machine{{name: "o1"}, {name: "o2"}, {name: "w1"}, {name: "w2"}}}
	var choices []*verb
	for i := range verbs {
		if v := &verbs[i]; !v.fault || random.IntN(3) == 0 {
			choices = append(choices, slices.Repeat([]*verb{v}, v.weight)...)
		}
	}
	var last string
	for range 40 + random.IntN(120) {
		next := step{verb: choices[random.IntN(len(choices))]}
		if next.who != nil {
			among := next.who(names)
			// A fault often meets the machine that has just been at work.
			if random.IntN(2) == 0 || !slices.ContainsFunc(among, func(m *machine) bool { return m.name == last }) {
				last = among[random.IntN(len(among))].name
			}
			next.machine = last
		}
		next.n = random.IntN(max(next.takes, 1))
		s = append(s, next)
	}
	return s
}

// tally counts what the histories have come to.
type tally struct {
	steps    map[string]int // that changed something, by verb
	outcomes map[task.State]int
	compared map[string]int
}

// play runs a script, then ends all faults. It returns the first promise that was broken.
func (s script) play(count *tally) (broken violation) {
	defer func() {
		switch found := recover().(type) {
		case nil:
		case violation:
			broken = found
		default:
			panic(fmt.Sprintf("%v, in this script:\n%s", found, s))
		}
	}()
	w := newWorld()
	if count != nil {
		w.compared = count.compared
	}
	for _, next := range s {
		var m *machine
		if next.who != nil {
			among := next.who(w)
			m = among[slices.IndexFunc(among, func(m *machine) bool { return m.name == next.machine })]
		}
		w.now = w.now.Add(time.Millisecond)
		if next.do(w, m, next.n) && count != nil {
			count.steps[next.name]++
		}
		w.check()
	}
	w.heal()
	w.checkHealed()
	for _, m := range w.owners() {
		for i := 0; i < len(m.owner.tasks) && count != nil; i++ {
			count.outcomes[m.owner.tasks[i].State]++
		}
	}
	return ""
}

// shrink leaves out steps for as long as the same promise is broken.
func (s script) shrink() script {
	withoutNumbers := strings.NewReplacer("0", "", "1", "", "2", "", "3", "", "4", "", "5", "", "6", "", "7", "", "8", "", "9", "").Replace
	want := withoutNumbers(string(s.play(nil)))
	for before := 0; len(s) != before; {
		before = len(s)
		for size := len(s) / 2; size > 0; size /= 2 {
			for at := len(s) - size; at >= 0; at -= size {
				if shorter := slices.Concat(s[:at], s[min(at+size, len(s)):]); withoutNumbers(string(shorter.play(nil))) == want {
					s = shorter
				}
			}
		}
	}
	return s
}

func TestHistories(t *testing.T) {
	count := *histories
	if count == 0 {
		if count = 500; testkit.IsLong() {
			count = 20_000
		}
	}
	seen := tally{map[string]int{}, map[task.State]int{}, map[string]int{}}
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		if s := generate(seed); s.play(&seen) != "" {
			s = s.shrink()
			t.Fatalf("seed %d: %s\n%s", seed, s.play(nil), s)
		}
	}
	t.Logf("%d histories; tasks %v; steps %v; compared %v", count, seen.outcomes, seen.steps, seen.compared)
	for _, v := range verbs {
		if seen.steps[v.name] == 0 && *histories == 0 {
			t.Errorf("%s never changed anything", v.name)
		}
	}
	for _, check := range []string{"order", "turns", "slots", "drain"} {
		if seen.compared[check] == 0 && *histories == 0 {
			t.Errorf("the check of %s never had anything to compare", check)
		}
	}
	if seen.outcomes[task.Succeeded] == 0 {
		t.Error("no task ran, so nothing was checked")
	}
}

func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.script")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s, err := parse(string(text))
			if err != nil {
				t.Fatal(err)
			}
			if broken := s.play(nil); broken != "" {
				t.Error(broken)
			}
		})
	}
}
