package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func open(t *testing.T, name, text string) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return Open(path)
}

func saved(t *testing.T, f *File) string {
	t.Helper()
	if f.Err != nil {
		t.Fatal(f.Err)
	}
	if err := f.Save(); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(f.Path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnEditTouchesNothingElseAndCanBeUndone(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"empty.json", "{}\n", "{\n  \"s\": {\n    \"t\": {\n      \"k\": \"v\"\n    }\n  }\n}\n"},
		{"one line.json", `{"a":1}`, `{"a":1, "s": {"t":{"k":"v"}}}`},
		{"tabs.json", "{\n\t\"s\": {\n\t\t\"o\": 1.50\n\t}\n}", "{\n\t\"s\": {\n\t\t\"o\": 1.50,\n\t\t\"t\": {\n\t\t\t\"k\": \"v\"\n\t\t}\n\t}\n}"},
		{"comments.jsonc", "// a\n{\"s\": {\n  \"o\": 1 // b\n  /* c */\n}} // d", "// a\n{\"s\": {\n  \"o\": 1, // b\n  /* c */\n  \"t\": {\n    \"k\": \"v\"\n  }\n}} // d"},
		{"only a comment.jsonc", "{\"s\": { // none yet\n}}", "{\"s\": { // none yet\n  \"t\": {\n    \"k\": \"v\"\n  }\n}}"},
		{"trailing comma.jsonc", "{\"s\": {\n  \"o\": 1 , // b\n}}", "{\"s\": {\n  \"o\": 1 , // b\n  \"t\": {\n    \"k\": \"v\"\n  },\n}}"},
		{"twice.json", `{"s": {"x": 1}, "s": {"y": 2}}`, `{"s": {"x": 1}, "s": {"y": 2, "t": {"k":"v"}}}`},
		{"plain.toml", "a = 1 # b\n", "a = 1 # b\n\n[s.t]\nk = \"v\"\n"},
		{"look-alike.toml", "a = '''\n[s.t]\n'''\n[s]\n# b\n", "a = '''\n[s.t]\n'''\n[s]\n# b\n\n[s.t]\nk = \"v\"\n"},
		{"dotted.toml", "s.o.k = 1\n\n\n", "s.o.k = 1\n\n\n\n[s.t]\nk = \"v\"\n"},
	} {
		for form, save := range map[string]func(string) string{
			"as it is": func(text string) string { return text },
			"Windows":  func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(c.name+" "+form, func(t *testing.T) {
				f := open(t, c.name, save(c.before))
				f.Set(Key{"s", "t", "k"}, "v")
				if got := saved(t, f); got != save(c.after) {
					t.Fatalf("got\n%q, want\n%q", got, save(c.after))
				}
				f = Open(f.Path)
				f.Set(Key{"s", "t", "k"}, "v")
				if f.Changed() {
					t.Errorf("the same value changed it again: %q", f.Text())
				}
				f.Delete(Key{"s", "t"})
				if got := saved(t, f); got != save(c.before) {
					t.Errorf("undone, it is\n%q, want\n%q", got, save(c.before))
				}
			})
		}
	}
}

func TestDeleteKeepsWhatStandsAround(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"first.json", "{\n  \"t\": 1,\n  // b\n  \"o\": 2\n}", "{\n  // b\n  \"o\": 2\n}"},
		{"after a comment.json", "{ // a\n  \"t\": 1, \"o\": 2}", "{ // a\n   \"o\": 2}"},
		{"before the brace.json", "{\"o\": 2, // a\n\"t\": 1}", "{\"o\": 2 // a\n}"},
		{"apart.toml", "[t]\na = [\n 1,\n]\n\n# the user's\n[o]\nb = 1\n\n[ \"t\" . env ] # c\nc = 1", "\n# the user's\n[o]\nb = 1\n"},
	} {
		f := open(t, c.name, c.before)
		f.Delete(Key{"t"})
		if got := saved(t, f); got != c.after {
			t.Errorf("%s: got\n%q, want\n%q", c.name, got, c.after)
		}
	}
}

func TestAnyTextIsWrittenAsText(t *testing.T) {
	const hostile = "a\"b\\c\n[x] # <&>\x7f\x01é'"
	for name, texts := range map[string][]string{
		"a.json": {"", " \n", "// only this", `{"s": null}`, `{"s": {"t": {"env": {"A": "b"}}}}`},
		"a.toml": {"", "a = 1", "[s.t]\nenv = { A = 'b' }\n", "[s.t]\nenv.A = 'b'\n", "[s.t.env]\nA = 'b'", "[s]\nt = { env = { A = 'b' } }\n"},
	} {
		for _, text := range texts {
			f, env := open(t, name, text), Key{"s", "t", "env"}
			own := f.Get(env.With("A"))
			f.Set(env.With(hostile), []string{hostile})
			saved(t, f)
			f = Open(f.Path)
			if got := f.Get(env.With(hostile)); !reflect.DeepEqual(got, []any{hostile}) || f.Get(env.With("A")) != own {
				t.Errorf("%q became %q", text, f.Text())
			}
			f.Delete(env.With(hostile))
			if f.Err != nil || f.Get(env.With(hostile)) != nil || f.Get(env.With("A")) != own {
				t.Errorf("undone, %q became %q: %v", text, f.Text(), f.Err)
			}
		}
	}
}

func TestAFileThatCannotBeEditedIsNamedWithTheCause(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "{\n\"a\": 1 \"b\": 2}", "line 2"},
		{"a.json", "[]", "no JSON object"},
		{"a.json", `{"s": []}`, "s is not an object"},
		{"a.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"a.toml", "a = 1\nb = \n", "line 2"},
		{"a.toml", "s = 1\n", "s is not a table"},
	} {
		f := open(t, c.name, c.text)
		f.Set(Key{"s", "t", "k"}, "v")
		if f.Err == nil || !strings.Contains(f.Err.Error(), c.want) || !strings.Contains(f.Err.Error(), f.Path) || f.Changed() {
			t.Errorf("%q: got %v, want %q and no change", c.text, f.Err, c.want)
		}
	}
}

func TestSaveKeepsALinkAndTheMode(t *testing.T) {
	target := open(t, "a.json", "{}").Path
	link := filepath.Join(filepath.Dir(target), "link.json")
	if err := os.Symlink("a.json", link); err != nil {
		t.Fatal(err)
	}
	f := Open(link)
	f.Set(Key{"k"}, "v")
	saved(t, f)
	info, err := os.Stat(target)
	if err != nil || info.Mode().Perm() != 0o640 || Open(target).String(Key{"k"}) != "v" {
		t.Errorf("the link's target is %v, %v: %q", info, err, Open(target).Text())
	}
}
