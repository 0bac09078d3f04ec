package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"taskd/internal/format"
)

const (
	oldFailures = 16
	editRounds  = 10
)

// subjects name the tests. Each tests one function, and every third is broken from the start.
var subjects = strings.Fields(`basket coupon refund invoice voucher postage deposit receipt tariff rebate ledger payout
	surcharge wallet credit customs royalty bundle pallet parcel courier storage transfer exchange pension salary bonus rental
	lease ticket season member loyalty points sample trial upgrade renewal penalty interest premium licence donation tip
	toll freight packing insurance`)

// pythonBugs fail in unlike ways.
var pythonBugs = []string{"1", "{}['rate']", "net // 0", "'1'", "net.cents", "[][2]", "int('1,5')", "rate", "len(net)", "round()",
	"open('rates.csv').read()", "__import__('json').loads('{')", "max([])", "[1].index(net)", "next(iter(()))", "__import__('rates')"}

// A suite is a project in one language. In its texts, %[1]s is a subject.
type suite struct {
	command           []string
	files             map[string]string
	code, codeStart   string   // the file of the functions, and how it starts
	function          string   // %[2]s is 0, or the bug
	bugs              []string // taken in turns; with none, each is the same: one too many
	tests, testsStart string
	test              string // %[2]d is its number
}

var suites = []suite{
	{
		command: []string{"go", "test", "./..."}, files: map[string]string{"go.mod": "module shop\n\ngo 1.26\n"},
		code: "shop.go", codeStart: "package shop\n\ntype Line struct {\n\tKind string\n\tNet, Tax int\n}\n",
		function: "\nfunc %[1]s(net int) Line { return Line{%[1]q, net, net/5 + %[2]s} }\n",
		tests:    "shop_test.go", testsStart: "package shop\n\nimport \"testing\"\n",
		test: "\nfunc Test_%[1]s(t *testing.T) {\n\tif got, want := %[1]s(%[2]d00), (Line{%[1]q, %[2]d00, %[2]d * 20}); got != want {\n" +
			"\t\tt.Errorf(\"%[1]s(%[2]d00) differs:\\n got: %%+v\\nwant: %%+v\", got, want)\n\t}\n}\n",
	},
	{
		command: []string{"python3", "-B", "-m", "unittest"},
		code:    "shop.py", function: "def %[1]s(net):\n    return {'kind': %[1]q, 'net': net, 'tax': net // 5 + %[2]s}\n\n",
		tests: "test_shop.py", testsStart: "import unittest\nimport shop\n\nclass Prices(unittest.TestCase):\n",
		test: "    def test_%[1]s(self):\n        self.assertEqual(shop.%[1]s(%[2]d00), {'kind': %[1]q, 'net': %[2]d00, 'tax': %[2]d * 20})\n\n",
	},
	{
		command: []string{"node", "--test"},
		code:    "shop.js", function: "exports.%[1]s = (net) => ({ kind: %[1]q, net, tax: net / 5 + %[2]s });\n",
		tests: "shop.test.js", testsStart: "const test = require('node:test');\nconst assert = require('node:assert');\nconst shop = require('./shop');\n",
		test: "\ntest('%[1]s adds tax', () => {\n  assert.deepStrictEqual(shop.%[1]s(%[2]d00), { kind: %[1]q, net: %[2]d00, tax: %[2]d * 20 });\n});\n",
	},
}

func (s suite) write(folder, broken string) error {
	code, tests := s.codeStart, s.testsStart
	for i, subject := range subjects {
		wrong := "0"
		if i%3 == 0 && i/3 < oldFailures || subject == broken {
			if wrong = "1"; s.bugs != nil {
				wrong = s.bugs[i/3%len(s.bugs)]
			}
		}
		code, tests = code+fmt.Sprintf(s.function, subject, wrong), tests+fmt.Sprintf(s.test, subject, i+1)
	}
	err := errors.Join(os.WriteFile(filepath.Join(folder, s.code), []byte(code), 0o600), os.WriteFile(filepath.Join(folder, s.tests), []byte(tests), 0o600))
	for name, text := range s.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return err
}

// rounds runs each suite once, and then after each of ten edits. An edit mends what
// the one before broke, and breaks a function whose test lies among the old failures.
func rounds(h *home) (missed error) {
	unlike := suites[1]
	unlike.bugs = pythonBugs
	for _, s := range append(suites, unlike) {
		with, without, first, err := s.measure(h)
		if err != nil {
			return err
		}
		fmt.Printf("%-24s %2d kinds of failure: %6d characters with history, %6d without (%.0f%%; target 50). The new failure is first in %d of %d rounds.\n",
			strings.Join(s.command, " "), max(len(s.bugs), 1), with, without, 100*float64(with)/float64(without), first, editRounds)
		if 2*with > without || first < editRounds {
			missed = errors.New("a target is missed")
		}
	}
	return missed
}

func (s suite) measure(h *home) (with, without, first int, err error) {
	folder, err := h.project()
	for round := 0; round <= editRounds && err == nil; round++ {
		var broken string
		if round > 0 {
			broken = subjects[3*(round+2)+1]
		}
		if err := s.write(folder, broken); err != nil {
			return 0, 0, 0, err
		}
		compared, err := h.brief(folder, "", "run", append([]string{"--"}, s.command...)...)
		if err != nil || len(compared.Failures) != oldFailures+min(round, 1) {
			return 0, 0, 0, errors.Join(err, fmt.Errorf("%s has %d failures in round %d:\n%s", s.command[0], len(compared.Failures), round, compared.Content))
		}
		if round == 0 {
			continue
		}
		alone, err := h.brief(folder, "", "output", "--baseline=none", fmt.Sprint(compared.Task.ID))
		if err != nil {
			return 0, 0, 0, err
		}
		with, without = with+utf8.RuneCountInString(compared.Content), without+utf8.RuneCountInString(alone.Content)
		if isFirst(compared.View, broken) {
			first++
		}
	}
	return with, without, first, err
}

// isFirst reports whether the subject's test is new, and no failed test is named above it.
func isFirst(view format.View, subject string) bool {
	above, _, found := strings.Cut(view.Content, subject)
	return found && !slices.ContainsFunc(view.Failures, func(f format.Failure) bool {
		isNew := f.Change != nil && *f.Change == format.ChangeNew
		return f.Name == nil || isNew != strings.Contains(*f.Name, subject) || strings.Contains(above, *f.Name)
	})
}
