// Package protocol holds what the hub and its machines must agree on: subjects,
// messages, requests and tokens. It imports no NATS.
//
// One stream carries each task's exchange as t.OWNER.UID.KIND.PARTY, where OWNER
// and a worker are machine ids. A condition on a publish is the expected last
// sequence over t.OWNER.UID.>, so that a claim and a cancel cannot both win.
package protocol

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strconv"
	"strings"
	"time"

	"taskd/internal/task"
)

// Number names the protocol. A hub lets no machine act that speaks another. It grows with
// any change that a peer could not ignore. What the stream holds must stay readable even then.
const Number = 2

// Kind is one step of a task's exchange.
type Kind string

// The kinds that an owner writes.
const (
	Offer  Kind = "offer"  // to a pool, if nothing is before it
	Cancel Kind = "cancel" // if the offer is the last message
	Kill   Kind = "kill"
	Pause  Kind = "pause"  // or resume; the last one counts
	Done   Kind = "done"   // the owner has committed the result
	Remove Kind = "remove" // an exchange of its own: the owner has removed these tasks
	Recall Kind = "recall" // likewise: of all its earlier offers with this party
)

// Recalled is the one kind that the hub writes: it has deleted the offers of a recall.
const Recalled Kind = "recalled"

// The kinds that a worker writes.
const (
	Claim   Kind = "claim" // if the offer is the last message
	Start   Kind = "start"
	End     Kind = "end"
	Removed Kind = "removed"
)

// KindsOf returns the kinds that a role may write.
func KindsOf(role task.Role) []Kind {
	if role == task.Worker {
		return []Kind{Claim, Start, End, Removed}
	}
	return []Kind{Offer, Cancel, Kill, Pause, Done, Remove, Recall}
}

// Nobody is the party of a message that is for no worker.
const Nobody = "-"

// Limits and times that both sides count on.
const (
	// MaxMessageBytes fits an offer, and a question with its baseline.
	MaxMessageBytes = 2 << 20
	// MaxAnswerBytes bounds a worker's answer. It comes in pieces of a window, since the hub
	// takes only a whole message for a sign of life.
	MaxAnswerBytes = 32 << 20
	// PingInterval is the hub's. A link that has carried nothing for three of them is taken for dead.
	PingInterval = 5 * time.Second
	// WindowBytes bounds what is on its way over a link in each direction, so that on a slow
	// one an answer does not wait long behind it. A larger message goes alone.
	WindowBytes = 128 << 10
	// MaxRedialPause is the longest that a machine waits between two tries.
	MaxRedialPause = 2 * time.Second
	// SettleTimeout is how long a hub that has started waits for its machines to
	// say what they have seen, before it lets any of them act.
	SettleTimeout = 5 * time.Second
	// LongestAsk bounds how long a worker may put off an answer.
	LongestAsk = 5 * time.Minute
)

// Address is the subject of a message in the stream.
type Address struct {
	Owner, UID string
	Kind       Kind
	Party      string
}

// Subject spells the address.
func (a Address) Subject() string {
	return "t." + a.Owner + "." + a.UID + "." + string(a.Kind) + "." + a.Party
}

// Exchange matches all messages of the task.
func (a Address) Exchange() string { return "t." + a.Owner + "." + a.UID + ".>" }

// Key leaves what all messages of the task have in common.
func (a Address) Key() Address { return Address{Owner: a.Owner, UID: a.UID} }

// ParseAddress reads what Subject wrote.
func ParseAddress(subject string) (Address, bool) {
	parts := strings.Split(subject, ".")
	if len(parts) != 5 || parts[0] != "t" {
		return Address{}, false
	}
	return Address{parts[1], parts[2], Kind(parts[3]), parts[4]}, true
}

// MachineID derives a machine's id from its public key, so that a name can pass
// to a new machine and the old one's tasks cannot.
func MachineID(publicKey string) string {
	sum := sha256.Sum256([]byte(publicKey))
	return base32.StdEncoding.EncodeToString(sum[:10])
}

// Stream names the stream of an epoch.
func Stream(epoch int64) string { return "tasks-" + strconv.FormatInt(epoch, 10) }

// InboxConsumer gives one connection all messages that concern its machine.
func InboxConsumer(connection uint64) string { return fmt.Sprintf("inbox-%d", connection) }

// InboxConnection reads what InboxConsumer wrote.
func InboxConnection(consumer string) (connection uint64, isInbox bool) {
	_, err := fmt.Sscanf(consumer, "inbox-%d", &connection)
	return connection, err == nil
}

// Pull is the subject that asks a consumer for messages.
func Pull(stream, consumer string) string {
	return "$JS.API.CONSUMER.MSG.NEXT." + stream + "." + consumer
}

// Replies starts the subjects on which a machine is answered.
func Replies(machine string) string { return "in." + machine }

// Ping is where the hub asks whether a machine's connection is still in use.
func Ping(machine string) string { return Replies(machine) + ".ping" }

// ToHub is the subject of a machine's request to the hub.
func ToHub(machine, verb string) string { return "hub." + machine + "." + verb }

// ToWorker is the subject of an owner's request to a worker.
func ToWorker(worker, owner, verb string) string { return "ask." + worker + "." + owner + "." + verb }

// RosterChanged carries each new Roster to the submitters.
const RosterChanged = "roster"
