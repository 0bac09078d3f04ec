// Package server answers the HTTP API from the engine. A handler parses a request,
// makes one call and returns the answer; routes.go lists them all.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"taskd/internal/api"
	"taskd/internal/config"
	"taskd/internal/lifecycle"
	"taskd/internal/reading"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/version"
)

// drainTimeout bounds how long a client that does not read holds up a shutdown.
const drainTimeout = 2 * time.Second

var errStopping = task.Errorf(task.Unavailable, "the daemon is shutting down; tasks go on, so ask again")

// Server serves one engine.
type Server struct {
	Engine  *lifecycle.Engine
	Reader  *reading.Reader
	Link    Link
	Home    home.Home
	Service bool
	Log     *slog.Logger

	stop    context.CancelCauseFunc
	configs config.Cache

	mu              sync.Mutex // guards the fields below
	limits          config.Limits
	configFault     string
	shutdownCallers []net.Conn // callers of shutdown, who learn of the exit when the process hangs up
}

// Serve answers requests until ctx ends or a client asks for a shutdown.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	base, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	s.stop = stop
	defer context.AfterFunc(ctx, func() { stop(errStopping) })()

	mux := http.NewServeMux()
	for _, r := range routes {
		mux.Handle(r.pattern, s.handler(base, r))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { unknownRoute(mux, w, r) })
	// Only the user's own programs can connect, and a timeout for headers would wake an idle daemon.
	server := &http.Server{
		Handler:     mux,
		BaseContext: func(net.Listener) context.Context { return base },
		ErrorLog:    slog.NewLogLogger(s.Log.Handler(), slog.LevelError),
	}
	go func() { stop(server.Serve(listener)) }()
	<-base.Done()

	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		server.Close()
	}
	if cause := context.Cause(base); !errors.Is(cause, errStopping) {
		return cause
	}
	return nil
}

func (s *Server) handler(base context.Context, route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		introduce(w)
		defer s.Engine.PutOffRest()
		s.reloadLimits()
		var answer any
		c, err := newCall(w, r, route.parameters)
		if err == nil {
			answer, err = route.handle(s, c)
		}
		if err != nil && task.Internal.Is(err) && r.Context().Err() == nil {
			s.Log.Error("request failed", "route", route.pattern, "error", err)
		}
		switch {
		case err == nil && answer != nil:
			writeJSON(w, http.StatusOK, answer)
		case err == nil:
		case c.streaming:
			// Only a broken connection can still tell the client that something is missing.
			panic(http.ErrAbortHandler)
		case base.Err() != nil:
			w.Header().Set("Retry-After", "1")
			writeFailure(w, errStopping)
		default:
			writeFailure(w, err)
		}
	}
}

var statuses = map[task.Code]int{
	task.Invalid:     http.StatusBadRequest,
	task.NotFound:    http.StatusNotFound,
	task.Timeout:     http.StatusRequestTimeout,
	task.Conflict:    http.StatusConflict,
	task.Expired:     http.StatusGone,
	task.TooLarge:    http.StatusRequestEntityTooLarge,
	task.BadConfig:   http.StatusUnprocessableEntity,
	task.Internal:    http.StatusInternalServerError,
	task.Damaged:     http.StatusInternalServerError,
	task.Unavailable: http.StatusServiceUnavailable,
	task.DiskFull:    http.StatusInsufficientStorage,
}

func writeFailure(w http.ResponseWriter, err error) {
	failure := task.AsError(err)
	writeJSON(w, statuses[failure.Code], api.Failure{Error: failure})
}

func writeJSON(w http.ResponseWriter, status int, answer any) {
	data, err := json.Marshal(answer)
	if err != nil {
		writeFailure(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)+1))
	w.WriteHeader(status)
	_, _ = w.Write(append(data, '\n'))
}

func unknownRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	introduce(w)
	allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}, func(method string) bool {
		_, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL})
		return pattern == "/"
	})
	if methods := strings.Join(allowed, ", "); methods != "" {
		w.Header().Set("Allow", methods)
		wrong := task.Errorf(task.Invalid, "%.200s takes %s, not %.20s", r.URL.Path, methods, r.Method)
		writeJSON(w, http.StatusMethodNotAllowed, api.Failure{Error: task.AsError(wrong)})
		return
	}
	writeFailure(w, task.Errorf(task.NotFound, "there is no route %.20s %.200s; %s", r.Method, r.URL.Path, seeOpenAPI))
}

// seeOpenAPI is the remedy for a route, field or parameter that this daemon lacks.
const seeOpenAPI = "see /v1/openapi.json"

func introduce(w http.ResponseWriter) {
	w.Header().Set(api.HeaderVersion, version.String())
	w.Header().Set(api.HeaderAPI, strconv.Itoa(api.Number))
}
