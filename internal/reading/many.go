package reading

import (
	"context"
	"errors"

	"taskd/internal/storage"
	"taskd/internal/task"
)

// forManyTasks returns a reader for one call, which waits for a worker that is away only once.
func (rd *Reader) forManyTasks() *Reader {
	return &Reader{Home: rd.Home, Store: rd.Store, Live: rd.Live, Recorder: rd.Recorder, Workers: awayOnce{rd.Workers, map[string]error{}}}
}

type awayOnce struct {
	workers Workers
	away    map[string]error // by the worker's id
}

func (w awayOnce) Ask(ctx context.Context, r *storage.Record, q Question) (Answer, error) {
	if err := w.away[r.Remote.V.Worker]; err != nil {
		return Answer{}, err
	}
	a, err := w.workers.Ask(ctx, r, q)
	if _, isAway := errors.AsType[*task.Away](err); isAway {
		w.away[r.Remote.V.Worker] = err
	}
	return a, err
}

func hasStarted(r *storage.Record) bool { return r.Attempt > 0 || r.Output.V.Bytes > 0 }
