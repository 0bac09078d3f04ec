package keeper

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"taskd/internal/crashpoint"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/home"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// closeRetry paces an idle keeper that cannot write its results for lack of room.
const closeRetry = time.Second

// Options describe a keeper.
type Options struct {
	Home string
	ID   string
	// Generation tells a daemon whether this keeper is of its own build and
	// surroundings, and so may take new tasks.
	Generation string
	Cgroup     string // where tasks get their cgroups, or empty
}

func (o Options) dir() string { return filepath.Join(home.Home{Dir: o.Home}.Keepers(), o.ID) }

// Marker is the value of proc.MarkerVariable in an attempt's processes.
func Marker(keeperID string, key Key) string {
	return fmt.Sprintf("%s.%d.%d", keeperID, key.Task, key.Attempt)
}

func cgroupOf(parent, marker string) string {
	if parent == "" {
		return ""
	}
	return filepath.Join(parent, "task-"+marker)
}

// UnreportedTree leads to the processes of an attempt whose keeper died before it
// could tell of them.
func UnreportedTree(keeperID string, key Key, parentCgroup string) *proc.Tree {
	tree := &proc.Tree{Marker: Marker(keeperID, key)}
	cgroup := cgroupOf(parentCgroup, tree.Marker)
	if _, err := os.Stat(cgroup); err == nil {
		tree.Cgroup = cgroup
	}
	return tree
}

type keeper struct {
	Options
	starts *starts
	usage  usage
	syncer output.Syncer
	rest   *time.Timer // returns memory once no task has ended for a while
	done   chan struct{}
	// environment is that of the last start. It belongs to the goroutine that serves the daemon.
	environment func() (task.Environment, bool)

	// mu guards the fields below. It is taken before an attempt's mu.
	mu        sync.Mutex
	attempts  map[Key]*attempt     // until their exit is acknowledged
	ahead     map[string][]waiting // by group, in the order of their start
	returned  map[Key]bool         // until that is acknowledged
	late      map[int64]*capture   // by task, until their close is acknowledged
	running   int
	daemon    *wire // nil while there is none
	retiring  bool
	abandoned bool // its home is gone
	closed    bool
	journal   journal
	awaited   Awaited
}

// Run is the keeper process. Its first daemon is on the link from its parent. It
// returns when it has no daemon, no running task and no late output that is open.
func Run(options Options) error {
	proc.PrepareToParent()
	proc.ReserveThreads()
	link := proc.LinkFromParent()
	first, err := net.FileConn(link)
	if err != nil {
		return fmt.Errorf("this verb is for the daemon's own use: %w", err)
	}
	link.Close()
	if err := options.enterHome(); err != nil {
		return err
	}
	folder, err := openFolder(options.dir())
	if err != nil {
		return err
	}
	k := &keeper{
		Options: options, starts: newStarts(), done: make(chan struct{}),
		attempts: map[Key]*attempt{}, ahead: map[string][]waiting{}, returned: map[Key]bool{},
		late: map[int64]*capture{}, journal: journal{dir: options.dir()},
	}
	k.rest = time.AfterFunc(proc.RestDelay, proc.ReturnMemory)
	go k.serveDaemons(first, folder.listener)
	go k.stayReachable(folder)
	<-k.done
	k.syncer.Flush()
	return nil
}

// serveDaemons takes one daemon at a time, and reads all that it sent before it
// greets the next. So a hello lists every attempt that any daemon asked for.
func (k *keeper) serveDaemons(first net.Conn, listener net.Listener) {
	k.serve(first)
	for {
		if conn, err := listener.Accept(); err == nil {
			k.serve(conn)
		} else {
			time.Sleep(closeRetry) // out of descriptors
		}
	}
}

func (k *keeper) serve(conn net.Conn) {
	daemon := newWire(conn)
	defer daemon.close()
	k.mu.Lock()
	if k.closed {
		k.mu.Unlock()
		return
	}
	k.daemon, k.retiring = daemon, false
	k.awaited = k.awaited.withConnection()
	daemon.send(message{Hello: &Hello{Pid: os.Getpid(), Generation: k.Generation, Reports: k.reports(), Awaited: slices.Clone(k.awaited)}})
	k.mu.Unlock()
	for {
		var r request
		if daemon.in.Decode(&r) != nil {
			break
		}
		k.handle(daemon, r)
	}
	k.locked(func() {
		k.daemon = nil
		k.giveBack()
	})
	k.removeLinks()
}

// removeLinks removes those that a daemon was told of and did not live to open.
func (k *keeper) removeLinks() {
	entries, _ := os.ReadDir(k.dir())
	for _, entry := range entries {
		output.RemoveLink(filepath.Join(k.dir(), entry.Name()))
	}
}

func (k *keeper) serves(daemon *wire) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.daemon == daemon
}

// locked changes the keeper, and ends it if that leaves it without work.
func (k *keeper) locked(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
	unacknowledged := len(k.attempts) + len(k.late)
	if k.closed || k.running > 0 || k.daemon != nil && (!k.retiring || unacknowledged > 0) {
		return
	}
	for _, c := range k.late {
		if !c.closed {
			return
		}
	}
	if err := k.journal.close(k.reports(), k.awaited); err != nil && unacknowledged > 0 && !os.IsNotExist(err) {
		time.AfterFunc(closeRetry, func() { k.locked(func() {}) })
		return
	}
	k.closed = true
	close(k.done)
}

// reports needs k.mu.
func (k *keeper) reports() []Report {
	reports := make([]Report, 0, len(k.attempts))
	for _, a := range k.attempts {
		reports = append(reports, a.report())
	}
	for _, c := range k.late {
		reports = append(reports, c.report())
	}
	for key := range k.returned {
		reports = append(reports, Report{Key: key, Returned: true})
	}
	return reports
}

func (k *keeper) notify(notice Notice) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.daemon != nil {
		k.daemon.send(message{Notice: notice})
	}
}

func (k *keeper) journalStart(a *attempt) {
	k.locked(func() {
		k.journal.append(a.report(), k.reports)
		crashpoint.Reach("keeper-journaled-start")
	})
}

func (k *keeper) announceStart(a *attempt) {
	k.locked(func() {
		if report := a.report(); report.Exit == nil {
			k.tell(report)
		}
	})
}

// tell needs k.mu.
func (k *keeper) tell(report Report) {
	if k.daemon != nil {
		k.daemon.sendNow(message{Notice: Notice{Report: &report}})
	}
}

func (k *keeper) find(key Key) *attempt {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.attempts[key]
}

var errUnknownAttempt = &task.Error{Code: task.NotFound, Message: "the keeper does not hold this attempt"}
