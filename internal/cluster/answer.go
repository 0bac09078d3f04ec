package cluster

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"taskd/internal/cluster/protocol"
	"taskd/internal/reading"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Ask puts a question about a task's output to its worker.
func (l *Link) Ask(ctx context.Context, r *storage.Record, q reading.Question) (reading.Answer, error) {
	var answer protocol.Answer
	err := l.ask(ctx, r, protocol.ReadVerb, q.Limit, questionToWire(q), &answer)
	toOwnClock(&answer.Report)
	return answerFromWire(answer), err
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
			if len(reply) > protocol.MaxAnswerBytes {
				reply = protocol.Reply(nil, task.Errorf(task.TooLarge, "the answer is too large to send; ask for less"))
			}
			// The owner learns of a lost connection from the hub.
			for ; len(reply) > protocol.WindowBytes && verb != protocol.TreeVerb || len(reply) > protocol.MaxMessageBytes*3/4; reply = reply[protocol.WindowBytes:] {
				_ = request.RespondMsg(&nats.Msg{Header: nats.Header{protocol.MoreHeader: {"yes"}}, Data: reply[:protocol.WindowBytes]})
				if w.FlushWithContext(ctx) != nil { // which lets other messages in between
					return
				}
			}
			_ = request.Respond(reply)
		}()
	})
	return err
}

func (w *worker) answer(ctx context.Context, owner, verb string, data []byte) (any, error) {
	switch verb {
	case protocol.ReadVerb:
		return protocol.Serve(data, func(q protocol.Question) (protocol.Answer, error) { return w.read(ctx, owner, q) })
	case protocol.LookVerb:
		return protocol.Serve(data, func(uids []string) (map[string]task.Report, error) { return w.look(ctx, owner, uids) })
	case protocol.ProcessesVerb:
		return protocol.Serve(data, func(request protocol.Processes) (task.Processes, error) { return w.processes(ctx, owner, request) })
	case protocol.TreeVerb:
		return w.transfers.Answer(ctx, owner, data)
	case protocol.SignalVerb:
		return protocol.Serve(data, func(request protocol.Signal) (any, error) { return nil, w.signal(ctx, owner, request) })
	}
	return nil, task.Errorf(task.Invalid, "taskd on machine %s does not know the request %.40q", w.member.Name, verb)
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
		report := w.reportOf(&guests[i])
		report.Reason = cmp.Or(w.transfers.Explain(&guests[i]), report.Reason)
		reports[guests[i].UID] = report
	}
	return reports, err
}

func (w *worker) read(ctx context.Context, owner string, q protocol.Question) (protocol.Answer, error) {
	r, err := w.guestOf(owner, q.UID)
	if err != nil {
		return protocol.Answer{}, err
	}
	answer, err := w.link.Reader.Answer(ctx, r, w.outputPath(&r), questionFromWire(q))
	answer.Report.SentAt = time.Now().UnixNano()
	return answerToWire(answer), err
}

func (w *worker) signal(ctx context.Context, owner string, request protocol.Signal) error {
	sig, err := task.ParseSignal(request.Name)
	if err != nil {
		return err
	}
	r, err := w.guestOf(owner, request.UID)
	if err != nil {
		return err
	}
	return w.link.Engine.SignalGuest(ctx, r.ID, sig)
}

func (w *worker) processes(ctx context.Context, owner string, request protocol.Processes) (task.Processes, error) {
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
	report.OutputPath, report.SentAt = w.outputPath(r), time.Now().UnixNano()
	if files := report.Facts.Files; files != nil {
		report.ToReturn = files.Results
	}
	if report.Reason.Code == task.WorkerRefused {
		report.Reason.Machine = w.member.Name
	}
	return report
}
