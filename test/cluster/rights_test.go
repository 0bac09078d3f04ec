package cluster_test

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"taskd/internal/cluster/protocol"
	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/testkit"
	"taskd/migrations"
)

// peer is a connection to the test's hub with a machine's key, in place of its daemon.
type peer struct {
	*nats.Conn
	t  *testing.T
	id string
}

func (m *machine) key() nkeys.KeyPair {
	var file struct{ Seed string }
	check(m.T, json.Unmarshal(must(os.ReadFile(filepath.Join(m.Dir, "machine.json"))), &file))
	return must(nkeys.FromSeed([]byte(file.Seed)))
}

func (m *machine) id() string { return protocol.MachineID(must(m.key().PublicKey())) }

func (s *site) connect(t *testing.T, key nkeys.KeyPair) *peer {
	public := must(key.PublicKey())
	p := &peer{t: t, id: protocol.MachineID(public)}
	p.Conn = must(nats.Connect("tls://"+s.Address, nats.Secure(&tls.Config{InsecureSkipVerify: true}), nats.TLSHandshakeFirst(), nats.NoReconnect(),
		nats.Timeout(testkit.Timeout), nats.Nkey(public, key.Sign), nats.CustomInboxPrefix(protocol.Replies(p.id)),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))
	t.Cleanup(p.Close)
	return p
}

func (p *peer) mayNot(publish, subscribe []string) {
	p.t.Helper()
	expectDenial := func(subject string, err error) {
		check(p.t, errors.Join(err, p.FlushTimeout(testkit.Timeout)))
		if err := p.LastError(); !errors.Is(err, nats.ErrPermissionViolation) {
			p.t.Fatalf("%s is allowed (%v)", subject, err)
		}
		contains(p.t, p.LastError().Error(), subject)
	}
	for _, subject := range publish {
		expectDenial(subject, p.Publish(subject, nil))
	}
	for _, subject := range subscribe {
		_, err := p.SubscribeSync(subject)
		expectDenial(subject, err)
	}
}

func TestEachRoleHasOnlyItsRights(t *testing.T) {
	s, laptop, box := trio(t)
	desk, other := s.submitter("desk"), s.worker("other", "cpu")
	desk.Ctl("shutdown")
	other.Ctl("shutdown")
	message := func(owner *machine, kind protocol.Kind, party string) string {
		return protocol.Address{Owner: owner.id(), UID: "U", Kind: kind, Party: party}.Subject()
	}
	nobodys := []string{
		"$JS.API.CONSUMER.CREATE.tasks", "$JS.API.STREAM.MSG.GET.tasks", "$JS.API.STREAM.PURGE.tasks", protocol.RosterChanged,
		protocol.Pull("tasks", protocol.InboxConsumer(1)), "$JS.API.DIRECT.GET.tasks",
		protocol.ToHub(box.id(), protocol.LeaveVerb), protocol.ToWorker(box.id(), laptop.id(), "read"), protocol.Replies(laptop.id()) + ".x",
		message(laptop, protocol.Offer, "gpu"), message(laptop, protocol.Kill, box.id()), message(laptop, protocol.End, box.id()),
	}
	unreadable := []string{">", "t.>", protocol.Replies(laptop.id()) + ".>", protocol.ToWorker(box.id(), "*", "*")}
	s.connect(t, other.key()).mayNot(append(nobodys, message(other, protocol.Offer, "gpu"), protocol.ToWorker(box.id(), other.id(), "read")), unreadable)
	s.connect(t, desk.key()).mayNot(append(nobodys, message(laptop, protocol.Claim, desk.id())), unreadable)
	guest := s.connect(t, must(nkeys.CreateUser()))
	guest.mayNot(append(nobodys, "t."+guest.id+".U.offer.gpu"), append(unreadable, protocol.RosterChanged))
}

func TestAWorkerAnswersOnlyATasksOwner(t *testing.T) {
	s, laptop, box := trio(t)
	desk := s.submitter("desk")
	laptop.Ctl(words("run --on gpu echo private")...)
	laptop.Ctl("shutdown")
	desk.Ctl("shutdown")
	store := must(storage.Open(laptop.Database(), migrations.Files))
	question := must(json.Marshal(protocol.Question{UID: must(store.Get(1)).UID, Read: new(int64(0))}))
	store.Close()
	read := func(m *machine) (answer protocol.Answer, err error) {
		p := s.connect(t, m.key())
		defer p.Close()
		reply := must(p.Request(protocol.ToWorker(box.id(), p.id, "read"), question, testkit.Timeout))
		err = protocol.ReadReply(reply.Data, &answer)
		return answer, err
	}
	equal(t, "for the owner", string(must(read(laptop)).Data), "private\n")
	if answer, err := read(desk); !task.NotFound.Is(err) {
		t.Errorf("another submitter got %q, %v", answer.Data, err)
	}
}

func TestAnOfferFromANewerVersionFailsWithoutRunning(t *testing.T) {
	s, laptop, box := trio(t)
	laptop.Ctl("shutdown")
	p := s.connect(t, laptop.key())
	offer := nats.NewMsg(protocol.Address{Owner: p.id, UID: "U", Kind: protocol.Offer, Party: "gpu"}.Subject())
	offer.Header.Set("Taskd", "plain")
	offer.Data = []byte(`{"definition": {"argv": ["touch", "ran"], "cwd": "/", "sandbox": "strict"}, "in_home": ".", "id": 1, "from": "laptop"}`)
	must(p.RequestMsg(offer, testkit.Timeout))
	testkit.Eventually(t, "the worker has it", func() bool { return len(box.tasks()) == 1 })
	contains(t, box.outcome("1"), "failed (this machine cannot run it", `"sandbox"`, "upgrade taskd")
	equal(t, "attempts", box.Status("1").Attempt, 0)
}
