package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"taskd/internal/storage/home"
	"taskd/internal/task"
)

// delivery is a request as the daemon saw it.
type delivery struct {
	*http.Request
	body string
}

// scriptedDaemon answers each request with the next step, and the rest with the
// last. A real daemon cannot be made to die at a chosen byte.
func scriptedDaemon(t *testing.T, steps ...http.HandlerFunc) (client *Client, deliveries func() []delivery) {
	client = &Client{Home: home.Home{Dir: t.TempDir()}}
	var mu sync.Mutex
	var seen []delivery
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		step := steps[min(len(seen), len(steps)-1)]
		seen = append(seen, delivery{r, string(body)})
		mu.Unlock()
		step(w, r)
	}))
	listener, err := home.Listen(client.Home.Socket())
	if err != nil {
		t.Fatal(err)
	}
	server.Listener.Close()
	server.Listener = listener
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(client.Close)
	return client, func() []delivery {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func answers(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func dies(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func diesAfter(part string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(HeaderOffset, "0")
		answers(part)(w, r)
		_ = http.NewResponseController(w).Flush()
		dies(w, r)
	}
}

func shutsDown(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusServiceUnavailable)
	answers(`{"error": {"code": "unavailable", "message": "stopping"}}`)(w, r)
}

func TestSubmitIsSentAgainUnderOneRequestID(t *testing.T) {
	client, deliveries := scriptedDaemon(t, dies, diesAfter(`{"id"`), shutsDown, answers(`{"id": 7}`))
	submitted, err := client.Submit(t.Context(), task.Spec{Command: "true"})
	if err != nil || submitted.ID != 7 || len(deliveries()) != 4 {
		t.Fatalf("got task %d and %v after %d deliveries", submitted.ID, err, len(deliveries()))
	}
	for _, d := range deliveries() {
		var spec task.Spec
		if json.Unmarshal([]byte(d.body), &spec) != nil || spec.RequestID == "" || d.body != deliveries()[0].body {
			t.Errorf("sent %s after %s", d.body, deliveries()[0].body)
		}
	}
}

func TestWhatCouldTakeEffectTwiceIsSentOnce(t *testing.T) {
	send := func(_ any, err error) error { return err }
	for name, try := range map[string]func(context.Context, *Client) error{
		"input": func(ctx context.Context, c *Client) error { return send(c.Send(ctx, "1", SendRequest{Data: "y"})) },
		"import": func(ctx context.Context, c *Client) error {
			return send(c.Import(ctx, Origin{}, strings.NewReader("a")))
		},
		"signal": func(ctx context.Context, c *Client) error {
			return send(c.Kill(ctx, KillRequest{Selection: Selection{Tasks: []task.Ref{"1"}}, Signal: "INT"}))
		},
		"kill by name": func(ctx context.Context, c *Client) error {
			return send(c.Kill(ctx, KillRequest{Selection: Selection{Tasks: []task.Ref{task.Last}}}))
		},
	} {
		client, deliveries := scriptedDaemon(t, dies, answers(`{}`))
		if err := try(t.Context(), client); !task.Unavailable.Is(err) || len(deliveries()) != 1 {
			t.Errorf("%s: got %v after %d deliveries", name, err, len(deliveries()))
		}
	}
}

func TestWaitKeepsItsTaskAndDeadlineAcrossARestart(t *testing.T) {
	client, deliveries := scriptedDaemon(t, answers(`{"id": 7}`), dies, answers(`{}`))
	if _, err := client.Output(t.Context(), task.Last, OutputQuery{Wait: time.Hour}); err != nil {
		t.Fatal(err)
	}
	first, second := deliveries()[1].URL, deliveries()[2].URL
	before, _ := time.ParseDuration(first.Query().Get("wait"))
	after, _ := time.ParseDuration(second.Query().Get("wait"))
	if second.Path != "/v1/tasks/7/output" || after <= 0 || after >= before {
		t.Errorf("asked for %s and then %s", first, second)
	}
}

func TestStreamGivesEachByteOnceAndReportsGaps(t *testing.T) {
	client, deliveries := scriptedDaemon(t, diesAfter("abc"), func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(HeaderOffset, "10")
		answers("xyz")(w, r)
	})
	var text strings.Builder
	var missing int64
	stream := &Stream{To: &text, OnGap: func(size int64) { missing += size }}
	if err := client.Stream(t.Context(), "1", stream); err != nil {
		t.Fatal(err)
	}
	if resumed := deliveries()[1].URL.Query().Get("cursor"); text.String() != "abcxyz" || missing != 7 || stream.Cursor != 13 || resumed != "3" {
		t.Errorf("got %q, %d missing and cursor %d, resumed at %s", text.String(), missing, stream.Cursor, resumed)
	}
}

func TestCancelledCallReturnsAndTheNextWorks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, _ := scriptedDaemon(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}, answers(`{"id": 2}`))
	if _, err := client.Status(ctx, "1"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if found, err := client.Status(t.Context(), "2"); err != nil || found.ID != 2 {
		t.Errorf("got task %d, %v", found.ID, err)
	}
}

func TestNoDaemonWithoutAutostart(t *testing.T) {
	client := &Client{Home: home.Home{Dir: t.TempDir()}}
	if _, err := client.Info(t.Context()); !errors.Is(err, ErrNoDaemon) {
		t.Errorf("got %v", err)
	}
}
