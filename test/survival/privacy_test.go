package survival

import (
	"bytes"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"taskd/internal/testkit"
)

const secret = "s3cret-7c1f0b9e-token"

func filesWithSecret(h *testkit.Home) (holders []string) {
	_ = filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
				holders = append(holders, path)
			}
		}
		return nil // files come and go
	})
	return holders
}

func expectPrivateModes(h *testkit.Home) {
	h.T.Helper()
	must(h.T, filepath.Walk(h.Dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if mode := info.Mode().Perm(); info.IsDir() && mode != 0o700 || !info.IsDir() && mode != 0o600 {
			h.T.Errorf("%s has mode %o", path, mode)
		}
		return nil
	}))
}

// holdSecret queues a task with the secret, and proves that the search finds it.
func holdSecret(h *testkit.Home, options ...string) (id string) {
	h.T.Helper()
	h.Ctl("group", "set", "held", "--parallel", "1")
	h.Ctl("group", "pause", "held")
	id = h.Ctl(append([]string{"submit", "--group", "held", "--env", "TOKEN=" + secret}, options...)...)
	if filesWithSecret(h) == nil {
		h.T.Fatal("the environment of a queued task is nowhere, so this test would prove nothing")
	}
	return id
}

func TestHomeIsPrivateWhateverTheUmask(t *testing.T) {
	h := newHome(t)
	must(t, os.Mkdir(h.Dir, 0o700))
	must(t, os.Chmod(h.Dir, 0o777))
	h.WriteConfig("[storage]\ntask_quota = \"64KiB\"\n")
	loose := exec.CommandContext(t.Context(), "sh", "-ec", `umask 0
		taskctl run -- seq 100000
		seq 10 | taskctl condense --keep
		taskctl submit -c 'echo ready; sleep 999'
		taskctl wait last --until ready`)
	loose.Dir, loose.Env = h.Work, h.Env
	must(t, loose.Run())
	expectPrivateModes(h)
}

func TestEnvironmentIsNeverShown(t *testing.T) {
	h := newHome(t)
	clean := h.Env
	h.Env = append(h.Env, "INHERITED="+secret) // this caller also starts the daemon
	running := start(h, `[ -n "$INHERITED" ] && echo ready; sleep 999`)
	h.Env = clean
	queued := holdSecret(h, "--", "true")
	for _, args := range [][]string{{"status", running}, {"status", queued}, {"output", running}, {"list"}, {"info"}, {"config"}, {"doctor"}, {"kill", running, queued}} {
		for _, form := range [][]string{args, append(args, "--json")} {
			if shown := h.Ctl(form...); strings.Contains(shown, secret) {
				t.Errorf("taskctl %q shows it: %s", form, shown)
			}
		}
	}
	if strings.Contains(read(t, h.Log()), secret) {
		t.Error("the log shows it")
	}
	if inherited := h.Ctl("run", "--", "env"); strings.Contains(inherited, secret) {
		t.Error("another caller's task inherits it")
	}
}

func TestEnvironmentIsErased(t *testing.T) {
	t.Parallel()
	release := func(h *testkit.Home, _ string) { h.Ctl("group", "resume", "held") }
	for _, end := range []struct {
		name, outcome string
		command       []string
		bring         func(h *testkit.Home, id string)
	}{
		{"exit", "succeeded", []string{"--", "true"}, release},
		{"large", "succeeded", []string{"--env", "MORE=" + strings.Repeat(secret, 4000), "--", "true"}, release},
		{"no start", "failed", []string{"--", "no-such-program"}, release},
		{"last retry", "failed", []string{"--retries", "1", "--", "false"}, release},
		{"killed in the queue", "killed", []string{"--", "true"}, func(h *testkit.Home, id string) { h.Ctl("kill", id) }},
		{"lost", "lost", []string{"--retries", "1", "-c", "echo ready; sleep 999"}, func(h *testkit.Home, id string) {
			release(h, id)
			h.Ctl("wait", id, "--until", "ready")
			testkit.Kill(h.T, h.Keeper())
		}},
	} {
		for name, then := range map[string]func(*testkit.Home){
			"soon":                    awaitErasure,
			"before shutdown returns": func(h *testkit.Home) { h.Ctl("shutdown") },
		} {
			t.Run(end.name+"/"+name, func(t *testing.T) {
				h := newHome(t)
				id := holdSecret(h, end.command...)
				end.bring(h, id)
				expectEnd(h, id, end.outcome)
				then(h)
				if holders := filesWithSecret(h); holders != nil {
					t.Errorf("it is still in %q", holders)
				}
			})
		}
	}
}

