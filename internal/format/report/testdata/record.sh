#!/bin/bash
# Records TOOL.CASE.log, and beside it the JUnit XML or JSON that the tool wrote
# in the same run. A linter that writes one format at a time is run twice.
#
#     ./record.sh [TOOL.CASE...]
#
# Each tool must be on PATH, and NODE_MODULES names the folder of those from npm.
# Maven and Gradle run offline, with Debian's JUnit.
# shellcheck disable=SC2016 # the quoted text is source code
set -u
out=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=/dev/null
. "$out/projects.sh"

go_each() { for p in cart tax; do go test "$@" "./$p" 2>&1 | tee /dev/fd/3 | go tool test2json -p "shop/$p"; done 3>&1 >truth.json; }
py_test() { py_project && pytest -p no:cacheprovider --junitxml=truth.xml "$@"; }
js_vitest() { js_project 'import { describe, test, expect } from "vitest";' && vitest run --reporter="$1" --reporter=junit --outputFile=truth.xml; }
js_jest() { js_project '' && jest --json --outputFile=truth.json "$@"; }
js_node() {
	js_project "const { describe, test } = require('node:test'); $expect"
	node --test --test-reporter="$1" --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=truth.xml test
}
js_bun() { js_project '' && bun test --reporter=junit --reporter-outfile=truth.xml; }
js_playwright() {
	js_project 'const { test, expect } = require("@playwright/test"); const describe = test.describe;'
	PLAYWRIGHT_JUNIT_OUTPUT_NAME=truth.xml playwright test --workers=1 --reporter="$1",junit
}

run() {
	case $1 in
	go.verbose) go_project && go_each -v ;;
	go.plain) go_project && go_each ;;
	go.json) go_project && go test -json ./... | tee truth.json ;;
	pytest.plain) py_test ;;
	pytest.quiet) py_test -q --tb=short ;;
	pytest.verbose) py_test -v ;;
	pytest.prints) py_test -v -s --tb=native ;;
	pytest.line) py_test --tb=line -rA ;;
	pytest.first) py_test -x ;;
	pytest.xdist) py_test -v -n 2 ;;
	jest.plain) js_jest ;;
	jest.verbose) js_jest --verbose ;;
	vitest.plain) js_vitest default ;;
	vitest.verbose) js_vitest verbose ;;
	mocha.spec)
		js_project "const test = it; $expect"
		echo 'const { Spec, XUnit } = require("mocha").reporters;
module.exports = function (runner, options) { new Spec(runner, options); const xml = new XUnit(runner, options); this.done = xml.done.bind(xml); };' >both.js
		mocha --reporter ./both.js --reporter-option output=truth.xml
		;;
	node.spec) js_node spec ;;
	node.tap) js_node tap ;;
	bun.plain) js_bun ;;
	bun.agent) AGENT=1 js_bun ;;
	playwright.list) js_playwright list ;;
	playwright.line) js_playwright line ;;
	nextest.plain) rust_project && cargo nextest run --offline --no-fail-fast; cp target/nextest/default/truth.xml . ;;
	cargo.plain) rust_project && cargo test --offline --no-fail-fast ;;
	cargo.prints) rust_project && cargo test --offline --lib -- --nocapture --test-threads=1 ;;
	unittest.verbose) unittest_project && python -m unittest -v ;;
	rspec.plain) ruby_project && rspec --format progress --format json --out truth.json ;;
	rspec.documentation) ruby_project && rspec --format documentation --format json --out truth.json ;;
	phpunit.plain) php_project && phpunit --log-junit truth.xml tests ;;
	gtest.plain) cpp_project && cmake --build build && build/shop_test --gtest_output=xml:truth.xml ;;
	ctest.plain) cpp_project && cmake --build build && ctest --test-dir build --output-on-failure --output-junit ../truth.xml ;;
	maven.plain) java_project && cp -rL /usr/share/maven-repo .m2 2>/dev/null; mvn -B -o -Dmaven.repo.local=.m2 test; cat target/surefire-reports/*.xml >truth.xml ;;
	gradle.plain) java_project && gradle --offline --no-daemon --console=plain test; cat build/test-results/test/*.xml >truth.xml ;;
	golangci.plain) lint_project && golangci-lint run --output.text.path=stdout --output.json.path=truth.json ;;
	eslint.plain) lint_project && eslint -f json -o truth.json src; eslint src ;;
	biome.plain) lint_project && biome lint --reporter=junit src/cart.js >truth.xml 2>/dev/null; biome lint src/cart.js ;;
	tsc.pretty) lint_project && tsc --noEmit --pretty --typeRoots src src/tax.ts ;;
	ruff.plain) lint_project && ruff check --output-format=json >truth.json; ruff check ;;
	mypy.plain) lint_project && mypy -O json cart.py >truth.json; mypy cart.py ;;
	pyright.plain) lint_project && pyright --outputjson cart.py >truth.json; pyright cart.py ;;
	clippy.plain) lint_project && cargo clippy --offline --message-format=json >truth.json 2>/dev/null; cargo clippy --offline ;;
	esac
}

# neutral takes the paths and the name of this machine out of a recording.
neutral() {
	sed -E -e '/^ *<property .*\/>$/d' -e "s#$work#/home/dev#g" -e "s#(\.\./)*(\.\.)?[^ (\"']*/(node_modules/|lib/python3|bin/python)#/opt/tools/\3#g" \
		-e "s#$HOME#/home/dev#g" -e 's#hostname="[^"]*"#hostname="dev"#g'
}

[ $# -gt 0 ] || mapfile -t all < <(sed -nE 's/^\t([a-z]+\.[a-z]+)\) .*|^\t([a-z]+\.[a-z]+)\)$/\1\2/p' "$0")
for name in "${all[@]}" "$@"; do
	work=$(mktemp -d)
	mkdir "$work/shop"
	(cd "$work/shop" && run "$name") 2>&1 | neutral >"$out/$name.log"
	for truth in "$work"/shop/truth.*; do
		[ -s "$truth" ] && neutral <"$truth" >"$out/$name.${truth##*.}"
	done
	rm -rf "$work"
done
