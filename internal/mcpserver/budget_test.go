package mcpserver_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func chars(text string) int { return utf8.RuneCountInString(text) }

func TestCharacterLimitHoldsForTheWholeAnswer(t *testing.T) {
	t.Parallel()
	const flood = `yes '😀é' | tr -d '\n' | head -c 900000`
	for name, c := range map[string]struct {
		env, config string
		argument    any
		want        int
	}{
		"default":              {want: 32_000},
		"config":               {config: "max_chars = 900", want: 900},
		"environment":          {env: "700", config: "max_chars = 900", want: 700},
		"capped environment":   {env: "999999", want: 160_000},
		"faulty environment":   {env: "lots", want: 32_000},
		"truncation off":       {config: "enable_truncation = false", want: 32_000},
		"argument lowers":      {env: "700", argument: 500, want: 500},
		"argument cannot lift": {config: "max_chars = 900", argument: 5000, want: 900},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, "TASK_MAX_OUTPUT_LENGTH="+c.env)
			a.WriteConfig("[output]\n" + c.config)
			got := a.call("execute_command", args{"command": flood, "maxOutputChars": c.argument})
			equal(t, chars(got.text), c.want)
			contains(t, got.status, "cut from 1 line", "get_command_output")
			equal(t, strings.HasPrefix(got.view, "[Truncated. Full output: ") && strings.HasSuffix(got.view, "😀é"), true)
		})
	}
}

func TestOutputThatJustFitsIsNotCut(t *testing.T) {
	const status = "task 1 succeeded (exit code 0)\n"
	a := newAgent(t, "TASK_MAX_OUTPUT_LENGTH=500")
	fits := strings.Repeat("x", 500-len(status))
	equal(t, a.execute("printf "+fits).text, status+fits)
	contains(t, a.execute("printf x"+fits).view, "[Truncated")
	small := a.call("execute_command", args{"command": "seq 100", "maxOutputChars": 150})
	equal(t, small.status, "task 3 succeeded (exit code 0); cut from 100 lines, see get_command_output")
}

func TestNoAnswerPassesAnyLimit(t *testing.T) {
	a := newAgent(t)
	a.execute("seq -f 'error: é %g' 3000")
	a.execute("true")
	for range 2 {
		a.Try("run", "-c", "seq -f 'error: é %g' 3000; false")
	}
	random := rand.New(rand.NewPCG(1, 2))
	limits := []int{1, 2, 30, 31, 32}
	for range 25 {
		limits = append(limits, 1+random.IntN(700))
	}
	for _, limit := range limits {
		a.WriteConfig(fmt.Sprintf("[output]\nmax_chars = %d\n%s", limit, strings.Repeat("\n", limit)))
		for _, call := range []struct {
			tool      string
			arguments args
		}{
			{"task_output", args{"id": 1}},
			{"task_output", args{"id": 1, "view": "head"}},
			{"task_output", args{"id": 1, "view": "build"}},
			{"task_output", args{"id": strings.Repeat("n", 200)}},
			{"get_command_output", args{"executionId": 1, "startLine": 7}},
			{"get_command_output", args{"executionId": 1, "search": "é", "context": 2}},
			{"task_wait", args{"ids": 1}},
			{"task_wait", args{"ids": []int{1, 2}}},
			{"task_wait", args{"ids": []int{1, 3, 4}}},
			{"task_list", nil},
			{"task_summary", nil},
		} {
			got := a.try(call.tool, call.arguments)
			if chars(got.text) > limit || got.text == "" || got.view != "" && strings.HasSuffix(got.text, "…") {
				t.Errorf("limit %d: %s %v gave %q", limit, call.tool, call.arguments, got.text)
			}
		}
	}
}

func TestFollowingTheAdviceReadsEverythingOnce(t *testing.T) {
	a := newAgent(t, "TASK_MAX_OUTPUT_LENGTH=600")
	a.execute("seq 1000")
	withoutMarker := func(page string) string {
		text, _, _ := strings.Cut(page, "\n[Truncated. Continue with")
		return text
	}
	var byLines, byCursor, bySearch string
	for line := 1; line > 0; {
		got := a.call("get_command_output", args{"executionId": 1, "startLine": line})
		byLines, line = byLines+withoutMarker(got.view), number(got.status, "startLine=")
	}
	equal(t, byLines, seq(1, 1000))
	for cursor := 0; cursor >= 0; {
		got := a.call("task_output", args{"id": 1, "view": "head", "cursor": cursor})
		byCursor, cursor = byCursor+withoutMarker(got.view), number(got.status, "cursor=")
	}
	equal(t, byCursor, seq(1, 1000))
	for line := 1; line > 0; {
		got := a.call("get_command_output", args{"executionId": 1, "search": ".", "startLine": line})
		for row := range strings.Lines(got.view) {
			_, text, _ := strings.Cut(row, ":")
			bySearch += text
		}
		line = number(got.status, "startLine=")
	}
	equal(t, bySearch, seq(1, 1000))

	a.execute("seq 1000 | tr -d '\n'")
	contains(t, a.call("get_command_output", args{"executionId": 2}).status, "task_output id=2 view=head cursor=")
}

func (a *agent) read(uri string) (string, error) {
	result, err := a.session.ReadResource(a.T.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return "", err
	}
	if result.CacheScope != "private" {
		a.T.Errorf("a log may be cached as %q", result.CacheScope)
	}
	return result.Contents[0].Text, nil
}

func TestLogComesInPagesThatNameTheNext(t *testing.T) {
	a := newAgent(t, "TASK_MAX_OUTPUT_LENGTH=400")
	a.Ctl("run", "--name", "my log", "-c", "seq 500 | sed s/$/😀/")
	var whole string
	pages := 0
	for uri := "cli://logs/commands/my%20log"; uri != ""; pages++ {
		page, err := a.read(uri)
		if err != nil || chars(page) > 400 {
			t.Fatalf("%s: %d characters, %v", uri, chars(page), err)
		}
		text, next, _ := strings.Cut(page, "\n[Truncated. Continue with ")
		whole, uri = whole+text, strings.TrimSuffix(next, "]")
	}
	equal(t, whole, strings.ReplaceAll(seq(1, 500), "\n", "😀\n"))
	equal(t, pages, 7)

	for uri, says := range map[string]string{"cli://logs/commands/9": "not found", "cli://logs/other": "not found", "cli://logs/commands/1?cursor=x": "cursor must be"} {
		_, err := a.read(uri)
		contains(t, fmt.Sprint(err), says)
	}
}

func TestRecentLogsAreListed(t *testing.T) {
	a := newAgent(t)
	for n := range 21 {
		a.execute(fmt.Sprint("echo ", n+1))
	}
	list, err := a.session.ListResources(t.Context(), nil)
	if err != nil || len(list.Resources) != 20 {
		t.Fatal(list, err)
	}
	newest := list.Resources[0]
	equal(t, newest.URI+" "+newest.Title, "cli://logs/commands/21 echo 21")
	page, _ := a.read(newest.URI)
	equal(t, page, "21\n")

	rest, err := a.session.ListResources(t.Context(), &mcp.ListResourcesParams{Cursor: list.NextCursor})
	if err != nil || len(rest.Resources) != 1 {
		t.Fatal(rest, err)
	}
	equal(t, rest.Resources[0].Title+rest.NextCursor, "echo 1")
	_, err = a.session.ListResources(t.Context(), &mcp.ListResourcesParams{Cursor: "page two"})
	contains(t, fmt.Sprint(err), "not a nextCursor")
}
