package history

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"
)

// These match a source whose spaces are underscores.
var (
	// goGuard is a way out of a test's function, or hands its t to a helper, which may skip it.
	goGuard = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\t_]continue|return(\n|_})|([({]|[,:]_+|\t)t[,)}]`) })
	// goCall has the package or receiver, the function, and a t that is its first argument.
	goCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:([[:alnum:]]+)\.)?([[:alnum:]]+)[(\[](t[,)])?`) })
)

// The functions of these packages take a test's t and never skip it.
const goAsserters = " assert require gomock gomega is qt "

// A goPackage is what the test files of a folder hold beside their tests.
type goPackage struct {
	main     string            // TestMain
	helpers  map[string]string // by name
	skips    int               // in the helpers
	skipping map[string]bool   // by the name of each helper that was followed
}

func (s *Sources) goPackageOf(file string) *goPackage {
	dir := path.Dir(file)
	if known := s.packages[dir]; known != nil {
		return known
	}
	p := &goPackage{helpers: map[string]string{}, skipping: map[string]bool{}}
	files, _ := fs.Glob(s.project, path.Join(dir, "*_test.go"))
	for _, other := range files {
		p.main += goFunction(s.text(other), "TestMain")
		for _, function := range strings.Split(s.text(other), "\nfunc\t")[1:] {
			if head := goCall().FindStringSubmatch(function); head != nil && !strings.HasPrefix(function, "Test") {
				p.helpers[head[2]] += function
				p.skips += strings.Count(function, ".Skip")
			}
		}
	}
	s.packages[dir] = p
	return p
}

// maySkip reports a skip in a function or in the helpers that it calls. One of another package is not read, so it may
// skip. The option -short is among a selection's settings.
func (p *goPackage) maySkip(body string) bool {
	if strings.Count(body, ".Skip") > strings.Count(body, "testing.Short()") {
		return true
	}
	for _, call := range goCall().FindAllStringSubmatch(body, -1) {
		qualifier, name, getsT := call[1], call[2], call[3] != ""
		helper, isOwn := p.helpers[name]
		if _, followed := p.skipping[name]; isOwn && !followed {
			p.skipping[name] = false // it may call itself
			p.skipping[name] = p.maySkip(helper)
		}
		if p.skipping[name] || !isOwn && getsT && qualifier != "" && !in(goAsserters, qualifier) {
			return true
		}
	}
	return false
}

func goGuards(body string) int { return len(goGuard().FindAllStringIndex(body, -1)) }

// goFunction returns a Go test's function, up to the next declaration of one.
func goFunction(text, test string) string {
	name, _, _ := strings.Cut(test, "/")
	_, rest, _ := strings.Cut(text, "\nfunc\t"+name+"(")
	body, _, _ := strings.Cut(rest, "\nfunc\t")
	return body
}
