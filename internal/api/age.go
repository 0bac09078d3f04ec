package api

import (
	"net/http"
	"strconv"

	"taskd/internal/task"
)

// Number grows with each release whose API takes something new: a route, a field, a value
// or a key of the config. Versions cannot tell that, since builds from source share one.
const Number = 3

// since marks a request whose route came with this number of the API.
func since(number int, r request) request {
	r.since = number
	return r
}

// explainAge adds the remedy to a refusal that may come from the daemon being older than
// this program. A daemon that sends no number counts as the first.
func explainAge(refusal *task.Error, r request, answer http.Header) error {
	theirs, _ := strconv.Atoi(answer.Get(HeaderAPI))
	lacksRoute := refusal.Code == task.NotFound && r.since > theirs
	if theirs >= Number || !lacksRoute && refusal.Code != task.Invalid && refusal.Code != task.BadConfig {
		return refusal
	}
	return task.Errorf(refusal.Code, "%s; the daemon is older than this program, which may be the cause, so run `taskctl shutdown` or `taskd service restart` and try again; running tasks go on",
		refusal.Message)
}
