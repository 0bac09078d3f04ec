// Package keeper is the process that parents all tasks and outlives the daemon,
// and the daemon's client for it. It imports neither SQLite nor MCP.
//
// The two exchange lines of JSON. An old keeper serves a new daemon, so the
// types in this file only ever gain fields.
package keeper

import (
	"encoding/json"
	"syscall"
	"time"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Key names one run of a task. After a restore of the database, Task and Attempt
// can come up again, but Claim cannot.
type Key struct {
	Task    int64 `json:"task"`
	Attempt int   `json:"attempt"`
	Claim   int64 `json:"claim,omitempty"` // 0 at a keeper that does not number its claims
	// Late makes it name the output that stays open after this attempt's end. Its
	// Report has only an Output, which is final once it has no OpenAt.
	Late bool `json:"late,omitempty"`
}

// Start is all that the keeper needs to run an attempt.
type Start struct {
	task.Definition
	Environment     json.RawMessage `json:"environment,omitempty"`      // a task.Environment
	SameEnvironment bool            `json:"same_environment,omitempty"` // as in the start before, and so left out
	Slot            string          `json:"slot,omitempty"`
	SlotEnv         string          `json:"slot_env,omitempty"`
	// AheadUntil makes it a claim ahead, which starts in the place and slot of the next
	// attempt of its group to end, if that is before this uptime.
	AheadUntil time.Duration `json:"ahead_until,omitempty"`
	Quota      int64         `json:"quota"`
	Prior      output.Layout `json:"prior,omitzero"` // the output of earlier attempts

	environment func() (environment task.Environment, readable bool)
}

// Report is the whole state of an attempt, so a later one replaces an earlier.
type Report struct {
	Key
	Tree      *proc.Tree    `json:"tree,omitempty"`
	StartedAt int64         `json:"started_at,omitempty"` // Unix nanoseconds
	Paused    bool          `json:"paused,omitempty"`
	Output    output.Layout `json:"output,omitzero"`
	Exit      *Exit         `json:"exit,omitempty"`
	Facts     task.Facts    `json:"facts,omitzero"`     // of this attempt alone
	Next      *Key          `json:"next,omitempty"`     // the claim ahead that has taken its place
	Returned  bool          `json:"returned,omitempty"` // a claim ahead that will never start
}

// Exit is how an attempt ended.
type Exit struct {
	State  task.State `json:"state"`
	Code   *int       `json:"code,omitempty"`
	Signal string     `json:"signal,omitempty"`
	Reason string     `json:"reason,omitempty"`
	At     int64      `json:"at"`
}

// Usage is the disk space that a keeper's attempts take.
type Usage struct {
	Held int64 `json:"held"` // by attempts and late outputs that are not yet acknowledged
	// Growth adds up every change in the size of a file since the keeper started.
	Growth int64 `json:"growth"`
}

// Room bounds a keeper's Usage.
type Room struct {
	Growth int64 `json:"growth"` // past this, the keeper sends one Crowded notice
	Held   int64 `json:"held"`   // past this, it shrinks the largest outputs
}

// Hello opens each connection. An attempt that it does not list was never
// started by this keeper, or has been acknowledged. Awaited tells which.
type Hello struct {
	Pid        int      `json:"pid"`
	Generation string   `json:"generation"`
	Reports    []Report `json:"reports"`
	Awaited    Awaited  `json:"awaited,omitempty"` // the last is this connection's first claim
}

const (
	opStart    = "start"
	opAck      = "ack"
	opSettled  = "settled"
	opRecall   = "recall"
	opRoom     = "room"
	opUsage    = "usage"
	opRetire   = "retire"
	opSnapshot = "snapshot"
	opRead     = "read"
	opWatch    = "watch"
	opKill     = "kill"
	opSignal   = "signal"
	opPause    = "pause"
	opSend     = "send"
	opActivity = "activity"
	opDiscard  = "discard"
)

// request goes to the keeper, which answers if Seq is set.
type request struct {
	Op  string `json:"op"`
	Seq int64  `json:"seq,omitempty"`
	Key
	Start  *Start         `json:"start,omitempty"`
	Room   *Room          `json:"room,omitempty"`
	Keys   []Key          `json:"keys,omitempty"`
	Inode  uint64         `json:"inode,omitempty"`
	Marks  bool           `json:"marks,omitempty"`
	Beyond int64          `json:"beyond,omitempty"`
	Wait   time.Duration  `json:"wait,omitempty"`
	Signal syscall.Signal `json:"signal,omitempty"`
	Paused bool           `json:"paused,omitempty"`
	Data   []byte         `json:"data,omitempty"`
	EOF    bool           `json:"eof,omitempty"`
}

// message comes from the keeper: an answer if Seq is set, else a Notice.
type message struct {
	Seq      int64          `json:"seq,omitempty"`
	Error    *task.Error    `json:"error,omitempty"`
	Reports  []Report       `json:"reports,omitempty"`
	Link     string         `json:"link,omitempty"`
	Usage    Usage          `json:"usage,omitzero"`
	Hello    *Hello         `json:"hello,omitempty"`
	Activity *task.Activity `json:"activity,omitempty"`
	Notice
}

// Notice is news from a keeper. One field is set.
type Notice struct {
	Report  *Report `json:"report,omitempty"`
	Grew    int64   `json:"grew,omitempty"` // the id of a watched task
	Crowded bool    `json:"crowded,omitempty"`
}
