package survival

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"taskd/internal/api"
	"taskd/internal/storage/home"
	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestMissingOutputIsNoSuccess(t *testing.T) {
	t.Parallel()
	whole := seq(1, 300000)
	for name, c := range map[string]struct {
		config   string
		then     func(*testkit.Home)
		hasStart bool
		lost     int
	}{
		"dropped": {config: "task_quota = '1MiB'", then: func(*testkit.Home) {}, hasStart: true},
		"removed": {config: "retention = '1ms'", then: func(h *testkit.Home) {
			testkit.Eventually(h.T, "the output expires", func() bool { return h.Status("1").OutputRemoved })
		}},
		"cut short": {then: func(h *testkit.Home) { must(h.T, os.Truncate(h.Output(1), 20)) }, hasStart: true, lost: len(whole) - 20},
		"emptied":   {then: func(h *testkit.Home) { must(h.T, os.Truncate(h.Output(1), 0)) }, lost: len(whole)},
		"deleted":   {then: func(h *testkit.Home) { must(h.T, os.Remove(h.Output(1))) }, lost: len(whole)},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.WriteConfig("[storage]\n" + c.config)
			h.Ctl("run", "--", "seq", "300000")
			c.then(h)

			status := h.Status("1")
			missing := status.MissingBytes()
			if missing == 0 || status.LostBytes != int64(c.lost) || strings.Contains(h.Ctl("status", "1"), "were lost") != (c.lost > 0) {
				t.Errorf("status: %+v", status)
			}
			if listed := testkit.JSON[api.Page](h, "list").Tasks[0]; listed.MissingBytes() != missing {
				t.Errorf("list: %+v", listed)
			}
			for _, flag := range []string{"--raw", "--follow"} {
				got := h.Try("output", "1", flag)
				if got.Code != task.ExitOwnFailure || int64(len(got.Stdout))+missing != int64(len(whole)) || strings.HasPrefix(got.Stdout, "1\n2\n") != c.hasStart {
					t.Errorf("%s exits %d with %d bytes: %s", flag, got.Code, len(got.Stdout), got.Stderr)
				}
			}
			for _, look := range [][]string{{"search", "1", "^150000$"}, {"wait", "1", "--until", "^150000$"}} {
				if got := h.Try(look...); got.Code != task.ExitOwnFailure || !strings.Contains(got.Stderr, "cannot tell") {
					t.Errorf("%s: %+v", look, got)
				}
			}
			if found := testkit.JSON[api.Found](h, "search", "1", "^150000$"); found.Unsearched != missing {
				t.Errorf("search left out %d bytes, not %d", found.Unsearched, missing)
			}
			if c.hasStart {
				expectText(t, h.Ctl("search", "1", "^2$"), "2:2\n")
			}
			h.Ctl("output", "1", "--raw", "--cursor", fmt.Sprint(len(whole))) // nothing is missing from there on
			if header, trailer := missingOverHTTP(h); header != fmt.Sprint(missing) || trailer != header {
				t.Errorf("the API says that %s and %s bytes are missing, not %d", header, trailer, missing)
			}
		})
	}
}

func missingOverHTTP(h *testkit.Home) (header, trailer string) {
	dial := func(context.Context, string, string) (net.Conn, error) { return home.Dial(h.Socket()) }
	request, err := http.NewRequestWithContext(h.T.Context(), http.MethodGet, "http://taskd/v1/tasks/1/raw", nil)
	must(h.T, err)
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	must(h.T, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	must(h.T, err)
	return response.Header.Get(api.HeaderMissing), response.Trailer.Get(api.TrailerSkipped)
}

func TestNoOutputIsNotMissingOutput(t *testing.T) {
	h := newHome(t)
	h.WriteConfig("[storage]\nretention = '1ms'")
	h.Ctl("run", "--", "true")
	testkit.Eventually(t, "the output expires", func() bool { return h.Status("1").OutputRemoved })
	expectOutput(h, "1", "")
	if got := h.Try("search", "1", "x"); got.Code != 1 {
		t.Errorf("search: %+v", got)
	}
}
