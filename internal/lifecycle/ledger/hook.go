package ledger

import (
	"cmp"
	"encoding/json"
	"os"
	"strconv"

	"taskd/internal/lifecycle/proc"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// AddHook queues the hook of a task that has just ended. Sharing that commit, it is
// never lost and never doubled.
func (s *Step) AddHook(ended *storage.Record) (err error) {
	command := s.ledger.limits.Load().OnEnd
	if command == "" || ended.HookOf != 0 {
		return nil
	}
	var exitCode string
	if ended.ExitCode != nil {
		exitCode = strconv.Itoa(*ended.ExitCode)
	}
	r := storage.Record{HookOf: ended.ID, State: task.Queued, CreatedAt: s.Now, Definition: task.Definition{
		Cwd: task.Text(cmp.Or(os.Getenv("HOME"), "/")), Group: task.HookGroup,
		Params: task.Params{
			{Name: "TASKD_ENDED_ID", Value: task.Text(task.RefTo(ended.ID))},
			{Name: "TASKD_ENDED_STATE", Value: task.Text(ended.State)},
			{Name: "TASKD_ENDED_NAME", Value: task.Text(ended.Name)},
			{Name: "TASKD_ENDED_EXIT_CODE", Value: task.Text(exitCode)},
		},
	}}
	r.SetCommand(task.Text(command))
	// The desktop's variables let a hook show a notification.
	variables := proc.BasicVariables("DISPLAY=", "WAYLAND_DISPLAY=", "DBUS_SESSION_BUS_ADDRESS=", "XDG_", "TASKD_CONFIG=")
	variables = task.SetVariable(variables, "TASKD_HOME", s.ledger.options.Home.Dir)
	environment, err := json.Marshal(task.Environment{Env: task.Convert[task.Text](variables)})
	if err != nil {
		return err
	}
	if r.Environment, err = s.StoreEnvironment(environment); err != nil {
		return err
	}
	if r.ID, err = s.NewIDs(1); err != nil {
		return err
	}
	return s.Insert(&r)
}
