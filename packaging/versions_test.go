// Package packaging tests what holds between releases.
package packaging

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

// otherVersion differs from the version of the programs in testkit.Bin.
const otherVersion = "0.0.1-other"

func TestMain(m *testing.M) { testkit.Main(m) }

func TestATaskctlAndADaemonOfDifferentVersions(t *testing.T) {
	testkit.Slow(t)
	other := t.TempDir()
	if err := testkit.Build(other, "-ldflags=-X taskd/internal/version.Version="+otherVersion); err != nil {
		t.Fatal(err)
	}
	h := testkit.NewHome(t)
	submit := h.Command("taskctl", "submit", "--name=gated", "-c", "echo before; until [ -e gate ]; do sleep 0.05; done; echo after; exit 7")
	submit.Path = filepath.Join(other, "taskctl")
	if said, err := submit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	if got := h.Info().Version; got != otherVersion {
		t.Fatalf("the daemon is version %s", got)
	}

	t.Run("work together", func(t *testing.T) {
		if got, want := h.Try("run", "-c", "echo hello; exit 3"), "hello\n"; got.Stdout != want || got.Code != 3 {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("doctor says how to match them", func(t *testing.T) {
		if got := versionsCheck(h); got.Status != "warning" || !strings.Contains(got.Detail, otherVersion) || !strings.Contains(got.Remedy, "taskctl shutdown") {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("what the daemon lacks is refused with the number of its API", func(t *testing.T) {
		for _, request := range [][3]string{
			{http.MethodGet, "/v1/later-route", ""},
			{http.MethodGet, "/v1/tasks?later_parameter=1", ""},
			{http.MethodPost, "/v1/tasks", `{"later_field": 1}`},
		} {
			got := refusalOfALaterClient(t, h, request[0], request[1], request[2])
			for _, want := range []string{"later", fmt.Sprint("API ", api.Number)} {
				if !strings.Contains(got, want) {
					t.Errorf("%s: %q is not in %q", request, want, got)
				}
			}
		}
	})
	t.Run("the remedy works in mid-task", func(t *testing.T) {
		h.Ctl("wait", "gated", "--until=before")
		h.Ctl("shutdown")
		if got := versionsCheck(h); got.Status != "ok" {
			t.Errorf("got %+v", got)
		}
		if got := h.Status("gated").State; got != task.Running {
			t.Errorf("the task is %s", got)
		}
		if err := os.WriteFile(filepath.Join(h.Work, "gate"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if code, output := h.Try("wait", "gated").Code, h.Ctl("output", "gated"); code != 7 || output != "before\nafter" {
			t.Errorf("exit %d, output %q", code, output)
		}
	})
}

type check struct{ Name, Status, Detail, Remedy string }

func versionsCheck(h *testkit.Home) check {
	for _, c := range testkit.JSON[struct{ Checks []check }](h, "doctor").Checks {
		if c.Name == "versions" {
			return c
		}
	}
	return check{}
}

func refusalOfALaterClient(t *testing.T, h *testkit.Home, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://taskd"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return home.Dial(h.Socket()) },
		DisableKeepAlives: true,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var failure api.Failure
	if err := json.NewDecoder(response.Body).Decode(&failure); err != nil || failure.Error == nil {
		t.Fatalf("%s %s: %s, %v", method, path, response.Status, err)
	}
	return failure.Error.Error() + ", API " + response.Header.Get(api.HeaderAPI)
}
