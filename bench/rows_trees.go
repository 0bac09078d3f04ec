package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
)

const againstRsync = "`rsync -a`, then `ssh`, on a multiplexed connection"

var (
	treesSmall  = &row{"trees/edit-1k", "one changed line in 1,000 files, then `run --on POOL -- true`", againstRsync, inSeconds, fasterBy(1)}
	treesSent   = &row{"trees/sent", "what the submitter sends for that", "", inBytes, atMost(32*kib, inBytes)}
	treesLarge  = &row{"trees/edit-50k", "the same in 50,000 files", againstRsync, inSeconds, ratioAtMost(2)}
	treesOnce   = &row{"trees/once", "what a new worker receives of a tree of 1,000 files in a sweep of 1,000 on two", "the tree's size", inBytes, ratioAtMost(1.1)}
	treesFolder = &row{"trees/folder", "each task of that sweep, one at a time on each worker, in a reused folder", "in a folder outside git", inSeconds, extraAtMost(0.020, inSeconds)}
	treesReturn = &row{"trees/return", "a task that writes 1 GiB and returns it", "the same through `ssh`, then `rsync -a`", inSeconds, ratioAtMost(2)}
	treesMemory = &row{"trees/return-memory", "the most that this adds to the peak RSS of any of taskd's processes", "", inBytes, atMost(64*mib, inBytes)}

	treesFamily = family{"trees", []*row{treesSmall, treesSent, treesLarge, treesOnce, treesFolder, treesReturn, treesMemory}, measureTrees}
)

// treeSite is a site with one worker, and ssh beside it.
type treeSite struct {
	*site
	ssh    string
	worker *taskd
}

func measureTrees(l *lab) (err error) {
	s := &treeSite{}
	if s.site, err = startSite(l); err != nil {
		return err
	}
	if s.ssh, err = startSSH(l, "box"); err != nil {
		return err
	}
	if s.worker, err = s.addWorkers("one", 1); err != nil {
		return err
	}
	// The peak of the memory comes first, before a large tree has raised it.
	for _, measure := range []func() error{s.measureReturn, s.measureSent, s.measureSweep, func() error { return s.measureEdit(treesSmall, 1000, shortRounds/4) }} {
		if err := measure(); err != nil {
			return err
		}
	}
	return s.measureEdit(treesLarge, 50_000, 2*longRounds)
}

// tree is a git work tree of generated source files, 25 in a folder.
type tree struct {
	top          string
	files, edits int
	bytes        float64
}

func (s *treeSite) newTree(name string, files int) (*tree, error) {
	t, random := &tree{top: filepath.Join(s.lab.dir, name), files: files}, rand.New(rand.NewPCG(1, uint64(files)))
	for i := range files {
		var text strings.Builder
		for range 10 + random.IntN(200) {
			fmt.Fprintf(&text, "\tvalue%d := compute(%d)\n", random.Uint32(), random.Uint32())
		}
		t.bytes += float64(text.Len())
		if err := errors.Join(os.MkdirAll(filepath.Dir(t.file(i)), 0o755), os.WriteFile(t.file(i), []byte(text.String()), 0o644)); err != nil {
			return nil, err
		}
	}
	return t, s.lab.tool(task.Shell).run("-ec", `cd "$0"; git init -q; git add .; git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm all`, t.top)
}

func (t *tree) file(i int) string {
	return fmt.Sprintf("%s/part%d/package%d/file%d.go", t.top, i/1000, i/25, i)
}

// edited adds a line to another file before each sample, and checks afterwards that the copy has it.
func (t *tree) edited(run trial, copyOf func() (string, error)) trial {
	return func() (float64, error) {
		t.edits++
		name := t.file(t.edits * 397 % t.files)
		text, err := os.ReadFile(name)
		text = fmt.Appendln(text, "// edit", t.edits)
		if err := errors.Join(err, os.WriteFile(name, text, 0o644)); err != nil {
			return 0, err
		}
		return run.then(func() error {
			top, err := copyOf()
			there, readErr := os.ReadFile(top + strings.TrimPrefix(name, t.top))
			return errors.Join(err, readErr, expect("the file there is the edited one", string(there) == string(text), true))
		})()
	}
}

