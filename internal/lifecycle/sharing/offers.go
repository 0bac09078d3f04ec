package sharing

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"taskd/internal/task"
)

// Origin is called outside the loop, since it may ask the hub and git.
func (sh *Sharing) Origin(d *task.Definition, env []task.Text) (task.Remote, error) {
	if d.Input != "" {
		return task.Remote{}, task.Errorf(task.Invalid, "a task on another machine cannot have an input or a terminal; leave out --%s or --on", d.Input)
	}
	if sh.peers() == nil {
		return task.Remote{}, task.Errorf(task.Conflict, "this daemon has no link to other machines")
	}
	return sh.peers().Origin(context.Background(), d, env)
}

// Travelling is all of an environment that leaves this machine: the variables that were named.
func Travelling(environment task.Environment, names []string) task.Environment {
	return task.Environment{Env: slices.DeleteFunc(slices.Clone(environment.Env), func(entry task.Text) bool {
		name, _, _ := strings.Cut(string(entry), "=")
		return !slices.Contains(names, name)
	})}
}

// CheckOfferSize refuses a task that is too large to be sent.
func CheckOfferSize(d *task.Definition, environment []byte) error {
	if d.On == "" {
		return nil
	}
	definition, err := json.Marshal(d)
	if size := len(definition) + len(environment); err == nil && size > task.MaxOfferBytes {
		return task.Errorf(task.TooLarge, "the command and its variables take %d bytes, and the limit for another machine is %d; put the data in a file that the worker can read", size, task.MaxOfferBytes)
	}
	return err
}
