package homes_test

import (
	"os"
	"strings"
	"testing"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

func TestTheReleasesDaemonIsCalledOlder(t *testing.T) {
	testkit.Long(t)
	h := testkit.NewHome(t)
	release := releaseIn(h, testkit.Format1)
	const remedy = "`taskctl shutdown`"
	release("run", "--", "echo", "old")
	newer := [][]string{
		{"output", "1", "--view=brief"},
		{"run", "--view=brief", "--", "true"},
		{"run", "--shell=/bin/sh", "-c", "true"},
		{"output", "1", "--encoding=gbk"},
		{"list", "--order=queue"},
		{"wait", "--group=default"},
		{"summary", "1"},
		{"move", "--group=default", "--priority=1"},
		{"group", "set", "gpu", "--slots=0,1"},
	}
	refusedAsOlder := func(args ...string) {
		t.Helper()
		if got := h.Try(args...); got.Code != task.ExitOwnFailure || !strings.Contains(got.Stderr, remedy) {
			t.Errorf("%q: %+v", args, got)
		}
	}
	for _, args := range newer {
		refusedAsOlder(args...)
	}
	for _, text := range []string{"[run]\nshell = \"/bin/sh\"\n", "[output]\nview = \"brief\"\n"} {
		h.WriteConfig(text)
		refusedAsOlder("output", "1")
	}
	must(t, os.Remove(h.Config))
	for _, args := range [][]string{{"output", "1", "--view=short"}, {"output", "99"}} {
		if got := h.Try(args...); got.Code != task.ExitOwnFailure || strings.Contains(got.Stderr, remedy) {
			t.Errorf("%q is the caller's own mistake: %+v", args, got)
		}
	}

	h.Ctl("shutdown")
	for _, args := range newer {
		if got := h.Try(args...); strings.Contains(got.Stderr, remedy) {
			t.Errorf("after the remedy, %q: %+v", args, got)
		}
	}
}
