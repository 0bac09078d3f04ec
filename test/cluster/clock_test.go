package cluster_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// No test can set a clock, so this one speaks for the worker.
func TestAgesGoByTheOwnersClock(t *testing.T) {
	const behind = 40 * 24 * time.Hour
	s, laptop, box := trio(t)
	box.Ctl("shutdown")
	laptop.awaitOnline(box, false)
	id := laptop.Ctl(words("submit --on gpu true")...)
	p, now := s.connect(t, box.key()), time.Now().Add(-behind)
	var welcome protocol.Welcome
	hello := protocol.Hello{Protocol: protocol.Number, Now: now.UnixNano(), Connection: must(p.GetClientID())}
	check(t, protocol.ReadReply(must(p.Request(protocol.ToHub(p.id, protocol.HelloVerb), must(json.Marshal(hello)), testkit.Timeout)).Data, &welcome))
	offers := must(p.SubscribeSync(protocol.AdviceTo(p.id, hello.Connection, true)))
	check(t, p.Publish(protocol.ToHub(p.id, protocol.RoomVerb), must(json.Marshal(protocol.Room{Connection: hello.Connection, Total: 1, Cores: 1}))))
	offer := must(offers.NextMsg(testkit.Timeout))
	contains(t, laptop.Try("doctor").Stdout, "the clock of box is 40 days behind this machine's")

	now = time.Now().Add(-behind)
	end := protocol.Publish{Message: protocol.Message{Report: &task.Report{
		State: task.Succeeded, ExitCode: new(0), Attempt: 1, Bytes: 3, Copy: &task.Copy{Tail: []byte("hi\n")},
		StartedAt: now.Add(-time.Second).UnixNano(), EndedAt: now.UnixNano(), SentAt: now.UnixNano(),
	}}}
	end.Address, _ = protocol.ParseAddress(offer.Header.Get(nats.JSSubject))
	end.Kind, end.Party = protocol.End, p.id
	header, body, err := end.Encode(welcome.Epoch)
	check(t, err)
	must(p.RequestMsg(&nats.Msg{Subject: end.Subject(), Header: header, Data: body}, testkit.Timeout))

	equal(t, "outcome", laptop.outcome(id), "succeeded (exit code 0)")
	ended := laptop.Status(id)
	equal(t, "its run time", ended.EndedAt.Sub(*ended.StartedAt), time.Second)
	equal(t, "it has just ended", time.Since(*ended.EndedAt).Abs() < time.Hour, true)
	laptop.Ctl(words("clean --older-than 7d")...)
	equal(t, "output", laptop.Ctl("output", id), "hi")
}