func (d *taskd) lastFolder() (string, error) {
	last, err := d.api.Status(d.ctx, task.Last)
	if err != nil || last.Files == nil {
		return "", errors.Join(err, errors.New("the task ran in no snapshot"))
	}
	return last.Files.Folder, nil
}

func (s *treeSite) rsync(from, to string) error {
	path := filepath.Join(s.lab.tools, "rsync/usr/bin/rsync")
	folders, _ := filepath.Glob(filepath.Join(s.lab.tools, "libpopt0/usr/lib/*-gnu"))
	libraries := "LD_LIBRARY_PATH=" + strings.Join(folders, ":")
	return s.lab.tool(path, libraries).run("-a", "--exclude=.git", "-e", s.ssh, "--rsync-path="+libraries+" "+path, from, to)
}

func (s *treeSite) onBox(command string) error {
	return s.lab.tool("/usr/bin/ssh").run(append(strings.Fields(s.ssh)[1:], "box", command)...)
}

func (s *treeSite) measureEdit(r *row, files, rounds int) error {
	if !s.lab.wants(r) {
		return nil
	}
	ours, err := s.newTree(fmt.Sprint("ours", files), s.lab.scaled(files))
	if err != nil {
		return err
	}
	theirs, err := s.newTree(fmt.Sprint("theirs", files), s.lab.scaled(files))
	if err != nil {
		return err
	}
	there := theirs.top + "-copy"
	pair := timed(func() error {
		return errors.Join(s.rsync(theirs.top+"/", "box:"+there), s.onBox("cd "+there+" && true"))
	})
	return s.lab.compare(r, rounds, ours.edited(s.ctl.timed("run", "--on", "one", "--cwd", ours.top, "--", "true"), s.lastFolder),
		theirs.edited(pair, func() (string, error) { return there, nil }))
}

// A meter counts the bytes of one machine's link, with those of TLS.
type meter struct{ sent, received atomic.Int64 }

type counter struct{ *atomic.Int64 }

