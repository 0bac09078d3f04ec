package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taskd/internal/cluster/protocol"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Origin checks a pool, and notes what a worker has to know of a folder here.
func (l *Link) Origin(ctx context.Context, d *task.Definition, env []task.Text) (task.Remote, error) {
	if err := l.checkPool(ctx, d.On); err != nil {
		return task.Remote{}, err
	}
	if err := l.checkPlace(ctx, d); err != nil || d.Snapshot != nil {
		return task.Remote{}, err
	}
	variables := task.Convert[string](env)
	return task.Remote{
		InHome:   task.Text(inHome(cmp.Or(variable(variables, "HOME"), os.Getenv("HOME")), string(d.Cwd))),
		Checkout: readCheckout(ctx, string(d.Cwd), nil),
	}, nil
}

func (l *Link) checkPool(ctx context.Context, pool string) error {
	s := l.now()
	switch {
	case !s.member.joined() || errors.Is(s.Fault, errRevoked):
		return s.Fault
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

// checkPlace asks the hub again before it refuses. While that is away, it lets all pass.
func (l *Link) checkPlace(ctx context.Context, d *task.Definition) error {
	if s := l.now(); s.conn != nil && s.Roster.CheckPlace(d) == nil || s.conn == nil && !errors.Is(s.Fault, errConnecting) {
		return nil
	}
	roster, err := l.askRoster(ctx)
	if err != nil {
		return nil
	}
	return roster.CheckPlace(d)
}

func variable(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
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

// termsOf reads each environment once.
func (o *owner) termsOf(r *storage.Record, environments map[int64][]task.Text) (protocol.Terms, error) {
	terms := protocol.Terms{Definition: r.Definition, InHome: r.Remote.V.InHome, InWorkTree: r.Remote.V.Checkout != nil, ID: r.ID, From: o.member.Name, Attempts: r.Attempts.V}
	// These mean something on the owner alone.
	d := &terms.Definition
	d.On, d.Machine, d.Name, d.Group, d.Project, d.Priority, d.Budget = "", "", "", "", "", 0, task.Budget{}
	d.MaxFails = 0
	if _, read := environments[r.Environment]; !read {
		var environment task.Environment
		stored, err := o.link.store.Environment(r.Environment)
		if err == nil && stored != nil {
			err = json.Unmarshal(stored, &environment)
		}
		if err != nil {
			return terms, err
		}
		environments[r.Environment] = environment.Env
	}
	terms.Env = environments[r.Environment]
	return terms, nil
}
