package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestBadTokensAreRefusedAndUseNothingUp(t *testing.T) {
	s := newSite(t)
	m, good := s.machine("m"), s.Invite("worker")
	altered := func(change func(*protocol.Token)) []string {
		token := must(protocol.ParseToken(good))
		change(&token)
		return []string{"join", token.String()}
	}
	m.refused(words("join hello"), "not a token")
	m.refused([]string{"join", good[:len(good)-5]}, "cut short or mistyped")
	m.refused(altered(func(token *protocol.Token) { token.Pin[0]++ }), "not the one that is pinned")
	m.refused([]string{"join", s.Invite("worker", "--expires", "1ms")}, "expired")
	m.refused([]string{"join", good, "--pool", "a b"}, "a pool's name must be")
	m.link.cut()
	m.refused([]string{"join", m.via(good)}, "cannot reach the hub at "+m.link.address())
	equal(t, "the link after all that", m.machines().Link, nil)

	join := m.Command("taskctl", "join", "-", "--name", "m.example", "--pool", "a.b")
	join.Stdin = strings.NewReader("\ufeff" + good[:40] + "\r\n" + good[40:] + "\r\n\r\n")
	equal(t, "join", string(must(join.Output())), "joined "+s.Address+" as the worker m.example, in a.b\n")
	equal(t, "the key's mode", must(os.Stat(filepath.Join(m.Dir, "machine.json"))).Mode().Perm(), 0o600)
	late := s.machine("late")
	late.refused([]string{"join", good}, "has been used")
	twice := s.Invite("submitter", "--uses", "2")
	m.refused([]string{"join", twice}, "another role")
	m.refused([]string{"join", testkit.StartHub(t).Invite("worker")}, "run `taskctl leave` first")
	late.Ctl("join", twice)
	s.machine("second").Ctl("join", twice)
	s.machine("third").refused([]string{"join", twice}, "has been used")
	equal(t, "a task", late.Ctl(words("run --on a.b echo ran")...), "ran")
}

func TestAMachineThatIsStillConnectingJoinsNoOtherHub(t *testing.T) {
	box := newSite(t).worker("box")
	other := testkit.StartHub(t).Invite("worker")
	box.Ctl("shutdown")
	box.link.stall(500 * time.Millisecond)
	box.refused([]string{"join", other}, "run `taskctl leave` first")
}

func TestMachinesAndDoctorShowTheSite(t *testing.T) {
	_, laptop, box := trio(t)
	id := laptop.gated("gpu")
	testkit.Eventually(t, "the load shows", func() bool { return laptop.machines().Machines[0].Running == 1 })
	worker := laptop.machines().Machines[0]
	equal(t, "worker", fmt.Sprint(worker.Name, " ", worker.Role, worker.Pools, worker.Online, " ", worker.Version), "box worker[gpu] true "+box.Info().Version)
	contains(t, laptop.Ctl("doctor"), "linked to the hub at", "box, a worker, is online", "1 running on")
	box.cutOff()
	laptop.awaitOnline(box, false)
	contains(t, laptop.Ctl("machines"), "away", laptop.machines().Machines[0].LastSeen.Local().Format("2006-01-02 15:04:05"))
	contains(t, box.Try("doctor").Stdout, "no link to the hub since")
	box.link.heal()
	finish(t, laptop, box, id)
}

func TestLeaveLosesNothingWithoutForce(t *testing.T) {
	s, laptop, box := trio(t)
	id := laptop.gated("gpu")
	laptop.refused(words("leave"), "--force")
	box.refused(words("leave"), "--force")
	box.Ctl("leave", "--force")
	contains(t, laptop.outcome(id), "lost (machine box was revoked or has left")
	equal(t, "the task on the worker", box.Status("1").State, task.Running)
	equal(t, "members", len(laptop.machines().Machines), 1)
	s.Kill()
	contains(t, laptop.Try("leave").Stderr, "taskd-hub revoke laptop")
	equal(t, "the link", laptop.machines().Link, nil)
	laptop.refused(words("leave"), "has not joined")
	equal(t, "the key is gone", holds(laptop.Dir, `"seed"`), false)
}

func TestTheHubEmptiesItsStore(t *testing.T) {
	s, laptop, _ := trio(t)
	laptop.Ctl("run", "--on", "gpu", "-c", "echo ordinary")
	testkit.Eventually(t, "the messages are purged", func() bool { return !holds(s.store(), "echo ordinary") })
}

func TestACopyOfAHomeIsNotLetInBesideIt(t *testing.T) {
	s, laptop, box := trio(t)
	id, twin := laptop.gated("gpu"), s.machine("twin")
	check(t, os.Mkdir(twin.Dir, 0o700))
	twin.write("home/machine.json", box.read("home/machine.json"))
	contains(t, twin.Ctl("machines"), "another daemon is connected with the key of box")
	twin.Ctl("shutdown")
	finish(t, laptop, box, id)
}
