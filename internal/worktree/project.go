// Package worktree knows the files of a project: where it starts, which files
// belong to it, and whether they are those of a commit or of an earlier look.
// It writes nothing, takes no lock, runs no program that a repository's config
// names, and imports no other package of taskd.
package worktree

import (
	"os"
	"path/filepath"
	"slices"
)

// Project returns the git work tree that holds a folder, or else that folder.
// Links are resolved, so that every way into a project gives the same path.
func Project(folder string) (string, error) {
	start, err := filepath.Abs(folder)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", err
	}
	for top := start; ; top = filepath.Dir(top) {
		if IsTop(top) {
			return top, nil
		}
		if top == "/" {
			return start, nil
		}
	}
}

// IsTop reports whether a git work tree starts at the folder. That takes a .git file,
// as a linked work tree has, or a .git folder with a HEAD. An empty one makes no
// repository, and must not join all the projects below it.
func IsTop(folder string) bool {
	git := filepath.Join(folder, ".git")
	return slices.ContainsFunc([]string{git, filepath.Join(git, "HEAD")}, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && info.Size() > 0
	})
}
