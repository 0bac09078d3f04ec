package format

import (
	"strings"
	"testing"
)

func grepView(t *testing.T, output string, argv ...string) string {
	t.Helper()
	opt := options("grep", 9999)
	opt.Argv = argv
	return render(t, source(output), opt).Content
}

func TestGrepMergesNoLinesThatMayDiffer(t *testing.T) {
	times := input(t, "grep-times.txt")
	equal(t, render(t, source(times), options("auto", 9999)).Content, "[in logs/]\n"+strings.ReplaceAll(times, "logs/", ""))
	for layout, argv := range map[string][]string{
		"app.log:%d:15:00 connection reset\n":  nil,
		"app.log:%02d:15 connection reset\n":   nil,
		"app.log:7:%d:connection reset\n":      nil,
		"app.log:00%d:connection reset\n":      nil,
		"hosts:200%d:db8::1 the gateway\n":     {"grep", "-r", "gateway", "."},
		"scores:%d:the same for everybody\n":   {"/bin/sh", "-c", "cd data && grep -rH same ."},
		"app.log:3:10:%02d:00 it was reset\n":  {"grep", "-rn", "reset"},
		"app.log:2026-01-%02d 10:11:12 same\n": nil,
	} {
		equal(t, grepView(t, each(16, layout), argv...), each(16, layout))
	}
	contains(t, grepView(t, each(16, "scores:%d:the same for everybody\n"), "grep", "-rn", "same"), "[16 times: lines 1, 2, 3, 4, 5, …]")
}

func TestALongLineIsCutAroundItsMatch(t *testing.T) {
	for _, argv := range [][]string{
		{"grep", "-rn", "Needle", "."},
		{"grep", "-rniA", "0", "needle", "src"},
		{"grep", "--include", "*.js", "-n", "-e", "absent", "-e", "Ne*dle"},
		{"grep", "-n", `absent\|Needle(`},
		{"grep", "-nE", "absent|Ne{2}dle"},
		{"grep", "-nF", "--", "Needle(1"},
		{"git", "grep", "-w", "Needle"},
		{"rg", "-S", "-t", "js", "needle"},
		{"/bin/sh", "-c", `cd src && grep -rn "Needle(1)" . | head`},
		{"bash", "-lc", `find . -name '*.js' | xargs grep -Hn 'Needle'`},
	} {
		for _, column := range []int{0, 480, 700, 300000} {
			view := grepView(t, "app.js:7:"+strings.Repeat("é", column)+" Needle(1) "+strings.Repeat("y", 2000)+"\n", argv...)
			if !strings.HasPrefix(view, "app.js:7:") || !strings.Contains(view, " Needle(1) y") || len([]rune(view)) > 520 {
				t.Errorf("%q, column %d: got %s", argv, column, view)
			}
		}
	}
}
