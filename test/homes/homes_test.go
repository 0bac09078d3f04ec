// Package homes_test opens the homes that released formats wrote. A folder in
// testdata never changes once it is committed; a new format adds one:
//
//	go test ./test/homes -freeze format-4
package homes_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// answer is what the release that froze a home said to one call.
type answer struct {
	Args   []string `json:"args"`
	Stdout string   `json:"stdout"`
}

const homeMark = "$TASKD_HOME"

func ask(h *testkit.Home, args ...string) answer {
	return answer{args, strings.ReplaceAll(h.Ctl(args...), h.Dir, homeMark)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFrozenHomesOpenWhole(t *testing.T) {
	formats, err := os.ReadDir("testdata")
	must(t, err)
	for _, format := range formats {
		t.Run(format.Name(), func(t *testing.T) {
			h := testkit.NewHome(t)
			must(t, os.CopyFS(h.Work, os.DirFS(filepath.Join("testdata", format.Name()))))
			var answers []answer
			text, err := os.ReadFile(filepath.Join(h.Work, "answers.json"))
			must(t, err)
			must(t, json.Unmarshal(text, &answers))
			for _, want := range answers {
				if got := ask(h, want.Args...); !covers(decode(got.Stdout), decode(want.Stdout)) {
					t.Errorf("taskctl %q:\n%s\nwant\n%s", want.Args, got.Stdout, want.Stdout)
				}
			}
			checkWorkGoesOn(t, h)
			if format.Name() >= "format-3" {
				h.Ctl("wait", "pinned", "both")
				if got := h.Ctl("output", "pinned"); got != "as submitted" {
					t.Errorf("the queued task's snapshot holds %q", got)
				}
			}
		})
	}
}

func decode(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

// covers lets a later release add fields.
func covers(got, want any) bool {
	fields, isObject := want.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(got, want)
	}
	gotFields, _ := got.(map[string]any)
	for name, value := range fields {
		if gotValue, present := gotFields[name]; !present || !covers(gotValue, value) {
			return false
		}
	}
	return true
}

func checkWorkGoesOn(t *testing.T, h *testkit.Home) {
	if got := h.Try("wait", "unheard"); got.Code != 42 || h.Ctl("output", "unheard") != "before\nafter" {
		t.Errorf("the result in the keeper's journal came back as %+v", got)
	}
	h.Ctl("group", "resume", "held")
	h.Ctl("wait", "dependant")
	if got := h.Ctl("output", "queued"); got != "kept" {
		t.Errorf("the queued task's variable is %q", got)
	}
	if got := h.Ctl("submit", "--cwd=/", "--key=k", "--", "echo", "héllo"); got != "1" {
		t.Errorf("the key gives task %s", got)
	}
	if newest := h.Status("last").ID; h.Status(h.Ctl("submit", "--", "true")).ID != newest+1 {
		t.Errorf("ids do not go on from %d", newest)
	}
}