func awaitErasure(h *testkit.Home) {
	h.T.Helper()
	began := time.Now()
	testkit.Eventually(h.T, "the environment is erased", func() bool { return filesWithSecret(h) == nil })
	h.T.Logf("erased after %v", time.Since(began).Round(time.Millisecond))
}

func TestErasureSurvivesAKillOfTheDaemon(t *testing.T) {
	h := newHome(t)
	h.Ctl("kill", holdSecret(h, "--", "true"))
	h.KillDaemon()
	h.Info()
	awaitErasure(h)
}

// No daemon may be there when the task ends.
func TestEnvironmentOfARunningTaskIsErased(t *testing.T) {
	t.Parallel()
	for name, awaitsOutput := range map[string]bool{"once it has printed": true, "before its start is reported": false} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			id := holdSecret(h, "-c", "echo ready; sleep 999")
			h.Ctl("group", "resume", "held")
			if awaitsOutput {
				h.Ctl("wait", id, "--until", "ready")
			}
			h.Ctl("shutdown")
			if holders := filesWithSecret(h); holders != nil {
				t.Errorf("it is still in %q", holders)
			}
		})
	}
}

func TestControlCharactersDoNotReachTheTerminal(t *testing.T) {
	const hostile = "a\x1b]0;title\a\x1b[2J\r\b\u009b31m\u202e\x9bz"
	h := newHome(t)
	folder := filepath.Join(h.Work, strings.ToValidUTF8(hostile, ""))
	must(t, os.Mkdir(folder, 0o700))
	h.Ctl("run", "--cwd", folder, "--key", "k", "--", "true", hostile)
	for _, args := range [][]string{
		{"list"}, {"status", "1"}, {"wait", "1"}, {"status", hostile}, {"list", "--group", hostile}, {"list", "--state", hostile},
		{"submit", "--name", hostile, "--", "true"}, {"submit", "--cwd", hostile + "-missing", "--", "true"},
		{"submit", "--key", hostile, "--", "true"}, {"group", "set", hostile, "--parallel", "1"}, {"group", "list"}, {"list"},
	} {
		result := h.Try(args...)
		shown := result.Stdout + result.Stderr
		drives := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
		if shown == "" || strings.ContainsFunc(shown, drives) || strings.ToValidUTF8(shown, "") != shown {
			t.Errorf("taskctl %q printed %q", args, shown)
		}
	}
}

// Modes do not keep root out, so root is the stranger here, at a daemon of another account.
func TestSocketRefusesAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can start a daemon as another user")
	}
	t.Parallel()
	const owner = 65534
	work, err := os.MkdirTemp("", "taskd-other-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(work) })
	must(t, os.Chown(work, owner, owner))
	install(t, testkit.Bin, work)
	h := testkit.HomeIn(t, work)
	asOwner := func(program string, args ...string) *exec.Cmd {
		cmd := h.Command(program, args...)
		cmd.Path, cmd.SysProcAttr = filepath.Join(work, program), &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner, Gid: owner}}
		return cmd
	}
	must(t, asOwner("taskctl", "info").Run())
	defer func() { must(t, asOwner("taskctl", "shutdown").Run()) }()

	expectRefusal(t, h.Try("list"), "another user")
	conn, err := new(net.Dialer).DialContext(t.Context(), "unix", h.Socket())
	must(t, err)
	defer conn.Close()
	_, _ = io.WriteString(conn, "GET /v1/info HTTP/1.0\r\n\r\n") // it may have hung up already
	if answer, _ := io.ReadAll(conn); len(answer) > 0 {
		t.Errorf("the daemon answered %q", answer)
	}
}
