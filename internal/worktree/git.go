package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// git runs a command that reads only names: rev-parse, ls-files or ls-tree. Those that
// read a file's content, such as status, would run the repository's filters. What is
// left to switch off is the file system monitor, and the fetch of a partial clone.
func git(ctx context.Context, top string, args ...string) (string, error) {
	return gitWithInput(ctx, top, nil, args...)
}

func gitWithInput(ctx context.Context, top string, input io.Reader, args ...string) (string, error) {
	safe := []string{"--no-pager", "--no-optional-locks", "--no-replace-objects", "--work-tree=.", "-c", "core.fsmonitor="}
	command := exec.CommandContext(ctx, "git", append(safe, args...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	var out strings.Builder
	var complaint bytes.Buffer
	command.Dir, command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = top, input, &out, &complaint, time.Second
	if err := command.Run(); err != nil {
		return out.String(), fmt.Errorf("git %s in %s: %w: %.200s", args[0], top, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out.String(), nil
}

// readHead returns the present commit, which is empty before the first, and where the index is.
func readHead(ctx context.Context, top string) (commit, index string, err error) {
	out, err := git(ctx, top, "rev-parse", "--git-path", "index", "--verify", "--quiet", "HEAD")
	index, commit, _ = strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if index == "" || ctx.Err() != nil {
		return "", "", err
	}
	return commit, index, nil
}

// records splits the output of an option -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
