package display

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"taskd/internal/format/text"
	"taskd/internal/task"
)

// namesOf quotes only the paths that need it.
func namesOf(n task.Names) string {
	names := make([]string, len(n.Paths))
	for i, name := range n.Paths {
		if names[i] = strconv.Quote(name); names[i][1:len(names[i])-1] == name && !strings.ContainsAny(name, " ,") {
			names[i] = name
		}
	}
	if n.Count > len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), n.Count-len(names))
	}
	return strings.Join(names, ", ")
}

// Travels says what a new snapshot holds that git does not track, and what it has left out.
func Travels(s *task.ShownSnapshot) (notes []string) {
	if s == nil || s.Contents == nil {
		return nil
	}
	if n := s.Contents.Untracked; n.Count > 0 {
		notes = append(notes, fmt.Sprintf("the snapshot has %s: %s", Count(n.Count, "untracked file"), namesOf(n)))
	}
	if n := s.Contents.HeldBack; n.Count > 0 {
		notes = append(notes, fmt.Sprintf("left out of the snapshot, since %s: %s; `--send PATH` adds one",
			english.PluralWord(n.Count, "it looks like a credential", "they look like credentials"), namesOf(n)))
	}
	return notes
}

// Placed tells of the files that have not got their own paths, or have taken those of others.
func Placed(p task.Placed) (notes []string) {
	if p.Beside.Count > 0 {
		notes = append(notes, fmt.Sprintf("%s not overwritten here; see %s", english.Plural(p.Beside.Count, "file of yours was", "files of yours were"), namesOf(p.Beside)))
	}
	if p.Kept.Count > 0 {
		notes = append(notes, fmt.Sprintf("%s replaced, and kept as %s", english.Plural(p.Kept.Count, "older file was", "older files were"), namesOf(p.Kept)))
	}
	if p.Refused.Count > 0 {
		notes = append(notes, "left out, as leading out of the tree or into .git: "+namesOf(p.Refused))
	}
	return notes
}

func fileNotes(t task.Task) (notes []string) {
	files := t.Files
	if files == nil || !t.State.Final() {
		return nil
	}
	if files.Fault != "" {
		notes = append(notes, text.Printable(files.Fault))
	}
	if n := len(files.Unmatched); n > 0 {
		notes = append(notes, fmt.Sprintf("it wrote no file that matches --return %s; `taskctl files %d` lists what it wrote",
			namesOf(task.Names{Count: n, Paths: files.Unmatched[:min(n, task.MaxNamedFiles)]}), t.ID))
	}
	return append(notes, Placed(files.Returned)...)
}

func missingResultsLine(ids []int64) string {
	if len(ids) == 0 {
		return ""
	}
	return fmt.Sprintf("warning for %s: some results are missing, or not at their own paths; see `taskctl status %d`\n", Count(len(ids), "task"), ids[0])
}

// otherCodeLines says each warning once, with the number of its tasks.
func otherCodeLines(groups []task.OtherCodeGroup) (lines string) {
	var warnings []string
	counts := map[string]int{}
	for _, g := range groups {
		warning := text.Printable(OtherCode(task.Task{Machine: &g.Machine, OtherCode: &g.OtherCode}))
		if counts[warning] == 0 {
			warnings = append(warnings, warning)
		}
		counts[warning] += g.Count
	}
	for _, warning := range warnings {
		lines += fmt.Sprintf("warning for %s: %s\n", Count(counts[warning], "task"), warning)
	}
	return lines
}
