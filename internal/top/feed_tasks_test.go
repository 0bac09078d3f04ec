package top

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"taskd/internal/api"
	"taskd/internal/storage/home"
)

func TestTheQueueIsReadFromADaemonThatKnowsNoOrder(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := `{"tasks": [{"id": 3}, {"id": 2, "priority": 5}, {"id": 1}]}`
		if r.URL.Query().Has("order") {
			w.WriteHeader(http.StatusBadRequest)
			body = `{"error": {"code": "invalid", "message": "unknown parameter \"order\""}}`
		}
		_, _ = io.WriteString(w, body)
	}))
	client := &api.Client{Home: home.Home{Dir: t.TempDir()}}
	defer client.Close()
	listener, err := home.Listen(client.Home.Socket())
	if err != nil {
		t.Fatal(err)
	}
	server.Listener.Close()
	server.Listener = listener
	server.Start()
	defer server.Close()

	page, err := listQueue(t.Context(), client, api.ListQuery{})
	var ids []int64
	for _, queued := range page.Tasks {
		ids = append(ids, queued.ID)
	}
	if err != nil || !slices.Equal(ids, []int64{2, 1, 3}) {
		t.Errorf("got %v, %v", ids, err)
	}
}
