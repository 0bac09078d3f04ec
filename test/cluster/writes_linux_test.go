package cluster_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"

	"taskd/internal/testkit"
)

func TestVariablesAtMostDoubleWhatTheHubWrites(t *testing.T) {
	testkit.Slow(t)
	count := 40
	if testkit.IsLong() {
		count = 300
	}
	s, laptop, _ := trio(t)
	written := func() int {
		return must(strconv.Atoi(regexp.MustCompile(`(?m)^write_bytes: (\d+)`).FindStringSubmatch(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/io", s.Pid())))))[1]))
	}
	cost := func(name string, flags ...string) int {
		before := written()
		laptop.Ctl(append([]string{"submit", "--on", "gpu", "--name", name, "--each", fmt.Sprint("n=1..", count), "-c", "true " + name}, flags...)...)
		laptop.Ctl("wait", name)
		testkit.Eventually(t, "the hub has tidied", func() bool { return !holds(s.Dir, "true "+name) && !holds(s.Dir, "a-secret") })
		return written() - before
	}
	without, with := cost("without"), cost("with", "--env", "TOKEN=a-secret")
	t.Logf("%d tasks: %d KiB without, %d KiB with", count, without>>10, with>>10)
	if without == 0 {
		t.Skip("this file system does not count writes")
	}
	equal(t, "at most twice", with <= 2*without, true)
}
