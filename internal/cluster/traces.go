package cluster

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"taskd/internal/cluster/exchange"
	"taskd/internal/storage/home"
)

// traces is the file offers in a home. It has each task's exchange.Trace at the place of its id.
type traces struct{ *os.File }

var traceBytes = int64(binary.Size(exchange.Trace{}))

func openTraces(h home.Home) (traces, error) {
	file, err := os.OpenFile(filepath.Join(h.Dir, "offers"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return traces{}, h.Unusable(err)
	}
	return traces{file}, nil
}

func (t traces) read(id int64) (trace exchange.Trace, err error) {
	err = binary.Read(io.NewSectionReader(t, id*traceBytes, traceBytes), binary.BigEndian, &trace)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return exchange.Trace{}, nil
	}
	return trace, err
}

// note syncs only a withdrawal: without it, a task that has never run would be lost after a power cut.
func (t traces) note(notes exchange.Traces) error {
	for _, note := range notes {
		id := exchange.TaskOf(note.UID)
		before, err := t.read(id)
		if after := before.After(note); err == nil && id != 0 && after != before {
			err = binary.Write(io.NewOffsetWriter(t, id*traceBytes), binary.BigEndian, after)
		}
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(notes, func(n exchange.Note) bool { return n.Stage == exchange.Withdrawn }) {
		return t.Sync()
	}
	return nil
}
