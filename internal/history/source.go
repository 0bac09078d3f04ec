package history

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	Tags  string `json:"tags,omitempty"` // a hash of the condition on which Go compiles the file
}

// Sources reads a project's test files.
type Sources struct {
	project fs.FS
	texts   map[string]string
	hashes  map[string]string
	read    int64
}

// NewSources takes the folder at a project's top.
func NewSources(project fs.FS) *Sources {
	return &Sources{project: project, texts: map[string]string{}, hashes: map[string]string{}}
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
			if parts := partsIn(s.text(file), f); parts != 0 && (!strings.HasSuffix(file, ".go") || goFunction(s.text(file), f) != "") {
				f.Source = Source{File: file, Parts: parts, Tags: buildTags(s.text(file))}
				if isComputed(f, parts) {
					f.Source.Cases = s.hash(file)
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
		if g.Source.File == "" {
			if _, isSubtest := unittestParent(g.Name); isSubtest { // not even counted
				o.Skipped.add(g.Suite, g.Name)
			}
			continue
		}
		text := s.text(g.Source.File)
		// The option -short is among a selection's settings.
		body := goFunction(text, g.Failure)
		maySkip := strings.Count(body, ".Skip") > strings.Count(body, "testing.Short()")
		mayBeDropped := g.Source.Cases != "" && (g.Source.Cases != s.hash(g.Source.File) || !makesCase(text, g.Failure))
		if partsIn(text, g.Failure)&g.Source.Parts != g.Source.Parts || maySkip || mayBeDropped || buildTags(text) != g.Source.Tags {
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

func (s *Sources) hash(file string) string {
	if s.hashes[file] == "" {
		s.hashes[file] = hash(s.text(file))
	}
	return s.hashes[file]
}

// isComputed reports whether the source does not spell out the end of a test's name. A number may stand there by chance.
func isComputed(f *Failure, found uint32) bool {
	_, isSubtest := unittestParent(f.Name)
	parts := partsOf(f)
	last := len(parts) - 1
	return isSubtest || found>>last&1 == 0 || !strings.ContainsFunc(parts[last], unicode.IsLetter)
}

// makesCase reports whether a source has the words of a computed name, or else a loop or its numbers in a list.
// Else the case comes from another file, which may have dropped it.
func makesCase(text string, f *Failure) bool {
	parts := partsOf(f)
	name := parts[len(parts)-1]
	if test, isSubtest := unittestParent(f.Name); isSubtest {
		name = f.Name[len(test):]
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(forms ...string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
	}
	if len(words) > 0 || has("range", "for ", "for_", "for(", "forEach") {
		return !slices.ContainsFunc(words, func(word string) bool { return !has(word) })
	}
	numbers := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) })
	return !slices.ContainsFunc(numbers, func(n string) bool { return !has(n+",", n+"]", n+")", n+".", n+`"`, n+"'") })
}

func buildTags(text string) string {
	_, tags, _ := strings.Cut(text, buildLine)
	tags, _, _ = strings.Cut(tags, "\n")
	return hash(tags)
}

func partsOf(f *Failure) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(f.Name, f.Suite+"::"), " (")
	if test, id, found := strings.Cut(name, "["); found && f.Tool == "pytest" {
		return append(strings.FieldsFunc(test, func(r rune) bool { return r == ':' || r == '.' || r == '/' }), strings.TrimSuffix(id, "]"))
	}
	separators := []string{"::", "\n", " > ", "\n", " › ", "\n", "[", "\n", "]", "\n"}
	if !strings.Contains(name, " ") {
		separators = append(separators, "/", "\n", ".", "\n")
	}
	return strings.Split(strings.TrimRight(strings.NewReplacer(separators...).Replace(name), "\n"), "\n")
}

// partsIn has a bit for each part of a test's name that stands in the text as a whole word. Others are computed.
func partsIn(text string, f *Failure) (found uint32) {
	for i, part := range partsOf(f) {
		if i < 32 && part != "" && hasWord(text, part) {
			found |= 1 << i
		}
	}
	return found
}

func hasWord(text, word string) bool {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(word):])
		// A title with spaces ends where its string does.
		if !inWord(before) && !inWord(after) && (after != ' ' || !strings.ContainsRune("'\"`", before)) {
			return true
		}
		from += i + 1
	}
}

// goFunction returns a Go test's function, up to the next declaration of one.
func goFunction(text string, f *Failure) string {
	name, _, _ := strings.Cut(f.Name, "/")
	_, rest, _ := strings.Cut(text, "\nfunc\t"+name+"(")
	body, _, _ := strings.Cut(rest, "\nfunc\t")
	return body
}
