package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A truth is what a tool wrote of the same run in JUnit XML or JSON.
type truth struct{ failed, passed []string }

func (t *truth) add(outcome, name string) {
	switch outcome {
	case "fail", "failed":
		t.failed = append(t.failed, name)
	case "pass", "passed":
		t.passed = append(t.passed, name)
	}
}

type testCase struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	File    string    `xml:"file,attr"`
	Line    string    `xml:"line,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct{} `xml:"error"`
	Skipped *struct{} `xml:"skipped"`
	suites  []string
}

func junit(name func(testCase) string) func(*testing.T, []byte) truth {
	return func(t *testing.T, data []byte) (all truth) {
		var suites []string
		for d := xml.NewDecoder(bytes.NewReader(data)); ; {
			switch token, _ := d.Token(); e := token.(type) {
			case nil:
				return all
			case xml.EndElement:
				if e.Name.Local == "testsuite" {
					suites = suites[:len(suites)-1]
				}
			case xml.StartElement:
				if e.Name.Local == "testsuite" {
					suites = append(suites, e.Attr[slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" })].Value)
				}
				if e.Name.Local != "testcase" {
					continue
				}
				c := testCase{suites: suites}
				if err := d.DecodeElement(&c, &e); err != nil {
					t.Fatal(err)
				}
				if c.Failure != nil || c.Error != nil {
					all.add("fail", name(c))
				} else if c.Skipped == nil && c.Name != "" {
					all.add("pass", name(c))
				}
			}
		}
	}
}

// documents reads each of the JSON values in a file.
func documents[T any](add func(*truth, T)) func(*testing.T, []byte) truth {
	return func(t *testing.T, data []byte) (all truth) {
		for d := json.NewDecoder(bytes.NewReader(data)); d.More(); {
			var value T
			if err := d.Decode(&value); err != nil {
				t.Fatal(err)
			}
			add(&all, value)
		}
		return all
	}
}

func diagnosticID(file string, line any, code string) string {
	return fmt.Sprint(path.Base(file), ":", line, " ", code)
}

func (t *truth) diagnostic(isError bool, file string, line int, code string) {
	if isError {
		t.add("fail", diagnosticID(file, line, code))
	}
}

func inProject(file string) string { return strings.TrimPrefix(file, "/home/dev/shop/") }

func byClass(c testCase) string { return c.Class + "|" + c.Name }

// truths turn each tool's own report into "suite|name" for a test, and "file:line code" for a diagnostic.
var truths = map[string]func(*testing.T, []byte) truth{
	"go": documents(func(t *truth, e struct{ Action, Package, Test string }) {
		id := e.Package + "|" + e.Test
		if e.Test != "" && !slices.ContainsFunc(t.failed, func(sub string) bool { return strings.HasPrefix(sub, id+"/") }) {
			t.add(e.Action, id)
		}
	}),
	"pytest": junit(func(c testCase) string {
		parts := strings.Split(c.Class, ".")
		file := path.Join(parts[:min(len(parts), 2)]...) + ".py"
		return file + "|" + strings.Join(slices.Concat([]string{file}, parts[min(len(parts), 2):], []string{c.Name}), "::")
	}),
	"jest": documents(func(t *truth, run struct {
		TestResults []struct {
			Name             string
			AssertionResults []struct {
				AncestorTitles []string
				Title, Status  string
			}
		}
	}) {
		for _, file := range run.TestResults {
			for _, test := range file.AssertionResults {
				t.add(test.Status, inProject(file.Name)+"|"+strings.Join(append(test.AncestorTitles, test.Title), " › "))
			}
		}
	}),
	"rspec": documents(func(t *truth, run struct {
		Examples []struct {
			Name   string `json:"full_description"`
			Status string
		}
	}) {
		for _, example := range run.Examples {
			t.add(example.Status, "|"+example.Name)
		}
	}),
	"vitest": junit(byClass), "playwright": junit(byClass), "nextest": junit(byClass), "maven": junit(byClass),
	"mocha": junit(func(c testCase) string { return "|" + strings.TrimSpace(c.Class+" "+c.Name) }),
	"node":  junit(func(c testCase) string { return "|" + strings.Join(append(c.suites, c.Name), " > ") }),
	"bun": junit(func(c testCase) string {
		return c.File + "|" + strings.Join(append(c.suites[1:], c.Name), " > ")
	}),
	"phpunit": junit(func(c testCase) string { return c.Class + "|" + c.Class + "::" + c.Name }),
	"gtest":   junit(func(c testCase) string { return "|" + c.Class + "." + c.Name }),
	"ctest":   junit(func(c testCase) string { return "|" + c.Name }),
	"gradle":  junit(func(c testCase) string { return strings.TrimPrefix(byClass(c), "shop.") }),
	"biome": junit(func(c testCase) string {
		return diagnosticID(c.suites[0], c.Line, strings.ReplaceAll(strings.TrimPrefix(c.Name, "org.biome."), ".", "/"))
	}),
	"golangci": documents(func(t *truth, run struct {
		Issues []struct {
			FromLinter string
			Pos        struct {
				Filename string
				Line     int
			}
		}
	}) {
		for _, issue := range run.Issues {
			t.diagnostic(true, issue.Pos.Filename, issue.Pos.Line, issue.FromLinter)
		}
	}),
	"eslint": documents(func(t *truth, files []struct {
		FilePath string
		Messages []struct {
			RuleID         string
			Severity, Line int
		}
	}) {
		for _, file := range files {
			for _, m := range file.Messages {
				t.diagnostic(m.Severity == 2, file.FilePath, m.Line, m.RuleID)
			}
		}
	}),
	"ruff": documents(func(t *truth, all []struct {
		Code, Filename string
		Location       struct{ Row int }
	}) {
		for _, m := range all {
			t.diagnostic(true, m.Filename, m.Location.Row, m.Code)
		}
	}),
	"mypy": documents(func(t *truth, m struct {
		File, Code, Severity string
		Line                 int
	}) {
		t.diagnostic(m.Severity == "error", m.File, m.Line, m.Code)
	}),
	"pyright": documents(func(t *truth, run struct {
		GeneralDiagnostics []struct {
			File, Severity, Rule string
			Range                struct{ Start struct{ Line int } }
		}
	}) {
		for _, m := range run.GeneralDiagnostics {
			t.diagnostic(m.Severity == "error", m.File, m.Range.Start.Line+1, m.Rule)
		}
	}),
	"clippy": documents(func(t *truth, e struct {
		Message struct {
			Level string
			Code  struct{ Code string }
			Spans []struct {
				File string `json:"file_name"`
				Line int    `json:"line_start"`
			}
		}
	}) {
		if m := e.Message; len(m.Spans) > 0 {
			t.diagnostic(m.Level == "error", m.Spans[0].File, m.Spans[0].Line, m.Code.Code)
		}
	}),
}

// namesAllPassed are the recordings in which the runner names every test that passed.
var namesAllPassed = []string{"go.verbose", "go.json", "pytest.verbose", "pytest.prints", "pytest.line", "pytest.xdist", "jest.verbose", "vitest.verbose",
	"mocha.spec", "node.spec", "node.tap", "bun.plain", "playwright.list", "nextest.plain", "gtest.plain", "ctest.plain", "gradle.plain"}

func TestFailuresAreThoseOfTheToolsOwnReport(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.*.[xj][ms][lo]*")
	if len(files) < len(truths) {
		t.Fatalf("only %d recordings for %d tools", len(files), len(truths))
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			tool, _, _ := strings.Cut(name, ".")
			want, got := truths[tool](t, data), truth{}
			r := read(t, recording(t, "testdata/"+name+".log"))
			for _, f := range r.Failures {
				if f.Message == "" {
					t.Errorf("%s has no message", f.Name)
				}
				if f.Kind == Diagnostic {
					got.diagnostic(true, f.File, f.Line, f.Name)
				} else {
					got.add("fail", f.Suite+"|"+f.Name)
				}
			}
			for _, test := range r.Passed {
				if got.add("pass", test.Suite+"|"+test.Name); !slices.Contains(want.passed, test.Suite+"|"+test.Name) {
					t.Errorf("%v did not pass", test)
				}
			}
			slices.Sort(got.failed)
			if slices.Sort(want.failed); len(want.failed) == 0 || !slices.Equal(got.failed, want.failed) {
				t.Errorf("failures:\n got %q\nwant %q", got.failed, want.failed)
			}
			if slices.Contains(namesAllPassed, name) && len(got.passed) != len(want.passed) {
				t.Errorf("passed:\n got %q\nwant %q", got.passed, want.passed)
			}
			for _, suite := range r.PassedSuites {
				if slices.ContainsFunc(want.failed, func(id string) bool { return strings.HasPrefix(id, suite+"|") }) {
					t.Errorf("%s did not pass whole", suite)
				}
			}
		})
	}
}
