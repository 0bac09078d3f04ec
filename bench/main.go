// Command bench measures taskd against its peers and against itself, and says which
// targets hold. bench/run starts it at the root of the checkout. Each family of rows
// has a file, and a line in families.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

var families = []family{
	runFamily,
	mcpFamily,
	topFamily,
	batchFamily,
	captureFamily,
	condenseFamily,
	briefFamily,
	slowFamily,
	floodFamily,
	queueFamily,
	sweepFamily,
	growthFamily,
	scaleFamily,
	millionFamily,
	storedFamily,
	historyFamily,
	memoryFamily,
	idleFamily,
	machinesFamily,
	treesFamily,
}

const usage = `usage: bench/run [-quick] [-beside BUILD] [-dir FOLDER] [ROW...]
       bench/run soak [-for DURATION] [-clients N] [-dir FOLDER]

ROW is a name below, or the part of one before its slash.

`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := dispatch(ctx, os.Args[1:])
	stop()
	if err != nil {
		note("%v", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		for _, r := range allRows() {
			fmt.Fprintf(os.Stderr, "  %-18s %s\n", r.name, r.work)
		}
		fmt.Fprintln(os.Stderr)
		flags.PrintDefaults()
	}
	dir := flags.String("dir", "/var/tmp", "work below this `FOLDER`, on a disk with 5 GiB free")
	if len(args) > 0 && args[0] == "soak" {
		length := flags.Duration("for", 30*time.Minute, "keep the clients working for this `DURATION`")
		clients := flags.Uint64("clients", 50, "work with `N` clients at once")
		_ = flags.Parse(args[1:]) // it exits on an error
		if flags.NArg() > 0 || *length < shortestSoak || *clients == 0 {
			return fmt.Errorf("soak takes no arguments, -for is at least %v and -clients at least 1", shortestSoak)
		}
		return withBench(ctx, *dir, false, func(b *bench) error {
			return b.inLab("soak", func(l *lab) error { return soak(l, *length, *clients) })
		})
	}
	quick := flags.Bool("quick", false, "use a tenth of each size and count, and fail only if a row cannot be measured")
	beside := flags.String("beside", "", "also measure another `BUILD`, a commit or a folder of programs, in turns with this one")
	_ = flags.Parse(args) // it exits on an error
	chosen, err := choose(allRows(), flags.Args())
	if err != nil {
		return err
	}
	return withBench(ctx, *dir, *quick, func(b *bench) error { return b.measure(chosen, *beside) })
}

func allRows() (rows []*row) {
	for _, f := range families {
		rows = append(rows, f.rows...)
	}
	return rows
}

// choose returns the rows that the names stand for, or all of them for no name.
func choose(rows []*row, names []string) ([]*row, error) {
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r *row) bool { return r.answersTo(name) }) {
			return nil, fmt.Errorf("no row is called %q; options go first, and bench/run -h lists the rows", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r *row) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, r.answersTo)
	}), nil
}

// measure goes on after a family that fails, whose rows then stay empty.
func (b *bench) measure(chosen []*row, beside string) (err error) {
	b.chosen = chosen
	var other *bench
	measure := func(f family) error { return b.inLab(f.name, f.measure) }
	if beside != "" {
		if other, err = b.otherBuild(beside); err != nil {
			return err
		}
		measure = func(f family) error { return b.measureBeside(other, f) }
	}
	var faults []error
	for _, f := range families {
		if !b.wants(f.rows...) || b.ctx.Err() != nil {
			continue
		}
		began := time.Now()
		if err := measure(f); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", f.name, err))
		}
		note("%s took %v", f.name, time.Since(began).Round(100*time.Millisecond))
	}
	fmt.Print(b.heading, "\n\n", table(chosen, b.results))
	var slower error
	if other != nil {
		var compared string
		compared, slower = besideTable(chosen, b.results, other.results)
		fmt.Printf("\nBeside %s:\n\n%s", beside, compared)
	}
	if !b.quick {
		faults = append(faults, misses(chosen, b.results), slower)
	}
	return errors.Join(append(faults, context.Cause(b.ctx))...)
}

func misses(rows []*row, results map[*row]result) error {
	var names []string
	for _, r := range rows {
		if !r.holds(results[r]) {
			names = append(names, r.name)
		}
	}
	if names != nil {
		return fmt.Errorf("these rows do not hold: %s", strings.Join(names, ", "))
	}
	return nil
}

func note(layout string, args ...any) { fmt.Fprintf(os.Stderr, "bench: "+layout+"\n", args...) }
