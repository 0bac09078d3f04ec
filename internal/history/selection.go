package history

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskd/internal/format/command"
)

// A Folder is where the tests ran.
type Folder struct {
	Path string // from the project's top
	// Elsewhere is a cd of the command that leads to no folder of this machine.
	Elsewhere string
}

// A Selection says which tests a command asks for, whatever it does beside and however it has them printed.
type Selection struct {
	Dir string `json:"dir"`
	// Settings is a hash of the program and of the words that are not understood. They may
	// choose tests, so only runs with the same settings tell of tests that they do not name.
	Settings string   `json:"settings,omitempty"`
	Targets  []string `json:"targets,omitempty"` // files, folders and tests, as made by testPath
	Pattern  string   `json:"pattern,omitempty"` // an option that picks tests by name, a space, and its value
	Direct   bool     `json:"direct,omitempty"`  // the program is itself one test runner

	Steps   []string `json:"steps,omitempty"`   // a hash of each step that builds or tests
	Wording string   `json:"wording,omitempty"` // a hash of the options that only change the output, and of the filters
	Sifted  bool     `json:"sifted,omitempty"`  // a filter such as grep may have taken lines out of a failure's report
	Verbose bool     `json:"verbose,omitempty"` // the runner was asked to name each test

	Variables string `json:"variables,omitempty"` // a hash of those that were set for these steps, or unknownVariables
}

// The words of commands.
const (
	directRunners = " pytest py.test unittest jest vitest mocha rspec phpunit go:test bun:test node:--test "
	wordingFlags  = " -- -q -qq -v -vv -vvv -s -x -xq -xv -xs -xvs -sv -vs -l -ra -rA -rf -rs -rfE -rP -json -failfast --quiet --verbose --silent --no-header --disable-warnings --showlocals" +
		" --exitfirst --failfast --bail --color --no-color --nocapture --no-fail-fast --runInBand "
	valuedWording = " --tb --maxfail --durations --capture --reporter --test-reporter --verbosity --timeout -timeout -count "
	patternFlags  = " -run -k -t --testNamePattern --test-name-pattern --grep "
	failFastFlags = " -x -failfast --failfast --fail-fast --exitfirst --bail --stop-on-failure unittest:-f jest:-b mocha:-b "
	// A runner takes further options from these.
	optionVariables = " GOFLAGS PYTEST_ADDOPTS SPEC_OPTS MOCHA_OPTIONS TESTOPTS GTEST_FILTER MAVEN_ARGS "
	plainFlags      = " -race -short -cover --test --run --coverage "
)

const mostTargets = 100

// unknownVariables stands for values that are not stored, and so equal no others.
const unknownVariables = "?"

func variablesOf(steps []command.Step) string {
	var all []string
	for _, step := range steps {
		if !step.KnowsVariables() {
			return unknownVariables
		}
		if len(step.Variables) > 0 {
			all = append(append(all, step.Words[0]), step.Variables...)
		}
	}
	return hash(all...)
}

func (s Selection) hasVariablesOf(other Selection) bool {
	return s.Variables == other.Variables && s.Variables != unknownVariables
}

