package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"taskd/internal/task"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const clean = "[output]\nmax_lines = 1_000\nview = \"git-diff\"\n[condense]\ngrep = { max_matches = 9 }\n[storage]\ntask_quota = \"2MiB\"\nretention = \"48h\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":          clean,
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16,
		"upper case":     strings.ToUpper(strings.ReplaceAll(clean, "48h", "2d")),
		"dashes":         strings.NewReplacer("max_", "max-", "git-diff", "git_diff").Replace(clean),
		"empty lines":    strings.ReplaceAll(clean, "\n", " \n\n"),
		"no last return": strings.TrimSpace(clean),
	} {
		c, err := Load(write(t, text))
		if err != nil || c.Budget.MaxLines != 1000 || c.Budget.View != "git-diff" || c.Condense.Grep.Max != 9 ||
			c.Limits.TaskQuota != 2<<20 || c.Limits.Retention != 48*time.Hour || c.Limits.MaxRunning != 256 {
			t.Errorf("%s: %+v, %v", name, c, err)
		}
	}
}

func TestAFaultNamesItsLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"[output]\n\nmax_line = 3":                      ":3: unknown key output.max_line",
		"max_lines = 3":                                 "use one of output.max_lines",
		"\n[outputs]":                                   ":2: unknown table [outputs]",
		"[output]\nmax_lines = 0":                       ":2: output.max_lines must be",
		"[output]\nmax_lines = 1.5":                     ":2: output.max_lines must be",
		"[output]\nmax_lines = [1]":                     "a list",
		"[output]\nview = tail":                         ":2: ",
		"[output]\nview = 'a'\n":                        "unknown view",
		"[output]\nmax_lines = 1\nMAX_LINES = 2":        ":3: output.max_lines is already set",
		"[output]\nenable_truncation = 'no'":            "true or false",
		"[condense]\nls = { max_entries = 0 }":          ":2: condense.ls.max_entries",
		"[storage]\ntask_quota = '1,5GiB'":              ":2: storage.task_quota",
		"[storage]\nretention = 30":                     ":2: storage.retention",
		"[storage]\nretention = '0s'":                   "more than 0",
		"[queue]\nmax_running = 0":                      ":2: queue.max_running",
		"[output]\n\"\\u001b[2J\" = 1":                  `unknown key output.\`,
		strings.Repeat("# padding\n", maxFileSize/10+1): "larger than the limit",
	} {
		if _, err := Load(write(t, text)); !task.BadConfig.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimitsResolveFromTheCallDown(t *testing.T) {
	c := Default()
	if got := c.Options(task.Budget{}, 20); got.MaxLines != 20 || got.MaxChars != 32000 || got.View != "tail" {
		t.Errorf("defaults: %+v", got)
	}
	c.Budget.MaxLines = 5
	if got := c.Options(task.Budget{}, 20).MaxLines; got != 5 {
		t.Errorf("the file's 5 lines became %d", got)
	}
	if got := c.Options(task.Budget{MaxLines: 7}, 20).MaxLines; got != 7 {
		t.Errorf("the call's 7 lines became %d", got)
	}
	c.EnableTruncation = false
	if got := c.Options(task.Budget{MaxLines: 7, MaxChars: 9}, 20); got.MaxLines != 0 || got.MaxChars != 9 || got.Condense.Enabled {
		t.Errorf("without truncation: %+v", got)
	}
}

func TestOverrideTakesCondenseKeysOnly(t *testing.T) {
	if c, err := Default().Override([]string{"condense.git-log.max_lines = 3"}); err != nil || c.Condense.GitLog.Max != 3 {
		t.Errorf("got %+v, %v", c.Condense, err)
	}
	for _, assignment := range []string{"output.max_lines=3", "condense.enabled", "condense.nothing=1"} {
		if _, err := Default().Override([]string{assignment}); !task.Invalid.Is(err) {
			t.Errorf("%s: got %v", assignment, err)
		}
	}
}
