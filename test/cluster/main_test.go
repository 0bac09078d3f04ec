// Package cluster_test runs a hub and several machines as the real programs, each in a
// home of its own, on loopback. Every machine reaches the hub through a proxy that a
// test can cut.
package cluster_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/cluster/hub"
	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, "crashpoints") }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.2000s", want, text)
		}
	}
}

// site is a hub, and makes its machines.
type site struct {
	*testkit.Hub
	t testing.TB
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return &site{testkit.StartHub(t), t}
}

// trio is a site with the submitter laptop, and the worker box in the pool gpu.
func trio(t *testing.T) (s *site, laptop, box *machine) {
	s = newSite(t)
	return s, s.submitter("laptop"), s.worker("box", "gpu")
}

func (s *site) store() string { return hub.FolderIn(s.Home.Home).Store() }

// wipe restarts the hub without its store.
func (s *site) wipe() {
	s.Kill()
	check(s.t, os.RemoveAll(s.store()))
	s.Start()
}

// machine is a home whose HOME is its working folder.
type machine struct {
	*testkit.Home
	name string
	link *proxy
}

func (s *site) machine(name string) *machine {
	m := &machine{name: name, link: newProxy(s.t, s.Address), Home: testkit.NewHome(s.t)}
	m.Bin = s.Bin
	m.Env = append(m.Env, "TASKD_CRASHPOINTS="+m.Work)
	return m
}

// via makes a token lead through the machine's proxy.
func (m *machine) via(text string) string {
	token := must(protocol.ParseToken(text))
	token.Address = m.link.address()
	return token.String()
}

func (s *site) submitter(name string) *machine {
	m := s.machine(name)
	m.Ctl("join", m.via(s.Invite("submitter")), "--name", name)
	return m
}

func (s *site) worker(name string, pools ...string) *machine {
	m := s.machine(name)
	args := []string{"join", m.via(s.Invite("worker")), "--name", name}
	for _, pool := range pools {
		args = append(args, "--pool", pool)
	}
	m.Ctl(args...)
	return m
}

// refused runs taskctl, which must fail by itself and say all of wants.
func (m *machine) refused(args []string, wants ...string) {
	m.T.Helper()
	result := m.Try(args...)
	equal(m.T, "the exit code of "+args[0], result.Code, task.ExitOwnFailure)
	contains(m.T, result.Stderr, wants...)
}

func words(text string) []string { return strings.Fields(text) }

// gated starts a task that notes its run, prints "before", and once the worker has the file
// gate prints "after" and exits 3.
func (m *machine) gated(pool string, flags ...string) string {
	id := m.Ctl(append([]string{"submit", "--on", pool, "-c", "echo >>runs; echo before; until test -e gate; do sleep 0.01; done; echo after; exit 3"}, flags...)...)
	m.Ctl("wait", id, "--until", "before")
	return id
}

func (m *machine) write(name, content string) {
	check(m.T, os.WriteFile(filepath.Join(m.Work, name), []byte(content), 0o700))
}

func (m *machine) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(m.Work, name))
	return string(content)
}

func (m *machine) outcome(id string) string {
	return testkit.JSON[api.Waited](m.Home, "wait", id, "--timeout", testkit.Timeout.String()).Tasks[0].Outcome()
}

func (m *machine) tasks(args ...string) []task.Task {
	return testkit.JSON[api.Page](m.Home, "list", append(args, "--limit=1000000")...).Tasks
}

// awaitReason returns the task once its reason has this code.
func (m *machine) awaitReason(id string, code task.ReasonCode) (t task.Task) {
	m.T.Helper()
	testkit.Eventually(m.T, "task "+id+" says "+string(code), func() bool {
		t = m.Status(id)
		return t.Why != nil && t.Why.Code == code
	})
	return t
}

func (m *machine) machines() api.Machines { return testkit.JSON[api.Machines](m.Home, "machines") }

// awaitOnline returns once this machine's hub says so of another.
func (m *machine) awaitOnline(other *machine, online bool) {
	m.T.Helper()
	testkit.Eventually(m.T, "the hub knows whether "+other.name+" is online", func() bool {
		answer := m.machines()
		for _, member := range answer.Machines {
			if member.Name == other.name {
				return answer.Link.Connected && member.Online == online
			}
		}
		return false
	})
}

// cutOff returns once the machine has noticed.
func (m *machine) cutOff() {
	m.link.cut()
	testkit.Eventually(m.T, m.name+" has no link", func() bool { return !m.machines().Link.Connected })
}
