package api

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"taskd/internal/task"
)

func TestOnlyAnOlderDaemonsRefusalGetsTheRemedy(t *testing.T) {
	for _, c := range []struct {
		daemon string
		code   task.Code
		since  int
		want   bool
	}{
		{"", task.Invalid, 0, true},
		{strconv.Itoa(Number - 1), task.BadConfig, 0, true},
		{strconv.Itoa(Number - 1), task.NotFound, Number, true},
		{strconv.Itoa(Number - 1), task.NotFound, Number - 1, false},
		{"", task.NotFound, 0, false},
		{"", task.Conflict, Number, false},
		{strconv.Itoa(Number), task.Invalid, 0, false},
		{strconv.Itoa(Number + 1), task.NotFound, Number, false},
	} {
		err := explainAge(&task.Error{Code: c.code, Message: "no"}, request{since: c.since}, http.Header{HeaderAPI: {c.daemon}})
		if !c.code.Is(err) || strings.Contains(err.Error(), "taskctl shutdown") != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
