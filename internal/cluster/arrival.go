package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/proc"
	"taskd/internal/task"
)

// prepare gets all that the offered tasks need from the hub, which erases it once they are claimed.
func (w *worker) prepare(offers []protocol.Message) (arrivals []exchange.Arrival, err error) {
	var asked []protocol.Variables
	for _, m := range offers {
		if m.Terms.HasVariables {
			asked = append(asked, protocol.Variables{Owner: m.Owner, UID: m.UID})
		}
	}
	variables := map[string][]task.Text{}
	for len(asked) > 0 {
		var fetched []protocol.Variables
		if err := w.askHub(protocol.FetchVerb, asked, &fetched); err != nil {
			return nil, err
		}
		for _, of := range fetched {
			variables[of.UID] = of.Env
		}
		asked = asked[min(max(len(fetched), 1), len(asked)):]
	}
	checkouts := map[task.Text]*task.Checkout{}
	for _, m := range offers {
		if m.Terms.HasVariables {
			m.Terms.Env = variables[m.UID]
		}
		arrivals = append(arrivals, w.arrivalOf(m, checkouts))
	}
	return arrivals, nil
}

func (w *worker) arrivalOf(m protocol.Message, checkouts map[task.Text]*task.Checkout) exchange.Arrival {
	terms := m.Terms
	a := exchange.Arrival{Definition: terms.Definition, UID: m.UID, Attempts: terms.Attempts, Output: terms.Output, Guest: task.Guest{Owner: m.Owner, Machine: terms.From, OwnersID: terms.ID}}
	a.On, a.Name, a.Group, a.Input = "", "", "", ""
	if a.Snapshot != nil {
		a.Snapshot = &task.Snapshot{ID: a.Snapshot.ID, Commit: a.Snapshot.Commit, Top: a.Snapshot.Top, Dir: a.Snapshot.Dir, Owner: m.Owner}
	} else if terms.InHome != "" {
		a.Cwd = task.Text(filepath.Join(cmp.Or(os.Getenv("HOME"), "/"), string(terms.InHome)))
	}
	own := task.SetVariable(task.SetVariable(os.Environ(), "PATH", string(w.member.Path)), "PWD", string(a.Cwd))
	a.Environment.Env = task.Convert[task.Text](own)
	for _, entry := range terms.Env {
		name, value, _ := strings.Cut(string(entry), "=")
		a.Environment.Env = task.SetVariable(a.Environment.Env, name, value)
	}
	if err := cmp.Or(check(&a, terms), w.link.Engine.Sharing.CheckMemory(&a.Definition)); err != nil {
		a.Guest.Refusal = err.Error()
		return a
	}
	// A program in a snapshot is not here yet.
	if program := string(a.Argv[0]); a.Snapshot == nil || filepath.IsAbs(program) || !strings.Contains(program, "/") {
		a.CannotStart = proc.CheckProgram(program, string(a.Cwd), task.Convert[string](a.Environment.Env)) != nil
	}
	if terms.InWorkTree {
		if _, read := checkouts[a.Cwd]; !read {
			checkouts[a.Cwd] = readCheckout(w.ctx, string(a.Cwd), w.isResult())
		}
		a.Guest.Checkout = checkouts[a.Cwd]
	}
	return a
}

func check(a *exchange.Arrival, terms *protocol.Terms) error {
	switch {
	case terms.Unreadable != nil:
		return fmt.Errorf("it needs something that taskd there does not know (%w); upgrade taskd on that machine", terms.Unreadable)
	case terms.HasVariables && terms.Env == nil:
		return errors.New("the hub has lost its variables; retry it with --env")
	}
	if of := a.Snapshot; of != nil && (!filepath.IsAbs(string(of.Top)) || filepath.Clean(string(of.Top)) != string(of.Top) || !filepath.IsLocal(string(of.Dir))) {
		return errors.New("its folder is not in its snapshot")
	}
	spec := task.Spec{Definition: a.Definition, Environment: a.Environment}
	spec.Shell = "" // it is in argv by now
	return spec.Validate()
}
