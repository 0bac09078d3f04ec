package mcpserver_test

import (
	"testing"
	"unicode/utf8"
)

func TestASweepIsReadWhole(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--profile", "agent"}} {
		t.Run("", func(t *testing.T) {
			a := connect(newHome(t), nil, flags...)
			a.Ctl("submit", "--name", "lr", "--each", "n=3,1,2", "-c", "seq 99; echo loss=$n")
			a.Ctl("wait", "lr")
			equal(t, a.call("get_command_output", args{"executionId": "lr", "search": "loss=[13]"}).text,
				"[batch: 2 matching lines; a match in 2 of the 3 tasks that started]\n1 n=3: 100:loss=3\n2 n=1: 100:loss=1\n")
			cut := a.call("get_command_output", args{"executionId": "lr", "search": ".", "maxOutputChars": 300}).text
			contains(t, cut, "\n3 n=2: 1:1\n", "of 300 matches")
			equal(t, utf8.RuneCountInString(cut) <= 300, true)
			contains(t, a.call("task_summary", args{"ids": []string{"lr"}, "metric": `loss=(\d)`}).text, "1  task 2 n=1\n2  task 3 n=2\n3  task 1 n=3\n")

			const note = "\n[lr is a batch, and this is only its task 3; "
			contains(t, a.call("task_output", args{"id": "lr"}).text, "loss=2"+note)
			contains(t, a.call("get_command_output", args{"executionId": "lr"}).text, note)
			contains(t, a.call("task_wait", args{"ids": []string{"lr"}, "until": "loss"}).text, note)
		})
	}
}
