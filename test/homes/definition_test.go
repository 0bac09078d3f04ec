package homes_test

import (
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/testkit"
	"taskd/migrations"
)

// fullDefinition has no field at its zero value. One that is added later gets a value
// by its kind, and needs a line here only if that is not valid for it.
func fullDefinition(t *testing.T, folder string) task.Definition {
	d := task.Definition{Cwd: task.Text(folder), Params: task.Params{{Name: "b", Value: "1"}, {Name: "a", Value: "\xff"}}}
	d.View, d.Input, d.Encoding, d.Shell, d.Project = "head", task.Pipe, "gbk", "sh", "/project"
	d.Timeout, d.Memory, d.EnvNames = task.Duration(time.Hour), 1<<30, []string{"HOME"}
	d.Slots, d.Snapshot = new(1), &task.Snapshot{ID: "some"}
	d.Send, d.Return = []task.Text{"data"}, []task.Text{"runs/**"}
	d.SetCommand("exit 0")
	for _, field := range reflect.VisibleFields(reflect.TypeOf(d)) {
		switch value := reflect.ValueOf(&d).Elem().FieldByIndex(field.Index); {
		case field.Anonymous || !value.IsZero():
		case value.Kind() == reflect.String:
			value.SetString("some" + field.Name)
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		case value.CanInt():
			value.SetInt(int64(len(field.Name)))
		default:
			t.Fatalf("give the field %s a value in this test", field.Name)
		}
	}
	return d
}

func expectStored(t *testing.T, database string, id int64, want task.Definition) {
	t.Helper()
	store, err := storage.Open(database, migrations.Files)
	must(t, err)
	defer store.Close()
	r, err := store.Get(id)
	must(t, err)
	if !reflect.DeepEqual(r.Definition, want) {
		t.Errorf("task %d has\n%+v, want\n%+v", id, r.Definition, want)
	}
}

func TestEveryFieldOfADefinitionIsStored(t *testing.T) {
	database, d := filepath.Join(t.TempDir(), "taskd.db"), fullDefinition(t, "/")
	store, err := storage.Open(database, migrations.Files)
	must(t, err)
	tx, err := store.Begin(0)
	must(t, err)
	must(t, tx.Insert(&storage.Record{ID: 1, Definition: d, State: task.Queued}))
	must(t, tx.AddBatch(2, d))
	must(t, tx.Insert(&storage.Record{ID: 2, Definition: d, State: task.Queued, Batch: 2, Template: 2}))
	must(t, tx.Commit())
	store.Close()
	expectStored(t, database, 1, d)
	expectStored(t, database, 2, d)
}

func TestADefinitionOutlastsARestartAndARetry(t *testing.T) {
	h := testkit.NewHome(t)
	d := fullDefinition(t, h.Work)
	d.On, d.Machine = "", ""                     // they take a hub
	d.Snapshot, d.Send, d.Return = nil, nil, nil // test/trees has these
	d.MaxFails = 0                               // it takes a batch
	if h.Try("run", "--memory=1GiB", "--", "true").Code != 0 {
		d.Memory = 0 // it takes a cgroup
	}
	h.Ctl("group", "set", d.Group, "--slots=a")
	spec := task.Spec{Definition: d, Command: d.Argv[2]}
	spec.Argv = nil
	first, err := h.Client().Submit(t.Context(), spec)
	must(t, err)
	h.Ctl("wait", d.Name)
	h.Ctl("shutdown")
	second := testkit.JSON[task.Task](h, "retry", d.Name, "--env=HOME")
	h.Ctl("wait", d.Name)
	h.Ctl("shutdown")
	expectStored(t, h.Database(), first.ID, d)
	expectStored(t, h.Database(), second.ID, d)
}
