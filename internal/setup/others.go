package setup

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/setup/settings"
)

// OtherHook gives the file of a hook of the user's that gets the output of the client's shell
// in this folder, or "". Such a hook may hide secrets, and nothing tells it from one that only logs.
func (c Client) OtherHook(folder string) string { return c.otherHook(absolute(folder)) }

// upFrom lists a folder and those above it.
func upFrom(folder string) []string {
	folders := []string{folder}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		folders = append(folders, parent)
	}
	return folders
}

// below lists what matches a pattern in one of the folders, whose own names are no patterns.
func below(folders []string, patterns ...string) (paths []string) {
	for _, folder := range folders {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(folder), pattern) // a pattern that is not valid finds nothing
			for _, name := range names {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}

// firstWithHook finds the file that has another hook for a tool at one of the events.
// One that does not parse counts if it names the event, since the client may read it.
func firstWithHook(paths []string, client, tool string, events ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file := settings.Open(path)
		for _, event := range events {
			if file.Err != nil && strings.Contains(file.Text(), event) || hasOtherHook(file, settings.Key{"hooks", event}, client, tool) {
				return path
			}
		}
	}
	return ""
}

func hasOtherHook(file *settings.File, event settings.Key, client, tool string) bool {
	for g := range file.Len(event) {
		group := event.With(strconv.Itoa(g))
		if !matcherCovers(file.String(group.With("matcher")), tool) {
			continue
		}
		for h := range file.Len(group.With("hooks")) {
			// The answer does not wait for an asynchronous hook.
			handler := group.With("hooks", strconv.Itoa(h))
			if !isOwnHook(file.String(handler.With("command")), client) && file.Get(handler.With("async")) != true {
				return true
			}
		}
	}
	return false
}

// matcherCovers takes a list of names or a regular expression. One that Go cannot read, such as *, covers all.
func matcherCovers(matcher, tool string) bool {
	pattern, err := regexp.Compile(matcher)
	names := strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) })
	return err != nil || pattern.MatchString(tool) || slices.Contains(names, tool) || strings.TrimSpace(matcher) == ""
}
