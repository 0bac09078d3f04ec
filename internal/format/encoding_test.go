package format

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func encoded(t *testing.T, name, output string) string {
	t.Helper()
	enc, err := htmlindex.Get(name)
	if err == nil {
		output, err = enc.NewEncoder().String(output)
	}
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// inEachEncoding gives a log of several blocks, as it reads and as it is stored.
func inEachEncoding(t *testing.T, test func(t *testing.T, name, word, plain, stored string)) {
	for name, word := range map[string]string{
		"gbk": "错误", "gb18030": "错😀", "big5": "許功", "shift_jis": "表示", "iso-2022-jp": "表示", "euc-kr": "오류",
		"windows-1252": "größe", "koi8-r": "ошибка", "utf-16le": "上😀", "utf-16be": "上😀",
	} {
		t.Run(name, func(t *testing.T) {
			plain := each(6000, "step %d "+word+"\n") + "main.c:3:1: error: " + word + "!\n" + each(50, "after %d\n")
			test(t, name, word, plain, encoded(t, name, plain))
		})
	}
}

func TestOutputIsDecodedOnlyWhenItsEncodingIsNamed(t *testing.T) {
	stored, opt := input(t, "gbk.txt"), options("tail", 9999)
	contains(t, render(t, source(stored), opt).Content, "\ufffd")
	opt.Encoding = "GBK"
	view := render(t, source(stored), opt)
	contains(t, view.Content, "错误")
	equal(t, encoded(t, "gbk", view.Content), stored)
}

func TestAViewOfEncodedOutputIsThatOfItsText(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, name, _, plain, stored string) {
		lines := options("", 900)
		lines.Lines = LineRange{First: 5990, Last: 6002}
		for _, opt := range []Options{options("tail", 900), options("build", 900), lines} {
			want := render(t, source(plain), opt)
			opt.Encoding = name
			got := render(t, source(stored), opt)
			equal(t, got.Content, want.Content)
			equal(t, stored[:got.Cursor], encoded(t, name, plain[:want.Cursor]))
		}
	})
}

func TestPagesOfEncodedOutputJoinUp(t *testing.T) {
	footer := regexp.MustCompile(`\n\[Truncated\. Continue with --cursor \d+\]$`)
	inEachEncoding(t, func(t *testing.T, name, _, plain, stored string) {
		var joined strings.Builder
		opt := options("head", 7001)
		for opt.Encoding = name; opt.Cursor < int64(len(stored)); {
			page := render(t, source(stored), opt)
			if page.Cursor <= opt.Cursor {
				t.Fatalf("the cursor stays at %d", opt.Cursor)
			}
			if page.Truncated {
				contains(t, page.Content, fmt.Sprintf("--cursor %d]", page.Cursor))
			}
			joined.WriteString(footer.ReplaceAllString(page.Content, ""))
			opt.Cursor = page.Cursor
		}
		equal(t, joined.String() == plain, true)
	})
}

func TestEncodedOutputIsSearchedAsText(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, name, word, _, stored string) {
		found := search(t, source(stored), word+"!", SearchOptions{MaxChars: 999, Encoding: name})
		equal(t, found.Content, "6001:main.c:3:1: error: "+word+"!\n")
		pattern := regexp.MustCompile(word + "!")
		matched, resume, err := MatchEncoded(source(stored), name, pattern, 0)
		equal(t, matched && err == nil, true)
		matched, _, err = MatchEncoded(source(stored), name, pattern, resume)
		equal(t, matched || err != nil, false)
	})
}

func TestAnUnknownEncodingIsRefused(t *testing.T) {
	for _, name := range []string{"klingon", "iso-2022-kr"} {
		if _, err := Render(source("text"), Options{Encoding: name}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
