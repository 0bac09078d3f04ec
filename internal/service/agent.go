package service

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	kardianos "github.com/kardianos/service"
)

// unloadTimeout is how long launchd waits for a job to exit before it kills it.
const unloadTimeout = 20 * time.Second

// userAgent loads a launchd agent into the account's background session, which a
// login over SSH has too. The library's `launchctl load` takes the desktop session.
type userAgent struct {
	kardianos.Service
	label, plist string
}

func (a userAgent) Start() error { return launchctl("bootstrap", domain("user"), a.plist) }

// Stop looks in the desktop session too, where a plist without a session type went.
func (a userAgent) Stop() error {
	for _, job := range []string{domain("user") + "/" + a.label, domain("gui") + "/" + a.label} {
		// bootout can return, even with an error, while the job is still exiting.
		err := launchctl("bootout", job)
		for began := time.Now(); launchctl("print", job) == nil; time.Sleep(askInterval) {
			if time.Since(began) > unloadTimeout {
				return cmp.Or(err, fmt.Errorf("%s is still loaded after %v", job, unloadTimeout))
			}
		}
	}
	return nil
}

func (a userAgent) Restart() error {
	if err := a.Stop(); err != nil {
		return err
	}
	return a.Start()
}

func domain(kind string) string { return fmt.Sprintf("%s/%d", kind, os.Getuid()) }

func launchctl(args ...string) error {
	if out, err := exec.CommandContext(context.Background(), "launchctl", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("launchctl %s: %w: %s", args[0], err, bytes.TrimSpace(out))
	}
	return nil
}
