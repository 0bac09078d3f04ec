package history

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A quiet runner does not name the tests that passed, and go test does not even count
// those that it skipped. So a test that was renamed, deleted or skipped looks like one
// that was fixed, and only its source can tell them apart.

// The most that is read for one run.
const (
	longestSource = 1 << 20
	mostSource    = 8 << 20
)

// Source says where a failed test was written.
type Source struct {
	File  string `json:"file,omitempty"`  // from the project's top
	Parts uint32 `json:"parts,omitempty"` // a bit for each part of its name that stood there
	// Cases is a hash of the file, for a case whose name is computed. After any edit there, it may no longer be run.
	Cases string `json:"cases,omitempty"`
	// Tags is a hash of what decides whether the runner finds the test: how it is declared, and the file's facts.
	Tags string `json:"tags,omitempty"`
	// Copies counts the last of those parts in the file, where a namesake may stay when the test goes.
	Copies int `json:"copies,omitempty"`
	Guards int `json:"guards,omitempty"` // counts the words by which the file may pass over a test
}

// Sources reads a project's test files.
type Sources struct {
	project  fs.FS
	texts    map[string]string
	facts    map[string]*facts
	packages map[string]*goPackage
	read     int64
}

// NewSources takes the folder at a project's top.
func NewSources(project fs.FS) *Sources {
	return &Sources{project: project, texts: map[string]string{}, facts: map[string]*facts{}, packages: map[string]*goPackage{}}
}

// Locate notes where the run's failed tests are written.
func (s *Sources) Locate(o *Outcome) {
	files := map[[2]string][]string{}
	for i := range o.Failures {
		f := &o.Failures[i]
		if !f.isTest() {
			continue
		}
		place := [2]string{f.Suite, f.File}
		if files[place] == nil {
			files[place] = s.candidates(o.Selection.Dir, f)
		}
		for _, file := range files[place] {
			text := s.text(file)
			if parts, body := partsIn(text, f), goFunction(text, f.Name); parts != 0 && (!strings.HasSuffix(file, ".go") || body != "") {
				shared := s.factsOf(file)
				f.Source = Source{File: file, Parts: parts, Tags: hash(shared.collects, declarationOf(text, file, f)), Copies: copiesIn(text, f, parts), Guards: shared.guards + goGuards(body)}
				if isComputed(f, parts) {
					f.Source.Cases = shared.hash
				}
				break
			}
		}
	}
}

// Check notes as skipped each test that seemed to be fixed, but is no longer in its file, or may skip itself.
func (s *Sources) Check(o *Outcome, gone []Gone) {
	for _, g := range gone {
		if g.Named {
			continue
		}
		if g.Source.File == "" || g.isDoctest() {
			// A subtest is not even counted, and a doctest counts as passed if it is only compiled.
			if _, isSubtest := unittestParent(g.Name); isSubtest || g.isDoctest() {
				o.Skipped.add(g.Suite, g.Name)
			}
			continue
		}
		text, shared := s.text(g.Source.File), s.factsOf(g.Source.File)
		body := goFunction(text, g.Name)
		maySkip := body != "" && s.goPackageOf(g.Source.File).maySkip(body) || shared.guards+goGuards(body) > g.Source.Guards
		mayBeDropped := g.Source.Cases != "" && (g.Source.Cases != shared.hash || !makesCase(text, g.Failure))
		isMissing := partsIn(text, g.Failure)&g.Source.Parts != g.Source.Parts || copiesIn(text, g.Failure, g.Source.Parts) < g.Source.Copies
		if isMissing || maySkip || mayBeDropped || hash(shared.collects, declarationOf(text, g.Source.File, g.Failure)) != g.Source.Tags {
			o.Skipped.add(g.Suite, g.Name)
		}
	}
}

// candidates are the files that may hold a test, the likeliest first.
func (s *Sources) candidates(dir string, f *Failure) []string {
	files := []string{}
	if f.Tool == "go test" { // its suite is an import path, which ends in the package's folder
		for rest, more := f.Suite, true; more; {
			_, rest, more = strings.Cut(rest, "/")
			for _, folder := range slices.Compact([]string{path.Join(dir, rest), path.Clean(rest)}) {
				if _, err := fs.Stat(s.project, path.Join(folder, path.Base(f.File))); err == nil {
					others, _ := fs.Glob(s.project, path.Join(folder, "*_test.go"))
					files = append(append(files, path.Join(folder, path.Base(f.File))), others...)
				}
			}
		}
		return files
	}
	if isFile(f.Suite) {
		files = append(files, path.Join(dir, f.Suite))
	}
	// The path may be absolute, or start in another folder.
	for rest, more := f.File, f.File != ""; more; _, rest, more = strings.Cut(rest, "/") {
		files = append(files, path.Join(dir, rest), path.Clean(rest))
	}
	return files
}

// text is empty for a file that cannot be read.
func (s *Sources) text(file string) string {
	text, known := s.texts[file]
	if known {
		return text
	}
	if info, err := fs.Stat(s.project, file); err == nil && info.Mode().IsRegular() && info.Size() <= min(longestSource, mostSource-s.read) {
		data, _ := fs.ReadFile(s.project, file)
		// Go writes the spaces in the name of a subtest as underscores.
		if text = withoutComments(string(data), file); strings.HasSuffix(file, ".go") {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "func ", "func\t"), " ", "_")
		}
		s.read += info.Size()
	}
	s.texts[file] = text
	return text
}
