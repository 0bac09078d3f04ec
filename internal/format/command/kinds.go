package command

import (
	"path"
	"slices"
	"strings"
)

// What a command does, by its program, or by its program and verb.
const (
	printers = "cat bat tac nl head tail less more sed awk gawk cut tr sort uniq wc column paste fold xxd od hexdump strings zcat gzip gunzip xzcat " +
		"grep egrep fgrep zgrep rg ag ack diff cmp comm ls find fd tree du df stat file ps pgrep lsof which env printenv man jq yq json.tool " +
		"curl sqlite3 psql mysql duckdb " +
		"git:diff git:show git:log git:grep git:blame git:status git:ls-files git:branch git:tag git:cat-file git:shortlog git:reflog " +
		"go:doc go:list go:env npm:ls npm:view pip:list pip:show pip:freeze cargo:tree cargo:metadata docker:ps docker:images docker:inspect " +
		"kubectl:get kubectl:describe gh:api gh:issue gh:pr"
	selectors = "head tail sed awk gawk grep egrep fgrep rg"
	asides    = "cd pushd popd set unset source . echo printf true false : pwd sleep wait exit test [ command tee " +
		"mkdir rmdir rm cp mv ln touch chmod git:add git:stash"
	testers = "pytest py.test unittest nose2 nosetests tox nox jest vitest mocha ava tap karma jasmine rspec cucumber phpunit pest " +
		"ctest gotestsum ginkgo bats prove cargo:nextest cypress:run npm:t"
	builders = "make gmake ninja cmake meson gcc g++ cc c++ clang clang++ rustc javac kotlinc swiftc tsc vue-tsc mvn mvnw gradle gradlew sbt bazel " +
		"xcodebuild msbuild webpack rollup esbuild sphinx-build eslint biome oxlint stylelint ruff flake8 pylint mypy pyright rubocop phpstan " +
		"golangci-lint staticcheck shellcheck clang-tidy pre-commit go:get go:mod npm:i pnpm:i"
	// launchers run a script or a task by its name, which then says what it is for.
	launchers = "npm pnpm yarn bun deno node tsx ruby php perl make gmake ninja mvn mvnw gradle gradlew sbt mise just task rake turbo nx lerna hatch composer"
	// otherVerbs are programs whose "add", "check" or "update" builds nothing.
	otherVerbs = "git gh hg svn kubectl systemctl taskctl"

	testWords  = "test tests runtests unittest pytest spec e2e jest vitest mocha rspec"
	buildWords = "build install ci add check vet lint clippy bench compile typecheck verify update upgrade sync tsc eslint"
)

func kindOf(s Step) Kind {
	program := s.Words[0]
	in := func(list string) bool { return listed(list, program) || listed(list, program+":"+s.verb()) }
	switch at := slices.Index(s.Words, "-exec"); {
	case program == "find" && at > 0 && at+1 < len(s.Words):
		return kindOf(Step{Words: append([]string{path.Base(s.Words[at+1])}, s.Words[at+2:]...)})
	case in(asides), listed("sed perl", program) && slices.ContainsFunc(s.Words, editsInPlace):
		return Aside
	case in(printers), s.has("--help", "--version"), program == "perl" && s.has("-ne", "-pe"):
		return Print
	case in(testers), s.has("--test") && listed("node tsx", program), s.isNamed(testWords):
		return Test
	case in(builders), s.isNamed(buildWords):
		return Build
	}
	return Other
}

// isRunner is false for a script or a target of make, which may do more than test.
func (s Step) isRunner() bool {
	return s.Kind == Test && (listed("go cargo", s.Words[0]) || listed(testers, s.Words[0]) && !listed("tox nox", s.Words[0]))
}

func editsInPlace(word string) bool {
	return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "-pi") || strings.HasPrefix(word, "--in-place")
}

// isNamed reports whether one of the words is the step's verb, as in go test,
// or a part of the name of its script, as in ./run_tests.sh and npm run test:unit.
func (s Step) isNamed(words string) bool {
	program, operands := s.Words[0], s.operands()
	if listed(otherVerbs, program) {
		return false
	}
	hasWord := func(name string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(path.Base(name), func(r rune) bool { return strings.ContainsRune("-_:.", r) }),
			func(part string) bool { return listed(words, part) })
	}
	switch {
	case isPython(program) || isShell(program):
		return len(operands) > 0 && hasWord(operands[0]) || len(operands) > 1 && listed(words, operands[1])
	case listed(launchers, program):
		return slices.ContainsFunc(operands[:min(len(operands), 3)], hasWord)
	}
	return hasWord(program) || slices.ContainsFunc(operands[:min(len(operands), 2)], func(word string) bool { return listed(words, word) })
}

// answersByExitCode reports whether the step's exit code 1 means "no" or "they differ", and a higher one an error.
func (s Step) answersByExitCode() bool {
	program := s.Words[0]
	return !slices.Contains(s.wrapped, "xargs") && listed("grep egrep fgrep zgrep rg ag ack diff cmp test [ pgrep which", program) ||
		program == "git" && (s.verb() == "grep" || s.verb() == "diff" && s.has("--exit-code", "--quiet", "--no-index")) ||
		program == "command" && s.has("-v")
}