func (c counter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

func (s *treeSite) joinMetered(role task.Role, options ...string) (*taskd, *meter, error) {
	text, err := s.hub.read("invite", string(role))
	token, tokenErr := protocol.ParseToken(text)
	listener, listenErr := new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0")
	if err := errors.Join(err, tokenErr, listenErr); err != nil {
		return nil, nil, err
	}
	s.lab.atEnd(listener.Close)
	m, hubAddress := &meter{}, token.Address
	carry := func(to, from net.Conn, count *atomic.Int64) {
		_, _ = io.Copy(io.MultiWriter(counter{count}, to), from) // either end notices
		to.Close()
	}
	go func() {
		for machine, err := listener.Accept(); err == nil; machine, err = listener.Accept() {
			if hub, err := new(net.Dialer).DialContext(s.ctx, "tcp", hubAddress); err == nil {
				go carry(hub, machine, &m.sent)
				go carry(machine, hub, &m.received)
			}
		}
	}()
	d, err := s.lab.taskd("")
	if token.Address = listener.Addr().String(); err != nil {
		return nil, nil, err
	}
	return d, m, d.ctl.run(append([]string{"join", token.String()}, options...)...)
}

func (s *treeSite) measureSent() error {
	if !s.lab.wants(treesSent) {
		return nil
	}
	laptop, m, err := s.joinMetered(task.Submitter, "--name", "metered")
	if err != nil {
		return err
	}
	t, err := s.newTree("sent", s.lab.scaled(1000))
	if err != nil {
		return err
	}
	taken, err := s.lab.takeTurns(s.lab.scaled(30), t.edited(func() (float64, error) {
		before := m.sent.Load()
		err := laptop.ctl.run("run", "--on", "one", "--cwd", t.top, "--", "true")
		return float64(m.sent.Load() - before), err
	}, laptop.lastFolder))
	if err == nil {
		s.lab.results[treesSent] = result{ours: taken[0]}
	}
	return err
}

func (s *treeSite) measureSweep() error {
	l, size := s.lab, s.lab.scaled(1000)
	if !l.wants(treesOnce, treesFolder) {
		return nil
	}
	t, err := s.newTree("sweep", size)
	if err != nil {
		return err
	}
	var meters [2]*meter
	for i := range meters {
		var worker *taskd
		if worker, meters[i], err = s.joinMetered(task.Worker, "--name", fmt.Sprint("metered", i), "--pool", "two"); err != nil {
			return err
		}
		if _, err := worker.api.SetGroup(s.ctx, "two", task.GroupChange{Parallel: 1}); err != nil {
			return err
		}
	}
	// Each notes what the workers have received in its sweep.
	sweep := func(folder string, received *samples) trial {
		return func() (float64, error) {
			before := [2]int64{meters[0].received.Load(), meters[1].received.Load()}
			took, err := timed(func() error {
				return errors.Join(s.ctl.run("submit", "--on", "two", "--cwd", folder, "--name", "sweep", "--each", fmt.Sprint("n=1..", size), "-c", "true"), s.ctl.run("wait", "sweep"))
			})()
			*received = append(*received, float64(meters[0].received.Load()+meters[1].received.Load()-before[0]-before[1])/2)
			return took * float64(len(meters)) / float64(size), err
		}
	}
	var withTree, inPlace samples
	taken, err := l.takeTurns(l.scaled(longRounds), sweep(t.top, &withTree), sweep(l.dir, &inPlace))
	if err == nil {
		// The first sweep has brought the tree. All bring the tasks, which those in place show alone.
		l.results[treesOnce], l.results[treesFolder] = result{samples{withTree[0] - inPlace.median()}, samples{t.bytes}}, result{taken[0], taken[1]}
	}
	return err
}

func (s *treeSite) measureReturn() error {
	l, size := s.lab, s.lab.scaled(gib)
	if !l.wants(treesReturn, treesMemory) {
		return nil
	}
	t, err := s.newTree("return", 1)
	if err != nil {
		return err
	}
	// A task that sleeps keeps the worker's keeper, whose peak is to be read.
	if err := errors.Join(s.worker.startSleepers(1), s.ctl.run("run", "--on", "one", "--cwd", t.top, "--", "true")); err != nil {
		return err
	}
	workers, workerErr := s.worker.pids()
	owner, ownerErr := s.api.Info(s.ctx)
	pids := append(workers, owner.Pid, s.hubPid)
	before, err := peaksOf(pids)
	if err := errors.Join(workerErr, ownerErr, err); err != nil {
		return err
	}
	// Each result is new to every store.
	write, file := fmt.Sprintf("date +%%s%%N >result && head -c %d /dev/zero >>result", size), filepath.Join(t.top, "result")
	arrived := func() error {
		info, err := os.Stat(file)
		if err != nil {
			return err
		}
		return errors.Join(expect("the result is whole", info.Size() > int64(size), true), os.Remove(file))
	}
	ours := s.ctl.timed("run", "--on", "one", "--cwd", t.top, "--return", "result", "-c", write).then(arrived).then(func() error { return s.ctl.run("rm", "last") })
	theirs := timed(func() error {
		return errors.Join(s.onBox("cd "+l.dir+" && "+write), s.rsync("box:"+l.dir+"/result", file))
	}).then(arrived)
	taken, err := l.takeTurns(l.scaled(longRounds), ours, theirs)
	after, peakErr := peaksOf(pids)
	if err := errors.Join(err, peakErr); err != nil {
		return err
	}
	for i := range after {
		after[i] -= before[i]
	}
	l.results[treesReturn], l.results[treesMemory] = result{taken[0], taken[1]}, result{ours: samples{slices.Max(after)}}
	return nil
}

func peaksOf(pids []int) (peaks samples, err error) {
	peaks = make(samples, len(pids))
	for i := 0; i < len(pids) && err == nil; i++ {
		peaks[i], err = peakRSS(pids[i])
	}
	return peaks, err
}
