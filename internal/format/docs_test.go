package format

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheManualShowsWhatTheViewsGive(t *testing.T) {
	manual := readFile(t, "../../docs/views.md")
	examples := regexp.MustCompile("## (\\S+)\n\n.*\n\n```\n([^`]+)```\n\nbecomes\n\n```\n([^`]+)```").FindAllStringSubmatch(manual, -1)
	equal(t, len(examples), 4)
	for _, example := range examples {
		view := render(t, source(example[2]), options("auto", 32000))
		equal(t, view.Name, example[1])
		equal(t, view.Content, example[3])
	}
	if view := (briefCase{text: recorded(t, "runs/mocha.two"), failed: true}).view(t).Content; !strings.Contains(manual, "```\n"+view+"```") {
		t.Errorf("the example of brief should be\n%s", view)
	}
}
