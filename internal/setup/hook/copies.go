package hook

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"taskd/internal/format"
)

// copyAge is the longest that a copy stays, since no quota holds for them.
const copyAge = 24 * time.Hour

// keepAsFile serves where no daemon can be reached, as in a client's sandbox.
func keepAsFile(r run, options format.Options) (string, error) {
	file, err := os.CreateTemp("", "taskd-*.output")
	if err != nil {
		return "", err
	}
	view, err := r.render(options, file.Name())
	text := r.text(view, file.Name(), 0)
	if err == nil && text != "" {
		_, err = io.Copy(file, r.reader())
	}
	err = cmp.Or(err, file.Close())
	if err != nil || text == "" {
		return "", cmp.Or(err, os.Remove(file.Name()))
	}
	return text, nil
}

// expireCopies follows a retention that is shorter than copyAge. Zero is none.
func expireCopies(retention time.Duration) { RemoveCopies(min(cmp.Or(retention, copyAge), copyAge)) }

// RemoveCopies deletes the user's files that keepAsFile made at least this long ago.
func RemoveCopies(age time.Duration) {
	isCopy := regexp.MustCompile(`^taskd-\d+\.output$`).MatchString
	// Claude Code's sandbox has a TMPDIR of its own.
	sandbox := "claude-" + strconv.Itoa(os.Geteuid())
	for _, folder := range []string{os.TempDir(), filepath.Join(os.TempDir(), sandbox), filepath.Join(cmp.Or(os.Getenv("CLAUDE_CODE_TMPDIR"), "/tmp"), sandbox)} {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			if !isCopy(entry.Name()) || !entry.Type().IsRegular() {
				continue
			}
			if info, err := entry.Info(); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && time.Since(info.ModTime()) >= age {
				_ = os.Remove(filepath.Join(folder, entry.Name())) // a sandbox may forbid it, and the next call tries again
			}
		}
	}
}
