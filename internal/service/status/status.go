// Package status tells whether taskd is installed as a service and running.
// It imports the standard library alone, so that taskctl can link it.
package status

import (
	"cmp"
	"context"
	"os"
	"os/user"
)

// Name is the systemd unit's name and the launchd job's label.
const Name = "taskd"

// Program is one that can be a service. The zero value is the daemon.
type Program string

// The programs.
const (
	Daemon Program = ""
	Hub    Program = Name + "-hub"
)

// String is the name of the program, its systemd unit and its launchd job.
func (p Program) String() string { return cmp.Or(string(p), Name) }

// The service managers that taskd knows.
const (
	Systemd = "systemd"
	Launchd = "launchd"
)

// Report is the state of the service.
type Report struct {
	Manager   string `json:"manager"` // Systemd, Launchd, or "" where there is none
	Installed bool   `json:"installed"`
	Running   bool   `json:"running"`
	System    bool   `json:"system"`
	Account   string `json:"account,omitempty"` // whom a system service runs as
	Unit      string `json:"unit,omitempty"`    // the installed file
	PID       int    `json:"pid,omitempty"`
}

// Query reports the daemon's service.
func Query(ctx context.Context) Report { return Daemon.Query(ctx) }

// Query reports the service that serves the caller: the user service, or else
// a system service that runs as the caller's account.
func (p Program) Query(ctx context.Context) Report {
	own := p.Of(ctx, false)
	if own.Installed {
		return own
	}
	system := p.Of(ctx, true)
	if me, err := user.Current(); err == nil && system.Installed && system.Account == me.Username {
		return system
	}
	return own
}

// Of reports the system service, or the caller's user service.
func (p Program) Of(ctx context.Context, system bool) Report {
	report := Report{Manager: manager(), System: system}
	if report.Manager == "" {
		return report
	}
	homeDir, err := os.UserHomeDir()
	if err != nil && !system {
		return report
	}
	path := p.UnitPath(system, homeDir)
	unit, err := os.ReadFile(path)
	if err != nil {
		return report
	}
	report.Installed, report.Unit = true, path
	if match := accountInUnit().FindSubmatch(unit); match != nil {
		report.Account = string(match[1])
	}
	report.PID = p.mainPID(ctx, system)
	report.Running = report.PID != 0
	return report
}
