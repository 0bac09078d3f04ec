package protocol

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"taskd/internal/task"
)

// The verbs of ToHub, with what each takes and answers.
const (
	JoinVerb     = "join"     // Join, Member
	RevokedVerb  = "revoked"  // the connection's number, bool; it fails for any other who is not let in
	HelloVerb    = "hello"    // Hello, Welcome
	ReportedVerb = "reported" // a worker has put all that it holds into the stream
	RosterVerb   = "roster"   // nothing, Roster
	LeaveVerb    = "leave"
	RoomVerb     = "room"    // Room; it is not answered
	AheadVerb    = "ahead"   // UIDs, and how many are ahead of each that waits
	AnotherVerb  = "another" // an owner's id and a UID, and whether the task's next attempt can go to another worker
	KeepVerb     = "keep"    // a list of Variables, which an owner sends before their offers
	FetchVerb    = "fetch"   // a list of Variables without Env, and the first of them with Env where the hub has it
	TreeVerb     = "tree"    // Raw, Raw; see package transfer. A worker answers it too
)

// Join presents a token.
type Join struct {
	Secret string    `json:"secret"`
	Name   string    `json:"name,omitempty"`
	Host   string    `json:"host"` // a name is made from it where none is given
	Pools  []string  `json:"pools,omitempty"`
	Kept   []string  `json:"kept,omitempty"` // the pools that it has had until now, where it asks for none
	Role   task.Role `json:"role,omitempty"` // that it has had until now, if any
}

// Hello opens a session.
type Hello struct {
	Protocol   int           `json:"protocol"`
	Now        int64         `json:"now"` // by the machine's clock, in Unix nanoseconds as all times are
	Connection uint64        `json:"connection"`
	Seen       task.Position `json:"seen"`
	Version    string        `json:"version"`
	Cores      int           `json:"cores"`
}

// Welcome answers Hello.
type Welcome struct {
	Protocol int    `json:"protocol"`
	Now      int64  `json:"now"` // by the hub's clock
	Epoch    int64  `json:"epoch"`
	Boot     int64  `json:"boot"`
	Roster   Roster `json:"roster"`
}

// Mismatch says which of a hub and a machine to upgrade. It is nil if they speak the same protocol.
func Mismatch(ofHub, ofMachine int, machine string) error {
	const meanwhile = "until then no result, kill or new task passes, while tasks already offered may still run"
	switch {
	case ofMachine < ofHub:
		return task.Errorf(task.Conflict, "machine %s is older than its hub; upgrade taskd on %[1]s and restart its daemon; %s", machine, meanwhile)
	case ofMachine > ofHub:
		return task.Errorf(task.Conflict, "the hub is older than machine %s; upgrade taskd-hub and restart it; %s", machine, meanwhile)
	}
	return nil
}

// Variables are the values of --env for one offer. They stay out of the stream, where they could not be erased.
type Variables struct {
	Owner string      `json:"owner"`
	UID   string      `json:"uid"`
	Pool  string      `json:"pool"`
	Env   []task.Text `json:"env,omitempty"`
}

// Size is the bytes that they take in a message.
func (v Variables) Size() int {
	data, _ := json.Marshal(v)
	return len(data)
}

// Member is a machine that has joined and is not revoked.
type Member struct {
	task.Machine
	ID         string           `json:"id"`
	Reported   bool             `json:"reported,omitempty"`   // since the hub started
	Connection uint64           `json:"connection,omitempty"` // differs each time that it comes online
	Ahead      time.Duration    `json:"ahead,omitempty"`      // its clock, of the hub's; 0 until its hello
	Groups     map[string]Group `json:"groups,omitzero"`      // nil until it has told of its room
}

// AllPools returns the pools whose tasks the machine takes.
func (m *Member) AllPools() []string {
	if m.Role != task.Worker {
		return nil
	}
	return append(slices.Clone(m.Pools), m.Name)
}

// Roster lists the members by name, and the pools that a task can be sent to.
type Roster struct {
	Revision int64    `json:"revision"` // grows while the hub runs
	Members  []Member `json:"members"`
	Pools    []string `json:"pools"`
	// Revoked holds the names of the machines that were revoked or have left, by id.
	Revoked map[string]string `json:"revoked,omitempty"`
}

// Member returns the member with this id, or nil.
func (r *Roster) Member(id string) *Member {
	if i := slices.IndexFunc(r.Members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// Name returns the name of a machine that is or was a member, or else its id.
func (r *Roster) Name(id string) string {
	if m := r.Member(id); m != nil {
		return m.Name
	}
	return cmp.Or(r.Revoked[id], id)
}

// Unreported returns the workers of a pool that have yet to say which tasks they hold.
func (r *Roster) Unreported(pool string) []*Member {
	return slices.DeleteFunc(r.Workers(pool), func(m *Member) bool { return m.Reported })
}

// Workers returns the members that take a pool's tasks.
func (r *Roster) Workers(pool string) (workers []*Member) {
	for i := range r.Members {
		if m := &r.Members[i]; m.Role == task.Worker && (m.Name == pool || slices.Contains(m.Pools, pool)) {
			workers = append(workers, m)
		}
	}
	return workers
}

// ListOrNone joins names for a message.
func ListOrNone(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

// MoreHeader is on each piece of an answer but the last.
const MoreHeader = "Taskd-More"

// Raw is a request or an answer that is no JSON. Its sender keeps it as short as the link calls for.
type Raw []byte

// rawMark ends a Raw answer, which spares it a copy.
const rawMark = 0

type reply struct {
	Error  *task.Error `json:"error,omitempty"`
	Answer any         `json:"answer,omitempty"`
}

// Reply encodes the answer to a request, or its failure.
func Reply(answer any, err error) []byte {
	if err != nil {
		data, _ := json.Marshal(reply{Error: task.AsError(err)})
		return data
	}
	if raw, is := answer.(Raw); is {
		return append(raw, rawMark)
	}
	data, err := json.Marshal(reply{Answer: answer})
	if err != nil {
		return Reply(nil, err)
	}
	return data
}

// ReadReply decodes what Reply wrote.
func ReadReply(data []byte, answer any) error {
	if raw, is := answer.(*Raw); is && len(data) > 0 && data[len(data)-1] == rawMark {
		*raw = data[:len(data)-1]
		return nil
	}
	r := reply{Answer: answer}
	if err := json.Unmarshal(data, &r); err != nil || r.Error == nil {
		return err
	}
	return r.Error
}

// Serve adapts a handler to a request in JSON.
func Serve[Request, Answer any](data []byte, handle func(Request) (Answer, error)) (any, error) {
	var request Request
	if err := json.Unmarshal(data, &request); err != nil {
		return nil, task.Errorf(task.Invalid, "the request cannot be read: %v", err)
	}
	return handle(request)
}
