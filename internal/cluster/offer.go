package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taskd/internal/cluster/protocol"
	"taskd/internal/lifecycle/sharing"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// offer is the body of an offer. A worker that does not know a field fails the task, so
// a new one must be left out wherever it is not needed.
type offer struct {
	Definition task.Definition `json:"definition"`
	Env        []task.Text     `json:"env,omitempty"`
	InHome     task.Text       `json:"in_home,omitempty"`
	InWorkTree bool            `json:"in_work_tree,omitempty"`
	ID         int64           `json:"id"`
	From       string          `json:"from"`
}

// Origin checks a pool, and notes what a worker has to know of a folder here.
func (l *Link) Origin(ctx context.Context, pool string, folder task.Text, env []task.Text) (task.Remote, error) {
	if err := l.checkPool(ctx, pool); err != nil {
		return task.Remote{}, err
	}
	variables := task.Convert[string](env)
	return task.Remote{
		InHome:   task.Text(inHome(cmp.Or(variable(variables, "HOME"), os.Getenv("HOME")), string(folder))),
		Checkout: readCheckout(ctx, string(folder), withoutGitVariables(variables)),
	}, nil
}

func (l *Link) checkPool(ctx context.Context, pool string) error {
	s := l.now()
	switch {
	case !s.member.joined() || errors.Is(s.fault, errRevoked):
		return s.fault
	case s.member.Role != task.Submitter:
		return task.Errorf(task.Conflict, "this machine has joined as a worker, which cannot submit to other machines; use a home that has joined with a submitter's token")
	case slices.Contains(s.member.KnownPools, pool):
		return nil
	}
	roster, err := l.askRoster(ctx)
	if err != nil {
		return task.Errorf(task.NotFound, "no pool %.80q is known here, and the hub cannot be asked (%v); the known pools are: %s", pool, err, protocol.ListOrNone(s.member.KnownPools))
	}
	if !slices.Contains(roster.Pools, pool) {
		return task.Errorf(task.NotFound, "there is no pool or worker %.80q; the pools are: %s", pool, protocol.ListOrNone(roster.Pools))
	}
	return nil
}

func variable(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// withoutGitVariables keeps a submit from a git hook from describing another repository.
func withoutGitVariables(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG")
	})
}

// inHome returns a folder's path relative to the home folder, or "" if it is outside.
func inHome(home, folder string) string {
	resolved, _ := filepath.EvalSymlinks(home)
	for _, top := range []string{home, resolved} {
		if relative, err := filepath.Rel(top, folder); err == nil && filepath.Clean(top) != "/" && filepath.IsLocal(relative) {
			return relative
		}
	}
	return ""
}

func (l *Link) makeOffer(r *storage.Record, from string) (offer, error) {
	o := offer{Definition: r.Definition, InHome: r.Remote.V.InHome, InWorkTree: r.Remote.V.Checkout != nil, ID: r.ID, From: from}
	// These mean something on the owner alone.
	d := &o.Definition
	d.On, d.Name, d.Group, d.Project, d.Priority, d.Budget = "", "", "", "", 0, task.Budget{}
	stored, err := l.store.Environment(r.Environment)
	if err != nil || stored == nil {
		return o, err
	}
	var environment task.Environment
	err = json.Unmarshal(stored, &environment)
	o.Env = environment.Env
	return o, err
}

// readOffer makes a guest of any offer. One that cannot run here carries the reason.
func (w *worker) readOffer(m message, checkouts map[task.Text]*task.Checkout) sharing.Arrival {
	var o offer
	decoder := json.NewDecoder(bytes.NewReader(m.raw.Data))
	decoder.DisallowUnknownFields()
	unknown := decoder.Decode(&o)
	g := sharing.Arrival{Definition: o.Definition, UID: m.UID, Guest: task.Guest{Owner: m.Owner, Machine: o.From, OwnersID: o.ID}}
	g.On, g.Name, g.Group, g.Input = "", "", "", ""
	if o.InHome != "" {
		g.Cwd = task.Text(filepath.Join(cmp.Or(os.Getenv("HOME"), "/"), string(o.InHome)))
	}
	own := task.SetVariable(task.SetVariable(os.Environ(), "PATH", string(w.member.Path)), "PWD", string(g.Cwd))
	g.Environment.Env = task.Convert[task.Text](own)
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(string(entry), "=")
		g.Environment.Env = task.SetVariable(g.Environment.Env, name, value)
	}
	if err := check(&g, unknown); err != nil {
		g.Guest.Refusal = err.Error()
		return g
	}
	if o.InWorkTree {
		if _, read := checkouts[g.Cwd]; !read {
			checkouts[g.Cwd] = readCheckout(w.ctx, string(g.Cwd), withoutGitVariables(own))
		}
		g.Guest.Checkout = checkouts[g.Cwd]
	}
	return g
}

func check(g *sharing.Arrival, unreadable error) error {
	if unreadable != nil {
		return fmt.Errorf("it needs something that taskd there does not know (%w); upgrade taskd on that machine", unreadable)
	}
	spec := task.Spec{Definition: g.Definition, Environment: g.Environment}
	spec.Shell = "" // it is in argv by now
	return spec.Validate()
}
