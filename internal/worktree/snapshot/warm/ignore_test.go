package warm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheRulesIgnoreWhatGitDoes(t *testing.T) {
	const text = "\ufeff*.log\r\n!keep.log\n# comment\n\\#hash\n/top\nbuild/\n!build/back\ndocs/**\n!docs/index\n**/deep/x\na/*/c\n{b,c}\n[xy].o\nspace  \n"
	names := strings.Fields("a.log s/b.log s/keep.log #hash top s/top build/back s/build/x t/build docs/index docs/a/b deep/x s/deep/x s/deep/y a/b/c a/b/b/c {b,c} b x.o z.o space")
	top := t.TempDir()
	git := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q; for f; do mkdir -p "$(dirname "$f")"; : >"$f"; done; git check-ignore "$@"`, "sh")
	git.Dir, git.Args, git.Env = top, append(git.Args, names...), []string{"HOME=" + top, "PATH=" + os.Getenv("PATH")}
	if err := os.WriteFile(filepath.Join(top, ".gitignore"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	ignored, err := git.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		r := parseRules(text, ".", nil)
		for i := range name {
			if name[i] == '/' {
				r = r.into(name[:i])
			}
		}
		if want := slices.Contains(strings.Fields(string(ignored)), name); r.ignore(name, false) != want {
			t.Errorf("%s: git says %t", name, want)
		}
	}
}
