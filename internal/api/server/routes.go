package server

// route is one method on one path. Parameters are the only query parameters that it takes.
type route struct {
	pattern    string
	handle     func(*Server, *call) (answer any, err error)
	parameters []string
}

var selectors = []string{"name", "group", "state", "match", "cwd", "since", "on", "machine", "project", "hooks"}

var routes = []route{
	{"POST /v1/run", (*Server).run, []string{"wait", "default_max_lines", "baseline", "baseline_file"}},
	{"POST /v1/tasks", (*Server).submit, nil},
	{"POST /v1/batch", (*Server).submitBatch, nil},
	{"POST /v1/import", (*Server).importOutput, originParameters},
	{"POST /v1/outcomes", (*Server).compare, originParameters},
	{"GET /v1/tasks", (*Server).list, append([]string{"order", "limit", "before"}, selectors...)},
	{"GET /v1/summary", (*Server).summary, append([]string{"task", "max_chars", "metric", "only_text"}, selectors...)},
	{"GET /v1/tasks/{task}", (*Server).status, []string{"activity"}},
	{"GET /v1/tasks/{task}/output", (*Server).output, []string{"view", "max_chars", "max_lines", "default_max_lines", "cursor", "lines", "wait", "until", "set", "baseline", "baseline_file", "encoding"}},
	{"GET /v1/tasks/{task}/raw", (*Server).raw, []string{"cursor", "follow", "wait", "contiguous"}},
	{"GET /v1/tasks/{task}/search", (*Server).search, []string{"pattern", "ignore_case", "batch", "context", "lines", "max_chars", "max_lines", "encoding"}},
	{"POST /v1/tasks/{task}/retry", (*Server).retry, nil},
	{"POST /v1/tasks/{task}/send", (*Server).send, nil},
	{"POST /v1/tasks/{task}/files", (*Server).files, nil},
	{"POST /v1/select", (*Server).selectTasks, nil},
	{"POST /v1/wait", (*Server).wait, nil},
	{"POST /v1/kill", (*Server).kill, nil},
	{"POST /v1/pause", setPaused(true), nil},
	{"POST /v1/resume", setPaused(false), nil},
	{"POST /v1/move", (*Server).move, nil},
	{"POST /v1/retry", (*Server).retryAll, nil},
	{"POST /v1/remove", (*Server).remove, nil},
	{"POST /v1/clean", (*Server).clean, nil},
	{"GET /v1/groups", (*Server).groups, nil},
	{"PUT /v1/groups/{group}", (*Server).setGroup, nil},
	{"DELETE /v1/groups/{group}", (*Server).removeGroup, nil},
	{"POST /v1/groups/{group}/pause", setGroupPaused(true), nil},
	{"POST /v1/groups/{group}/resume", setGroupPaused(false), nil},
	{"GET /v1/events", (*Server).events, []string{"after", "wait"}},
	{"GET /v1/events/stream", (*Server).eventStream, []string{"after"}},
	{"POST /v1/join", (*Server).join, nil},
	{"POST /v1/drain", (*Server).drain, nil},
	{"POST /v1/leave", (*Server).leave, nil},
	{"GET /v1/machines", (*Server).machines, nil},
	{"GET /v1/info", (*Server).info, nil},
	{"GET /v1/config", (*Server).settings, nil},
	{"GET /v1/integrity", (*Server).integrity, nil},
	{"POST /v1/shutdown", (*Server).shutdown, nil},
	{"GET /v1/openapi.json", (*Server).openAPI, nil},
}
