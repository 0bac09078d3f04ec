package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// treeJob notes all files of its tree, also for the owner. It leaves the tree changed for the next job.
const treeJob = `cat main.txt v* >seen; cp seen "$RUNS/$n.tree"; mkdir -p out; mv seen out/$n; echo spoilt | tee main.txt >vspoilt; `

var treeCrashpoints = []string{"owner-sent-snapshot", "owner-placed-files", "worker-fetched-snapshot"}

const usersEdit = "the user's edit"

func (h *harness) makeProjects() {
	h.projects, h.versions = map[*machine]testkit.Project{}, map[int]string{}
	for _, owner := range h.owners {
		h.projects[owner] = testkit.NewProject(owner.Home)
		h.projects[owner].Sh("mkdir out")
	}
}

// newVersion changes a tree for the next jobs, and returns their flags. It takes several pieces to send.
func (h *harness) newVersion(owner *machine, count int) []string {
	p, name := h.projects[owner], fmt.Sprint("v", h.jobs)
	version := fmt.Sprintln(owner.name, name)
	p.Sh("rm -f v*")
	p.Write("main.txt", version)
	p.Write(name, strings.Repeat(version, 20_000))
	for n := range count {
		h.versions[h.jobs+1+n] = version
	}
	return []string{"--cwd", p.Top, "--return", "out/{n}"}
}

// editResult takes the name of a job's result, unless that is there first.
func (h *harness) editResult(owner *machine, n int) {
	top := h.projects[owner].Top
	h.projects[owner].Write("out/edit", usersEdit)
	if os.Link(filepath.Join(top, "out/edit"), filepath.Join(top, "out", fmt.Sprint(n))) == nil {
		check(h.t, os.WriteFile(filepath.Join(h.runs, fmt.Sprint(n, ".edited")), nil, 0o600))
	}
	check(h.t, os.Remove(filepath.Join(top, "out/edit")))
}

func (h *harness) judgeTree(owner *machine, t task.Task) (problem string) {
	n := string(t.Params[0].Value)
	version, inSnapshot := h.versions[must(strconv.Atoi(n))]
	if !inSnapshot {
		return ""
	}
	whole, result := strings.Repeat(version, 20_001), "project/out/"+n
	if _, err := os.Stat(filepath.Join(h.runs, n+".edited")); err == nil {
		if owner.read(result) != usersEdit {
			return "its result has replaced the user's edit"
		}
		result += fmt.Sprint(".task-", t.ID)
	}
	seen, _ := os.ReadFile(filepath.Join(h.runs, n+".tree"))
	switch returned := owner.read(result); {
	case t.ExitCode != nil && t.State != task.Killed && string(seen) != whole || !strings.HasPrefix(whole, string(seen)):
		return fmt.Sprintf("it ran on another tree, of %d bytes: %.40q", len(seen), seen)
	case returned != whole && (returned != "" || t.ExitCode != nil && t.State != task.Killed):
		return fmt.Sprintf("its result is missing or partial: %d bytes", len(returned))
	}
	return ""
}
