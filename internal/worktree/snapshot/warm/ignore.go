package warm

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"taskd/internal/worktree/snapshot"
)

// rules are the lines of one file like .gitignore, with those of the folders above. A
// worker needs no git for them. nil ignores nothing.
type rules struct {
	above  *rules
	folder string
	lines  []rule
}

type rule struct {
	glob                           string
	negated, onlyFolders, anchored bool
}

var everything = &rules{folder: ".", lines: []rule{{glob: "*"}}}

func parseRules(text, folder string, above *rules) *rules {
	r := &rules{above: above, folder: folder}
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = strings.TrimSuffix(line, "\r")
		if trimmed := strings.TrimRight(line, " "); strings.HasSuffix(trimmed, `\`) && trimmed != line {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var l rule
		line, l.negated = strings.CutPrefix(line, "!")
		line, l.onlyFolders = strings.CutSuffix(line, "/")
		l.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") { // what is inside, and not the folder itself
			line += "/*"
		}
		l.glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		r.lines = append(r.lines, l)
	}
	return r
}

// ignore goes by the last line that matches, in the nearest file that has one.
func (r *rules) ignore(name string, isFolder bool) bool {
	for ; r != nil; r = r.above {
		for _, l := range slices.Backward(r.lines) {
			subject := path.Base(name)
			if l.anchored && r.folder == "." {
				subject = name
			} else if l.anchored {
				subject = name[len(r.folder)+1:]
			}
			if (isFolder || !l.onlyFolders) && doublestar.MatchUnvalidated(l.glob, subject) {
				return !l.negated
			}
		}
	}
	return false
}

// into returns the rules for what a folder holds. Nothing in an ignored one can be taken back.
func (r *rules) into(folder string) *rules {
	if r == everything || r.ignore(folder, true) {
		return everything
	}
	return r
}

// rulesIn adds a folder's own. They are the snapshot's, whatever a task has made of them. A file
// that a task has written counts if it ignores itself, as that of a tool's cache does.
func (f *Folder) rulesIn(folder string, inside []fs.DirEntry, above *rules) *rules {
	if f.isRepository(folder) {
		above = parseRules(f.broughtText(join(folder, ".git/info/exclude")), folder, nil)
	}
	name := join(folder, ".gitignore")
	if above == everything {
		return above
	} else if _, brought := f.state.Files[name]; brought {
		return parseRules(f.broughtText(name), folder, above)
	}
	if slices.ContainsFunc(inside, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" && e.Type().IsRegular() }) {
		text, _ := f.root.ReadFile(name) // git too does without one that it cannot read
		if own := parseRules(string(text), folder, above); own.ignore(name, false) {
			return own
		}
	}
	return above
}

// broughtText is empty if it cannot be read. More files are then kept, and fewer stay warm.
func (f *Folder) broughtText(name string) string {
	brought, is := f.state.Files[name]
	if !is {
		return ""
	}
	text, _ := f.store.Text(&snapshot.Entry{Size: brought.Stamp.Size, Hash: brought.Hash})
	return text
}
