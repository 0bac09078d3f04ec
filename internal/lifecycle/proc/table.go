package proc

import (
	"bytes"
	"os"
	"sync"
	"time"
)

// lastScan lets many kills at once share one reading of the process table.
var lastScan struct {
	sync.Mutex
	began time.Time
	table []process
}

// processTable returns all processes as they were at some time after the call.
func processTable() []process {
	asked := time.Now()
	lastScan.Lock()
	defer lastScan.Unlock()
	if lastScan.began.Before(asked) {
		lastScan.began = time.Now()
		lastScan.table = prepare(listProcesses())
	}
	return lastScan.table
}

// prepare adds what tells whose a process is. The costly parts are read on demand.
func prepare(table []process) []process {
	self, children := os.Getpid(), map[int]bool{}
	for _, p := range table {
		if p.parent == self {
			children[p.pid] = true
		}
	}
	for i := range table {
		p := &table[i]
		p.inChildsSession = children[p.session]
		p.marker = sync.OnceValue(func() string { return markerIn(environmentOf(p.pid)) })
		p.tag = sync.OnceValue(func() uint64 { return tagOf(p.pid) })
	}
	return table
}

func markerIn(environment []byte) string {
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		if marker, ok := bytes.CutPrefix(entry, []byte(MarkerVariable+"=")); ok {
			return string(marker)
		}
	}
	return ""
}
