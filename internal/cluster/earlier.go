package cluster

import (
	"errors"
	"io/fs"
	"os"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// earlierOutput goes with a task that has had attempts on another worker, so that its output goes on where it was.
func (o *owner) earlierOutput(r *storage.Record) (*protocol.EarlierOutput, error) {
	layout := &r.Output.V
	if layout.Bytes == 0 {
		return nil, nil
	}
	earlier := &protocol.EarlierOutput{Bytes: layout.Bytes, Newlines: layout.Newlines, OpenLine: layout.OpenLine}
	copied, err := o.link.store.Copy(r.ID)
	if copied.Start+int64(len(copied.Tail)) == layout.Bytes {
		earlier.Tail = copied.Tail
	}
	return earlier, err
}

// markPassedOn comes before the owner is told. The file then shows a database that is restored
// to the wait for this retry that there was a run which it does not know of.
func (w *worker) markPassedOn(r *storage.Record) error {
	if r.Reason.V.Code != task.PassedOn || !r.Unsettled || r.OutputRemoved || r.Output.V.OpenAt != "" {
		return nil
	}
	file, err := os.OpenFile(w.link.Home.Output(r.ID), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt([]byte{'\n'}, r.Output.V.Stored)
	return errors.Join(err, file.Close())
}

// admit writes the file of such a task before it is claimed, and removes it if the claim loses.
func (w *worker) admit(a exchange.Admit) error {
	err := w.eachHeld(a.Drop, func(r *storage.Record) error {
		if r.Guest.V.Before == 0 {
			return nil
		}
		if err := os.Remove(w.link.Home.Output(r.ID)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	if err == nil {
		err = w.link.Engine.Sharing.Admit(a)
	}
	for i := 0; i < len(a.Hold) && err == nil; i++ {
		if file, _ := sharing.Seed(a.Hold[i].Output); file != nil {
			err = w.eachHeld([]string{a.Hold[i].UID}, func(r *storage.Record) error { return os.WriteFile(w.link.Home.Output(r.ID), file, 0o600) })
		}
	}
	return err
}

func (w *worker) eachHeld(uids []string, visit func(*storage.Record) error) error {
	if len(uids) == 0 {
		return nil
	}
	records, err := w.link.store.WithUIDs(uids)
	for _, r := range records {
		if err == nil && r.Guest.V.Held {
			err = visit(r)
		}
	}
	return err
}
