// Package terminal tests taskctl as a person meets it: in tmux, and in real shells.
package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"taskd/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

// terminal is a tmux server of the test's own, with one window.
type terminal struct {
	t      *testing.T
	home   *testkit.Home
	socket string
}

const prompt = "ready>"

var bash = []string{"bash", "--norc", "--noprofile"}

func openTerminal(t *testing.T, h *testkit.Home, width, height int, shell ...string) *terminal {
	t.Helper()
	need(t, "tmux")
	need(t, shell[0])
	dir, err := os.MkdirTemp("", "tmux") // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t, h, filepath.Join(dir, "socket")}
	term.tmux(slices.Concat([]string{"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "env", "PS1=" + prompt + " ", "HISTFILE="}, shell)...)
	pid, _ := strconv.Atoi(strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_pid}")))
	t.Cleanup(func() {
		term.tmux("kill-server")
		testkit.Kill(t, pid) // or it might write its history while the folder is removed
		os.RemoveAll(dir)
	})
	term.sees(prompt)
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-S", term.socket, "-f", os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = term.home.Work, term.home.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v: %s", args, err, output)
	}
	return string(output)
}

// press takes tmux's names of keys.
func (term *terminal) press(keys ...string) { term.tmux(append([]string{"send-keys"}, keys...)...) }

func (term *terminal) write(text string) { term.tmux("send-keys", "-l", "--", text) }

func (term *terminal) enter(line string) {
	term.write(line)
	term.press("Enter")
}

// resize waits for the terminal itself, which tmux may tell some time later.
func (term *terminal) resize(width, height int) {
	term.tmux("resize-window", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height))
	device, err := os.OpenFile(strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_tty}")), os.O_RDONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		term.t.Fatal(err)
	}
	defer device.Close()
	testkit.Eventually(term.t, "the terminal has its new size", func() bool {
		rows, columns, _ := pty.Getsize(device)
		return columns == width && rows == height
	})
}

func (term *terminal) screen() string { return term.tmux("capture-pane", "-p") }

var colour = regexp.MustCompile(`\x1b\[(3[0-8]|9[0-7])[;m]`)

func (term *terminal) hasColour() bool {
	return colour.MatchString(term.tmux("capture-pane", "-p", "-e"))
}

// sees waits for a screen that matches every pattern, and none that starts with "!".
func (term *terminal) sees(patterns ...string) (screen string) {
	term.t.Helper()
	for deadline := time.Now().Add(testkit.Timeout); ; time.Sleep(20 * time.Millisecond) {
		screen = term.screen()
		unmet := slices.IndexFunc(patterns, func(pattern string) bool {
			pattern, absent := strings.CutPrefix(pattern, "!")
			return regexp.MustCompile("(?m)"+pattern).MatchString(screen) == absent
		})
		if unmet < 0 {
			return screen
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen does not meet %q:\n%s", patterns[unmet], strings.TrimRight(screen, "\n"))
		}
	}
}

// run returns the screen that a command leaves, once it has exited with this status.
func (term *terminal) run(command string, status int) string {
	term.t.Helper()
	term.enter("clear")
	term.sees("!status=")
	term.enter(command + "; echo status=$?")
	screen := term.sees(`status=\d+`)
	if !strings.Contains(screen, fmt.Sprintf("status=%d\n", status)) {
		term.t.Fatalf("%s did not exit with %d:\n%s", command, status, screen)
	}
	return screen
}

// finished runs a shell command as a task, to its end.
func finished(h *testkit.Home, command string, options ...string) string {
	id := h.Ctl(append([]string{"submit", "-c", command}, options...)...)
	h.Try("wait", id)
	return id
}

func writeFile(h *testkit.Home, name, text string) {
	h.T.Helper()
	if err := os.WriteFile(filepath.Join(h.Work, name), []byte(text), 0o600); err != nil {
		h.T.Fatal(err)
	}
}

func exists(h *testkit.Home, name string) bool {
	_, err := os.Stat(filepath.Join(h.Work, name))
	return err == nil
}
