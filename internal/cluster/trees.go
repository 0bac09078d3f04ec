package cluster

import (
	"context"
	"errors"

	"taskd/internal/cluster/exchange"
	"taskd/internal/cluster/protocol"
	"taskd/internal/cluster/transfer"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// The functions of this file give package transfer its ways to the hub, to workers and to the tasks.

func (c *connection) askForTree(ctx context.Context, request protocol.Raw) (answer protocol.Raw, err error) {
	err = c.askHubUntil(ctx, protocol.TreeVerb, request, &answer)
	return answer, err
}

func (l *Link) askWorkerOf(r *storage.Record) transfer.Ask {
	return func(ctx context.Context, request protocol.Raw) (answer protocol.Raw, err error) {
		err = l.ask(ctx, r, protocol.TreeVerb, protocol.LongestAsk, request, &answer)
		return answer, err
	}
}

func (w *worker) newTransfers() *transfer.Worker {
	engine := w.link.Engine
	return transfer.NewWorker(w.ctx, transfer.WorkerOptions{
		Name: w.member.Name, Trees: engine.Trees, Hub: w.askForTree, Guest: w.guestOf, Changed: w.link.noteChanged, Refuse: engine.Sharing.Refuse,
	})
}

func (o *owner) startTransfers() (stop func()) {
	l := o.link
	o.transfers = transfer.NewOwner(o.ctx, transfer.OwnerOptions{
		Tasks: l.store, Store: l.Engine.Trees.Of(""), Hub: o.askForTree, Worker: l.askWorkerOf, Changed: l.noteChanged, Returned: l.Engine.Sharing.Returned,
	})
	l.transfers.Store(o.transfers)
	return func() {
		l.transfers.Store(nil)
		o.transfers.Close()
	}
}

// moveFiles starts the transfer that a task waits for, if any.
func (o *owner) moveFiles(r *storage.Record, own *exchange.Own) (err error) {
	switch {
	case r.Offered() && r.Remote.V.Returning != nil:
		o.transfers.Return(r)
	case r.Snapshot == nil:
	case own.MayBeUnsent():
		own.Terms.Definition.Snapshot, err = o.transfers.Offerable(r)
		own.AwaitsTree = own.Terms.Definition.Snapshot == nil
	case !r.Offered():
		o.transfers.Ended()
	}
	return err
}

// Files lists the files that a task wrote on its worker, and fetches them if they are to be gathered.
func (l *Link) Files(ctx context.Context, r *storage.Record, globs []string, gather bool) ([]task.File, string, error) {
	files, gathered, err := transfer.Files(ctx, l.askWorkerOf(r), l.Engine.Trees.Of(""), r.UID, globs, gather)
	if _, away := errors.AsType[*task.Away](err); away {
		err = task.Errorf(task.Conflict, "the files of task %d are on machine %s, which cannot be reached; try again once it is online", r.ID, r.Remote.V.Machine)
	}
	return files, gathered, err
}
