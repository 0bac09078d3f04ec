package text

import "testing"

func TestPlain(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r\nnext\n":            "red\nnext\n",
		"10%\r50%\r100%\r   \r\n":                   "100%\n",
		"old\x1b[2K\x1b[1Gnew":                      "new",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a\tend": "link\tend",
		"\x1b]never closed":                         "never closed",
		"\x1b(Bé\x1b[é\x00\x7f\u009b\xff\x1b":       "éé\ufffd",
	} {
		equal(t, Plain(input), want)
	}
}

func TestPrintable(t *testing.T) {
	equal(t, Printable("é\\ \x1b[2J\n\t\u009b\u202e\xff\ufffd"), `é\ \x1b[2J\n\t\u009b\u202e\xff`+"\ufffd")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
