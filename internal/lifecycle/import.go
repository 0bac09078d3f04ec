package lifecycle

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"

	"taskd/internal/lifecycle/ledger"
	"taskd/internal/storage"
	"taskd/internal/storage/output"
	"taskd/internal/task"
)

// Origin is what the caller says of output that taskd did not capture.
type Origin struct {
	Name     string
	Command  string
	Cwd      string
	Project  string
	Encoding string
	ExitCode *int
	Wrapped  bool // an agent's own shell ran it, so its record goes when its output does
}

// Import stores text as the output of a new task that never ran.
func (e *Engine) Import(origin Origin, text io.Reader) (id int64, err error) {
	if err := task.CheckName(origin.Name); err != nil {
		return 0, err
	}
	if err := task.CheckArguments("the command", task.Text(origin.Command)); err != nil {
		return 0, err
	}
	folder, limits := e.home.Imports(), e.ledger.Limits()
	upload := filepath.Join(folder, rand.Text())
	defer os.Remove(upload)
	writer := output.NewWriter(upload, folder, min(limits.TaskQuota, limits.TotalQuota), output.Layout{}, func(int64) {})
	_, err = io.Copy(writer, text)
	layout := writer.Close()
	if err != nil {
		return 0, task.Errorf(task.Invalid, "the input broke off, so it was not kept: %v", err)
	}
	err = e.ledger.Commit(ledger.Change{Priority: ledger.Aside, NewTasks: 1, Apply: func(s *ledger.Step) (err error) {
		r := storage.Record{State: task.Imported, CreatedAt: s.Now, EndedAt: s.Now, ExitCode: origin.ExitCode, Wrapped: origin.Wrapped}
		r.Name, r.Cwd, r.Project, r.Encoding = origin.Name, task.Text(origin.Cwd), task.Text(origin.Project), origin.Encoding
		if origin.Command != "" {
			r.SetCommand(task.Text(origin.Command))
		}
		if r.ID, err = s.NewIDs(1); err != nil {
			return err
		}
		if err := s.Insert(&r); err != nil {
			return err
		}
		id, r.Output.V = r.ID, layout
		path := e.home.Output(id)
		if err := os.Link(upload, path); err != nil {
			return task.Errorf(task.DiskFull, "cannot keep the input: %v; free some space and try again", err)
		}
		s.OnRollback(func() { os.Remove(path) })
		s.Then(func() { e.syncer.Add(path) })
		s.NoteStored()
		return s.Save(&r)
	}})
	return id, err
}
