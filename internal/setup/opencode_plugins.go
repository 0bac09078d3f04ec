package setup

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/setup/settings"
)

// outputHooks are how a plugin's source names the hooks that get a tool's output, in either version.
var outputHooks = []string{"execute.after", "messages.transform", `hook("context"`, "hook('context'"}

func otherOpenCodePlugin(project string) string {
	folders := slices.Concat([]string{openCodeFolder(), os.Getenv("OPENCODE_CONFIG_DIR")}, below(append(upFrom(project), os.Getenv("HOME")), ".opencode"))
	plugins := below(folders, "plugin/*", "plugins/*")
	for _, path := range append(below(append(folders, upFrom(project)...), "opencode.json", "opencode.jsonc"), os.Getenv("OPENCODE_CONFIG")) {
		plugins = append(plugins, listedPlugins(settings.Open(path))...)
	}
	for _, plugin := range plugins {
		if usesOutput(plugin) {
			return plugin
		}
	}
	return ""
}

// listedPlugins gives the files and the installed packages that a config names.
func listedPlugins(file *settings.File) (paths []string) {
	cache := filepath.Join(folder("XDG_CACHE_HOME", ".cache"), "opencode")
	for _, list := range []settings.Key{{"plugin"}, {"plugins"}} {
		for i := range file.Len(list) {
			entry := list.With(strconv.Itoa(i))
			name := strings.TrimPrefix(file.String(entry)+file.String(entry.With("0"))+file.String(entry.With("package")), "file://")
			switch {
			case name == "":
			case filepath.IsAbs(name):
				paths = append(paths, name)
			case name[0] == '.':
				paths = append(paths, filepath.Join(file.Path, "..", name))
			default:
				withoutVersion, _, _ := strings.Cut(name[1:], "@")
				name = name[:1] + withoutVersion
				paths = append(paths, below([]string{cache}, "packages/"+name+"*/node_modules/"+name, "npm/"+name+"*/*/node_modules/"+name)...)
			}
		}
	}
	return paths
}

// usesOutput reads a plugin's source, which is one file or a folder.
func usesOutput(plugin string) (found bool) {
	plugin, _ = filepath.EvalSymlinks(plugin) // what cannot be read is not loaded either
	_ = filepath.WalkDir(plugin, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() == "node_modules":
			return fs.SkipDir
		case !entry.Type().IsRegular() || !slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts"}, filepath.Ext(path)):
			return nil
		}
		source, _ := os.ReadFile(path)
		found = !bytes.Contains(source, []byte(writtenMark)) &&
			slices.ContainsFunc(outputHooks, func(hook string) bool { return bytes.Contains(source, []byte(hook)) })
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
