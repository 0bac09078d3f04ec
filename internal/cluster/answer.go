package cluster

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
	"taskd/internal/reading"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// The verbs of protocol.ToWorker, with what each takes and answers.
const (
	readVerb      = "read"      // reading.Question, reading.Answer
	lookVerb      = "look"      // UIDs, a task.Report by each
	removeVerb    = "remove"    // UIDs
	signalVerb    = "signal"    // signalRequest
	processesVerb = "processes" // processesRequest, task.Processes
)

type processesRequest struct {
	UID   string         `json:"uid"`
	Grace *task.Duration `json:"grace,omitempty"` // of a kill that comes first
}

type signalRequest struct {
	UID    string `json:"uid"`
	Signal string `json:"signal"`
}

// Ask puts a question about a task's output to its worker.
func (l *Link) Ask(ctx context.Context, r *storage.Record, q reading.Question) (answer reading.Answer, err error) {
	err = l.ask(ctx, r, readVerb, q.Limit, q, &answer)
	return answer, err
}

// subscribe answers owners beside the session, so the methods below use nothing of it that changes.
func (w *worker) subscribe() error {
	_, err := w.Subscribe(protocol.ToWorker(w.id, "*", "*"), func(request *nats.Msg) {
		// The hub lets an owner use only its own id here.
		parts := strings.Split(request.Subject, ".")
		owner, verb := parts[2], parts[3]
		if !strings.HasPrefix(request.Reply, protocol.Replies(owner)+".") {
			return
		}
		go func() {
			ctx, cancel := context.WithTimeout(w.ctx, protocol.LongestAsk)
			defer cancel()
			reply := protocol.Reply(w.answer(ctx, owner, verb, request.Data))
			if len(reply) > protocol.MaxMessageBytes {
				reply = protocol.Reply(nil, task.Errorf(task.TooLarge, "the answer is too large to send; ask for less"))
			}
			_ = request.Respond(reply) // the owner learns of a lost connection from the hub
		}()
	})
	return err
}

func (w *worker) answer(ctx context.Context, owner, verb string, data []byte) (any, error) {
	switch verb {
	case readVerb:
		return protocol.Serve(data, func(q reading.Question) (reading.Answer, error) {
			r, err := w.guestOf(owner, q.UID)
			if err != nil {
				return reading.Answer{}, err
			}
			return w.link.Reader.Answer(ctx, r, w.outputPath(&r), q)
		})
	case lookVerb:
		return protocol.Serve(data, func(uids []string) (map[string]task.Report, error) { return w.look(ctx, owner, uids) })
	case removeVerb:
		return protocol.Serve(data, func(uids []string) (any, error) { return nil, w.remove(ctx, owner, uids) })
	case processesVerb:
		return protocol.Serve(data, func(request processesRequest) (task.Processes, error) { return w.processes(ctx, owner, request) })
	case signalVerb:
		return protocol.Serve(data, func(request signalRequest) (any, error) { return nil, w.signal(ctx, owner, request) })
	}
	return nil, task.Errorf(task.Invalid, "taskd on machine %s does not know the request %.40q; upgrade it", w.member.Name, verb)
}

// guestsOf is the only way from a request to a task, so that an owner reaches none but its own.
func (w *worker) guestsOf(owner string, uids []string) (guests []storage.Record, err error) {
	records, err := w.link.store.WithUIDs(uids)
	for _, r := range records {
		if r.Guest.V.Owner == owner {
			guests = append(guests, *r)
		}
	}
	return guests, err
}

func (w *worker) guestOf(owner, uid string) (storage.Record, error) {
	guests, err := w.guestsOf(owner, []string{uid})
	if err == nil && guests == nil {
		err = task.Errorf(task.NotFound, "the task was removed")
	}
	if err != nil {
		return storage.Record{}, err
	}
	return guests[0], nil
}

func (w *worker) look(ctx context.Context, owner string, uids []string) (map[string]task.Report, error) {
	guests, err := w.guestsOf(owner, uids)
	w.link.Engine.Refresh(ctx, guests)
	reports := map[string]task.Report{}
	for i := range guests {
		reports[guests[i].UID] = w.reportOf(&guests[i])
	}
	return reports, err
}

func (w *worker) remove(ctx context.Context, owner string, uids []string) error {
	guests, err := w.guestsOf(owner, uids)
	if err != nil {
		return err
	}
	var ids []int64
	for i := range guests {
		ids = append(ids, guests[i].ID)
	}
	return w.link.Engine.RemoveGuests(ctx, ids)
}

func (w *worker) signal(ctx context.Context, owner string, request signalRequest) error {
	sig, err := task.ParseSignal(request.Signal)
	if err != nil {
		return err
	}
	r, err := w.guestOf(owner, request.UID)
	if err != nil {
		return err
	}
	return w.link.Engine.SignalGuest(ctx, r.ID, sig)
}

func (w *worker) processes(ctx context.Context, owner string, request processesRequest) (task.Processes, error) {
	r, err := w.guestOf(owner, request.UID)
	if err == nil && request.Grace != nil {
		err = w.link.Engine.KillGuest(ctx, r.ID, time.Duration(*request.Grace))
	}
	if err != nil {
		return task.Processes{}, err
	}
	t, err := w.link.Engine.Status.Inspect(ctx, task.RefTo(r.ID))
	return task.Processes{Activity: t.Activity, LeftBehind: t.LeftBehind}, err
}

// outputPath is spelt as scp takes it, so that nobody looks for the file on the owner.
func (w *worker) outputPath(r *storage.Record) string {
	return w.member.Name + ":" + w.link.Home.Output(r.ID)
}

func (w *worker) reportOf(r *storage.Record) task.Report {
	report := r.Report()
	report.OutputPath = w.outputPath(r)
	if report.Reason.Code == task.WorkerRefused {
		report.Reason.Machine = w.member.Name
	}
	return report
}
