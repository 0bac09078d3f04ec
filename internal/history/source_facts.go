package history

import (
	"path"
	"strings"
)

// facts are what all the tests of a file share.
type facts struct {
	hash     string
	collects string // a hash of what has the runner take the file
	guards   int
}

func (s *Sources) factsOf(file string) *facts {
	if known := s.facts[file]; known != nil {
		return known
	}
	text := s.text(file)
	found := &facts{hash: hash(text)}
	switch s.facts[file] = found; path.Ext(file) {
	case ".go":
		tests := s.goPackageOf(file)
		found.collects, found.guards = hash(buildTags(text), tests.main), tests.skips
	case ".rs":
		found.collects, found.guards = s.rustModule(file), strings.Count(text, "#[cfg")
	case ".py":
		found.collects, found.guards = s.pytestSettings(path.Dir(file)), countWord(text, "if", len(text))+strings.Count(text, "__test__")
	default:
		found.guards = countWord(text, "if", len(text))
	}
	return found
}

// rustModule is a hash of how the files that may be a file's parent declare it.
func (s *Sources) rustModule(file string) string {
	dir, name := path.Split(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"))
	var found []string
	for _, parent := range []string{dir + "lib.rs", dir + "main.rs", dir + "mod.rs", path.Clean(dir) + ".rs"} {
		found = append(found, declarations(s.text(parent), "mod "+name+";")...)
	}
	return hash(found...)
}

// pytestSettings is a hash of the files in and above a folder that may tell pytest what to collect.
func (s *Sources) pytestSettings(dir string) string {
	var found []string
	for ; ; dir = path.Dir(dir) {
		if text := s.text(path.Join(dir, "conftest.py")); strings.Contains(text, "collect") {
			found = append(found, text)
		}
		for _, name := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"} {
			if text := s.text(path.Join(dir, name)); strings.Contains(text, "pytest") {
				found = append(found, text)
			}
		}
		if dir == path.Dir(dir) {
			return hash(found...)
		}
	}
}
