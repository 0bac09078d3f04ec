package api

import (
	"context"
	"encoding/json"
	"net/http"

	"taskd/internal/task"
)

// A Visitor takes the tasks of an answer as they arrive, so that a million need no more memory than one.
type Visitor struct {
	Visit func(*task.Task)
	// Runs lets one task stand for those that follow it and are alike; see task.Task.Through.
	Runs bool
}

// collect returns a visitor that appends to tasks.
func collect(tasks *[]task.Task) Visitor {
	*tasks = []task.Task{}
	return Visitor{Visit: func(t *task.Task) { *tasks = append(*tasks, *t) }}
}

// each delivers r, and returns what the answer holds beside its tasks. These ascend, so one
// that is sent again after a restart is not visited twice.
func (c *Client) each(ctx context.Context, r request, v Visitor) (rest Waited, err error) {
	r.minimal = v.Runs
	var last int64
	visit := func(t *task.Task) {
		if through := max(t.ID, t.Through); through > last {
			t.ID, last = max(t.ID, last+1), through
			v.Visit(t)
		}
	}
	err = c.deliver(ctx, r, func(response *http.Response) error {
		if err := decodeTasks(json.NewDecoder(response.Body), &rest, visit); err != nil {
			return lostError{err}
		}
		return nil
	})
	return rest, err
}

func decodeTasks(decoder *json.Decoder, rest *Waited, visit func(*task.Task)) error {
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		switch key, err = decoder.Token(); {
		case err != nil:
		case key == "tasks":
			for _, err = decoder.Token(); err == nil && decoder.More(); {
				var t task.Task
				if err = decoder.Decode(&t); err == nil {
					visit(&t)
				}
			}
			if err == nil {
				_, err = decoder.Token()
			}
		case key == "reason":
			err = decoder.Decode(&rest.Reason)
		case key == "seq":
			err = decoder.Decode(&rest.Seq)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}