func in(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// MainSteps returns the steps whose folder and words say what was run: those that
// test, or else those that build, or else the programs that are not known.
func MainSteps(line command.Line) []command.Step {
	for _, kind := range []command.Kind{command.Test, command.Build, command.Other} {
		steps := slices.DeleteFunc(slices.Clone(line.Steps), func(s command.Step) bool { return s.Kind != kind || kind == command.Other && s.Piped })
		if len(steps) > 0 {
			return steps
		}
	}
	return nil
}

// Select reads a command. Without one, nothing is known of what it asked for.
func Select(line command.Line, folder Folder) Selection {
	main := MainSteps(line)
	s := Selection{Dir: path.Clean(folder.Path)}
	if len(main) == 0 {
		return s
	}
	s = selectStep(main[0], folder)
	var filters []string
	for _, step := range line.Steps {
		if step.Piped {
			filters = append(filters, step.Words...)
			s.Sifted = s.Sifted || step.Kind != command.Test && !in(" head tail tee cat ", step.Words[0])
		}
	}
	s.Wording = hash(s.Wording, hash(filters...))
	steps := line.Runs()
	if len(steps) == 0 {
		steps = main
	}
	s.Variables = variablesOf(steps)
	for _, step := range steps {
		s.Steps = append(s.Steps, stepKey(step, main[0], folder))
	}
	if len(main) > 1 {
		s.Settings, s.Targets, s.Pattern, s.Direct = hash(s.Steps...), nil, "", false
	}
	return s
}

func stepKey(step, first command.Step, folder Folder) string {
	if step.Dir != first.Dir {
		folder.Elsewhere = "cd " + step.Dir
	}
	return selectStep(step, folder).Key()
}

// Key is the same for commands that ask for the same tests. It is empty if the command is not known.
func (s Selection) Key() string {
	if s.Settings == "" {
		return ""
	}
	return hash(append([]string{s.Settings, s.Pattern}, s.Targets...)...)
}

func selectStep(step command.Step, folder Folder) Selection {
	s, words := Selection{Dir: path.Clean(folder.Path)}, step.Words[1:]
	settings, wording := []string{step.Words[0]}, []string{}
	if len(words) > 0 && (in(directRunners, settings[0]+":"+words[0]) || settings[0] == "vitest" && words[0] == "run") {
		s.Direct, words = true, words[1:]
	}
	s.Direct = s.Direct || in(directRunners, settings[0])
	for _, variable := range step.Variables {
		if name, _, _ := strings.Cut(variable, "="); in(optionVariables, name) {
			settings = append(settings, variable)
		}
	}
	namesFile := false
	for i := 0; i < len(words); i++ {
		word := words[i]
		flag, value, hasValue := strings.Cut(word, "=")
		takesNext := !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-")
		if takesNext && (in(valuedWording, flag) || s.Direct && in(patternFlags, flag)) {
			i++
			value = words[i]
		}
		switch {
		case in(wordingFlags, flag) || in(valuedWording, flag):
			wording = append(wording, flag, value)
			s.Verbose = s.Verbose || s.Direct && (word == "-v" || word == "-json")
		case !s.Direct || in(plainFlags, word) || strings.ContainsAny(word, "$`*"):
			settings = append(settings, word)
		case in(patternFlags, flag) && s.Pattern == "" && len(value) <= longestName:
			s.Pattern = flag + " " + value
		case strings.HasPrefix(word, "-") || hasValue:
			settings = append(settings, word, value)
			// The next word is its value or a target, and must pass for neither.
			if takesNext && value == "" {
				i++
				s.Targets = append(s.Targets, "?"+hash(words[i]))
			}
		case len(s.Targets) >= mostTargets || len(word) > longestName:
			settings = append(settings, word)
		default:
			s.Targets, namesFile = append(s.Targets, testPath(s.Dir, word)), namesFile || isFile(strings.Split(word, "::")[0])
		}
	}
	if !namesFile {
		settings = append(settings, folder.Elsewhere)
	}
	if len(s.Targets) == 0 {
		s.Targets = []string{testPath(s.Dir, ".")}
	}
	if !s.Direct {
		settings = append(settings, s.Dir)
	}
	slices.Sort(s.Targets)
	s.Settings, s.Wording = hash(slices.DeleteFunc(settings, func(word string) bool { return word == "" })...), hash(wording...)
	return s
}

// testPath gives a file, a module or a test in one form, in which what holds another is
// its prefix: tests/a.py::Cart::test_add and tests.a.Cart.test_add are /tests/a/Cart/test_add/.
func testPath(dir, name string) string {
	name = strings.NewReplacer(".py::", "/", "...", "…").Replace(strings.TrimSuffix(name, ".py"))
	parts := strings.FieldsFunc(path.Join("/", dir, name), func(r rune) bool { return strings.ContainsRune("/.:[", r) })
	return strings.Join(append(append([]string{""}, parts...), ""), "/")
}

func isFile(name string) bool {
	return in(" .py .go .js .mjs .cjs .jsx .ts .mts .cts .tsx .rb .php .rs .exs ", path.Ext(name))
}

// covers reports whether s asks for all the files and tests that other does, patterns aside.
func (s Selection) covers(other Selection) bool {
	return !slices.ContainsFunc(other.Targets, func(target string) bool { return !s.reaches(target) })
}

// reaches reports whether a target holds the test.
func (s Selection) reaches(test string) bool {
	return slices.ContainsFunc(s.Targets, func(target string) bool { return strings.HasPrefix(test, strings.TrimSuffix(target, "…/")) })
}

// finds reports whether a runner would look at a file that a target holds. In a folder, it
// takes only the files that are named as tests.
func (s Selection) finds(dir, file string) bool {
	name := strings.ToLower(path.Base(file))
	return !isFile(file) || strings.Contains(name, "test") || strings.Contains(name, "spec") ||
		slices.ContainsFunc(s.Targets, func(target string) bool { return strings.HasPrefix(target, testPath(dir, file)) })
}

// picks reports whether the pattern is known to let a test run.
func (s Selection) picks(name string) bool {
	flag, pattern, _ := strings.Cut(s.Pattern, " ")
	matches := func(pattern, name string) bool {
		matched, _ := regexp.MatchString(pattern, name) // one that Go cannot read picks nothing for sure
		return matched
	}
	switch flag {
	case "":
		return true
	case "-k":
		words := strings.Split(pattern, " or ")
		return !strings.Contains(strings.Join(words, ""), " ") && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	case "-run":
		levels, parts := strings.Split(pattern, "/"), strings.Split(name, "/")
		for i, level := range levels {
			if i >= len(parts) || !matches(level, parts[i]) {
				return false
			}
		}
		return true
	}
	return matches(pattern, name)
}

// failsFast reports an option that ends a run at a failure, which not every runner's output shows.
func failsFast(line command.Line) bool {
	return slices.ContainsFunc(line.Steps, func(s command.Step) bool {
		return s.Kind != command.Print && slices.ContainsFunc(s.Words, func(word string) bool {
			flag, _, _ := strings.Cut(word, "=")
			return in(failFastFlags, flag) || in(failFastFlags, s.Words[0]+":"+flag)
		})
	})
}

// isFiltered reports whether some of what the command's programs wrote may be missing.
// A head or tail that let fewer lines pass than it might has left none out.
func isFiltered(line command.Line, lines int64) bool {
	for i, step := range line.Steps {
		if !step.Filtered || step.Kind == command.Aside || step.Kind == command.Print {
			continue
		}
		if i+1 == len(line.Steps) || !line.Steps[i+1].Piped || line.Steps[i+1].Filtered || linesLetPass(line.Steps[i+1].Words) <= lines {
			return true
		}
	}
	return false
}

// linesLetPass is 0 for any filter but head or tail with a number of lines.
func linesLetPass(words []string) int64 {
	count := strings.TrimPrefix(strings.TrimPrefix(strings.Join(words[1:], ""), "-"), "n")
	if words[0] != "head" && words[0] != "tail" || strings.HasPrefix(count, "+") {
		return 0
	}
	if count == "" {
		return 10
	}
	n, _ := strconv.ParseInt(count, 10, 64)
	return n
}
