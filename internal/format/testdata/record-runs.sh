#!/bin/bash
# Records runs/TOOL.CASE.log: one small library and its tests, in each tool's
# language. The case says which bugs it has:
#
#     pass   none
#     two    a wrong tax, and a crash in rate()
#     many   a wrong slug, which fails twelve tests, and a wrong field of an order
#     hang   a test that never ends
#     signal a crash
#
#     ./record-runs.sh [TOOL.CASE...]    then bring runs/labels.jsonl up to date
#
# Each tool must be on PATH. Maven runs offline, as in record.sh.
# shellcheck disable=SC2016 # the quoted text is source code
set -u
out=$(cd "$(dirname "$0")" && pwd)/runs
nouns="cart order invoice refund coupon stock price tax parcel address customer basket"
verbs="create update delete list merge export"

each() { for n in $nouns; do for v in $verbs; do "$@" "$n" "$v"; done; done; }
# bug CASE WRONG RIGHT
bug() { if [ "$case" = "$1" ]; then echo "$2"; else echo "$3"; fi; }
quoted() { for n in $nouns; do printf '"%s", ' "$n"; done; }

js_project() { # $1 declares test, same and near
	mkdir -p src test
	echo '{"name": "shop", "version": "1.0.0"}' >package.json
	cat >src/shop.js <<-E
		const rates = { DE: { percent: 20 }, $(bug two fr FR): { percent: 20 } };
		exports.rate = (country) => rates[country].percent;
		exports.ship = (country) => 5 + exports.rate(country);
		exports.gross = (net) => net + (net * $(bug two 19 20)) / 100;
		exports.slug = (name) => name.toLowerCase().replace(" ", "$(bug many _ -)");
		exports.order = (net) => ({ id: 7, net, currency: "$(bug many USD EUR)", lines: [{ sku: "a-1", count: 2 }], paid: false });
	E
	one() { printf 'test("can %s a %s", (t) => { same(t, 1, 1); });\n' "$2" "$1"; }
	{
		echo "$1"
		echo 'const shop = require("../src/shop.js");'
		each one | head -40
		echo 'test("retries after an error", (t) => { console.error("Error: the stock service is down, trying again"); same(t, 1, 1); });'
		printf 'test("adds the tax", (t) => {\n  const gross = shop.gross(100);\n  same(t, gross, 120);\n});\n'
		printf 'for (const name of [%s]) {\n  test(`makes a slug of ${name}`, (t) => {\n    same(t, shop.slug(`New ${name}`), `new-${name}`);\n  });\n}\n' "$(quoted)"
		each one | tail -32
		printf 'test("ships to France", (t) => {\n  same(t, shop.ship("FR"), 25);\n});\n'
		printf 'test("opens an order", (t) => {\n  same(t, shop.order(100), { id: 7, net: 100, currency: "EUR", lines: [{ sku: "a-1", count: 2 }], paid: false });\n});\n'
		bug hang 'test("waits for the payment", () => new Promise(() => setTimeout(() => {}, 9000)));' ''
	} >test/shop.test.js
}
expects='const same = (t, a, b) => expect(a).toEqual(b);'
# direct writes each check out in its test, as people do.
direct() { sed -i -E "/^const same/d; s/same\(t, (shop\.[a-z]+\([^)]*\)|gross|1), (.*)\);( \}\);)?$/$1;\3/; s/same\(t, 1, 1\)/0/; ${2:-s/\(t\) =>/() =>/}" test/shop.test.js; }
plain_checks() { sed -i -E 's/\{ (.*)same\(t, 1, 1\); \}\);/{ \1'"${1:-}"' });/' test/shop.test.js; }

jest() { js_project "$expects"; plain_checks; direct 'expect(\1).toEqual(\2)'; command jest --verbose --no-cache --coverage --testTimeout 500 --forceExit; }
vitest() { js_project "$expects"; plain_checks; direct 'expect(\1).toEqual(\2)'; NO_COLOR=1 command vitest run --globals --reporter verbose --testTimeout 500; }
mocha() { js_project 'const test = it, assert = require("assert");'; plain_checks; direct 'assert.deepStrictEqual(\1, \2)'; command mocha --exit; }
chai() { js_project 'const test = it, { expect } = require("chai");'; plain_checks; direct 'expect(\1).to.deep.equal(\2)'; command mocha; }
node_project() { js_project 'const test = require("node:test"), assert = require("node:assert");'; plain_checks; direct 'assert.deepStrictEqual(\1, \2)'; }
node_tap() { node_project; node --test --test-reporter tap; }
node_spec() { node_project; node --test --test-reporter spec; }
ava() { js_project 'const test = require("ava");'; plain_checks 't.pass();'; direct 't.deepEqual(\1, \2)' ''; ln -s "$NODE_PATH" node_modules; sed -i 's/() =>/(t) =>/' test/shop.test.js; command ava; }
tape() { js_project 'const test = require("tape");'; plain_checks 't.pass();'; direct 't.deepEqual(\1, \2)' 's/\btest\(/check(/'; sed -i '1a const check = (name, run) => test(name, async (t) => run(t));' test/shop.test.js; node test/shop.test.js; }

py_project() {
	mkdir -p tests
	cat >shop.py <<-E
		import json

		RATES = '{"DE": 20, "FR": 20$(bug two , '')}'


		def rate(country):
		    """Return the rate of tax in a country."""
		    return json.loads(RATES)[country]


		def ship(country):
		    return 5 + rate(country)


		def gross(net):
		    return net + net * $(bug two 19 20) // 100


		def slug(name):
		    return name.lower().replace(" ", "$(bug many _ -)")


		def order(net):
		    return {"id": 7, "net": net, "currency": "$(bug many USD EUR)", "lines": [{"sku": "a-1", "count": 2}], "paid": False}
	E
}
an_order='{"id": 7, "net": 100, "currency": "EUR", "lines": [{"sku": "a-1", "count": 2}], "paid": False}'

unittest() {
	py_project
	one() { printf '    def test_%s_%s(self):\n        pass\n' "$1" "$2"; }
	cat >tests/test_shop.py <<-E
		import logging, unittest, shop
		class ShopTest(unittest.TestCase):
		$(each one)
		    def test_retries(self):
		        logging.error("the stock service is down, trying again")
		    def test_gross(self):
		        self.assertEqual(shop.gross(100), 120)
		    def test_slug(self):
		        for name in [$(quoted)]:
		            with self.subTest(name):
		                self.assertEqual(shop.slug("New " + name), "new-" + name)
		    def test_ship(self):
		        self.assertEqual(shop.ship("FR"), 25)
		    def test_order(self):
		        self.assertEqual(shop.order(100), $an_order)
	E
	/usr/bin/python3 -m unittest discover -v -s tests
}

pytest_project() {
	py_project
	one() { printf 'def test_%s_%s():\n    pass\n' "$1" "$2"; }
	cat >tests/test_shop.py <<-E
		import logging, threading, warnings, pytest, shop
		$(each one)
		def test_old_prices():
		    warnings.warn("shop.legacy() will be removed", DeprecationWarning)
		def test_gross():
		    logging.error("the stock service is down, trying again")
		    assert shop.gross(100) == 120
		@pytest.mark.parametrize("name", [$(quoted)])
		def test_slug(name):
		    assert shop.slug("New " + name) == "new-" + name
		def test_ship():
		    assert shop.ship("FR") == 25
		def test_order():
		    assert shop.order(100) == $an_order
		$(bug hang $'def test_payment():\n    threading.Event().wait()' '')
	E
}
pytest() { pytest_project; timeout 20 /usr/bin/python3 -m pytest -v --cov=shop -o faulthandler_timeout=3; }
pytest_short() { pytest_project; timeout 20 /usr/bin/python3 -m pytest -v --tb=short; }

ruby_project() {
	mkdir lib spec
	cat >lib/shop.rb <<-E
		module Shop
		  RATES = { "DE" => { percent: 20 }, "$(bug two fr FR)" => { percent: 20 } }
		  def self.rate(country) = RATES[country][:percent]
		  def self.ship(country) = 5 + rate(country)
		  def self.gross(net) = net + net * $(bug two 19 20) / 100
		  def self.slug(name) = name.downcase.tr(" ", "$(bug many _ -)")
		  def self.order(net) = { id: 7, net: net, currency: "$(bug many USD EUR)", lines: [{ sku: "a-1", count: 2 }], paid: false }
		end
	E
	one() { printf '  it("can %s a %s") {}\n' "$2" "$1"; }
	check() { printf '  it "%s" do\n    '"$form"'\n  end\n' "$@"; }
	cat >spec/shop_spec.rb <<-E
		require "shop"
		describe Shop do
		$(each one)
		$(check "adds the tax" 'Shop.gross(100)' 120)
		  %w[$nouns].each do |noun|
		$(check 'makes a slug of #{noun}' 'Shop.slug("New #{noun}")' '"new-#{noun}"')
		  end
		$(check "ships to France" 'Shop.ship("FR")' 25)
		$(check "opens an order" 'Shop.order(100)' '{ id: 7, net: 100, currency: "EUR", lines: [{ sku: "a-1", count: 2 }], paid: false }')
		end
	E
}
minitest() { form='_(%s).must_equal(%s)' ruby_project; ruby -Ilib -rminitest/autorun spec/shop_spec.rb -v --seed 1; }
rspec() { form='expect(%s).to eq(%s)' ruby_project; command rspec --format documentation; }

go_project() {
	printf 'module shop\n\ngo 1.24\n' >go.mod
	cat >shop.go <<-E
		package shop

		import ("strings"; "sync")

		type tax struct{ percent int }

		var rates = map[string]*tax{"DE": {20}, "$(bug two fr FR)": {20}}
		var stock sync.Mutex

		func rate(country string) int { return rates[country].percent }
		func Ship(country string) int { return 5 + rate(country) }
		func Gross(net int) int { return net + net*$(bug two 19 20)/100 }
		func Slug(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "$(bug many _ -)") }
		func Currency() string { return "$(bug many USD EUR)" }
		func Reserve() {
			stock.Lock()
			$(bug hang '' 'stock.Unlock()')
		}
	E
	one() { printf 'func Test%s%s(t *testing.T) { t.Log("opened the %s table") }\n' "${2^}" "${1^}" "$1"; }
	cat >shop_test.go <<-E
		package shop
		import "testing"
		$(each one | head -40)
		func TestGross(t *testing.T) { if got := Gross(100); got != 120 { t.Errorf("Gross(100) = %d, want 120", got) } }
		func TestSlug(t *testing.T) {
			for _, name := range []string{$(quoted)} {
				t.Run(name, func(t *testing.T) { if got := Slug("New " + name); got != "new-"+name { t.Errorf("got %q, want %q", got, "new-"+name) } })
			}
		}
		$(each one | tail -32)
		func TestOrder(t *testing.T) { if got := Currency(); got != "EUR" { t.Fatalf("the order differs (-want +got):\n  Order{\n  \tID: 7,\n- \tCurrency: \"EUR\",\n+ \tCurrency: %q,\n  }", got) } }
		func TestShip(t *testing.T) { Ship("FR") }
		func TestReserve(t *testing.T) {
			for range 12 * $(bug hang 1 0) { go func() { select {} }() }
			Reserve()
			Reserve()
		}
		func BenchmarkSlug(b *testing.B) { for b.Loop() { Slug("New cart") } }
		func BenchmarkGross(b *testing.B) { for b.Loop() { Gross(100) } }
	E
}
go_test() { go_project; go test -v -cover -bench . -benchtime 100x -timeout 2s; }
go_deadlock() { go_project; go test -c && ./shop.test -test.v; }
go_stopped() { go_project; go test -c && timeout 2 ./shop.test -test.v -test.timeout 1m; }

cargo_test() {
	mkdir src
	printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
	one() { printf '#[test]\nfn %s_%s() {}\n' "$1" "$2"; }
	cat >src/lib.rs <<-E
		pub fn rate(country: &str) -> u32 {
		    [("DE", 20), ("$(bug two fr FR)", 20)].iter().find(|r| r.0 == country).unwrap().1
		}
		pub fn ship(country: &str) -> u32 { let spare = 1; 5 + rate(country) }
		pub fn gross(net: u32) -> u32 { net + net * $(bug two 19 20) / 100 }
		pub fn slug(name: &str) -> String { name.to_lowercase().replace(' ', "$(bug many _ -)") }
		pub fn order(net: u32) -> (u32, &'static str) { (net, "$(bug many USD EUR)") }
		$(each one)
		#[test] fn adds_the_tax() { assert_eq!(gross(100), 120); }
		#[test] fn ships_to_france() { assert_eq!(ship("FR"), 25); }
		#[test] fn opens_an_order() { assert_eq!(order(100), (100, "EUR")); }
		#[cfg(test)] fn check(name: &str) { assert_eq!(slug(&format!("New {name}")), format!("new-{name}")); }
		$(for n in $nouns; do echo "#[test] fn slug_of_$n() { check(\"$n\") }"; done)
		$(bug hang '#[test] fn waits_for_the_payment() { loop { std::thread::park() } }' '')
	E
	cargo test --offline --no-run && RUST_BACKTRACE=$(bug two 1 0) timeout 15 cargo test --offline -- --test-threads 1
}

rustc() {
	cat >shop.rs <<-E
		pub struct Order { pub net: u32, pub currency: String }
		pub fn gross(net: u32) -> u32 { net + net / 5 }
		$(for n in $nouns; do echo "pub fn count_$n() { let ${n}s = 1; }"; done)
		pub fn label(order: &Order) -> String {
		    gross(order.net)
		}
		pub fn open(net: u32) -> Order {
		    Order { net, currency: "EUR" }
		}
		pub fn total(net: f64) -> u32 {
		    gross(net)
		}
		pub fn cents(net: u32) { let _: u64 = net; }
		pub fn rank(net: u32) { let _: u8 = net; }
		pub fn first(orders: &mut Vec<Order>) -> u32 {
		    let first = &orders[0];
		    orders.clear();
		    first.net
		}
	E
	command rustc --crate-type lib shop.rs
}

shellcheck() {
	{
		printf '#!/bin/sh\nfolder=$1\ncd "$folder"\n'
		for n in $nouns; do echo "cp \$folder/$n.csv /srv/shop"; done
		cat <<-'E'
			if [ "$mode" == full ]; then echo all; fi
			for file in $(ls ./*.csv); do wc -l "$file"; done
			rm -rf "$folder/"*
			read answer
			today=`date`
		E
	} >deploy.sh
	command shellcheck deploy.sh
}
shellcheck_gcc() { shellcheck >/dev/null; for n in $nouns; do echo "cd $n; ${n}s=1"; done >>deploy.sh; command shellcheck --format gcc --exclude SC2045,SC2086 deploy.sh; }

gtest() {
	one() { printf 'TEST(%s, %s) {}\n' "${1^}" "${2^}"; }
	cat >shop_test.cc <<-E
		#include <gtest/gtest.h>
		#include <map>
		int rate(std::string c) { return std::map<std::string, int>{{"$(bug two fr FR)", 20}}.at(c); }
		$(each one | head -30)
		TEST(Shop, AddsTheTax) { EXPECT_EQ(100 + $(bug two 19 20), 120); }
		TEST(Shop, ShipsToFrance) { EXPECT_EQ(5 + rate("FR"), 25); }
	E
	g++ shop_test.cc -lgtest -lgtest_main -o shop_test && ./shop_test
}

templates() {
	cat >shop.cc <<-E
		#include <algorithm>
		#include <iostream>
		#include <vector>
		struct Order { int net; };
		void list(std::vector<Order> &orders) {
		  $(bug two 'std::sort(orders.begin(), orders.end());' 'std::cout << orders[0];')
		}
		int total(const Order &order) { return order.$(bug two gross net); }
	E
	g++ -c shop.cc
}

maven() {
	mkdir -p src/{main,test}/java/shop
	cat >src/main/java/shop/Shop.java <<-E
		package shop;
		public class Shop {
		  static int rate(String country) { return Integer.parseInt("20$(bug two % '')"); }
		  static int ship(String country) { return 5 + rate(country); }
		  static int gross(int net) { return net + net * $(bug two 19 20) / 100$(bug compile ' + postage' ''); }
		  static String slug(String name) { return name.toLowerCase().replace(" ", "$(bug many _ -)"); }
		  static String currency() { return $(bug compile 978 "\"$(bug many USD EUR)\""); }
		}
	E
	suite() { printf 'package shop;\nimport org.junit.*;\nimport static org.junit.Assert.*;\npublic class %sTest {\n%s\n}\n' "$1" "$2" >"src/test/java/shop/$1Test.java"; }
	for n in $nouns; do suite "${n^}" '@Test public void opens() {}'; done
	suite Shop '@Test public void addsTheTax() { assertEquals(120, Shop.gross(100)); }
		@Test public void shipsToFrance() { assertEquals(25, Shop.ship("FR")); }
		@Test public void opensAnOrder() { assertEquals("EUR", Shop.currency()); }'
	suite Slug "void check(String name) { assertEquals(\"new-\" + name, Shop.slug(\"New \" + name)); }
		$(for n in $nouns; do echo "@Test public void $n() { check(\"$n\"); }"; done)"
	plugin() { echo "<plugin><artifactId>maven-$1-plugin</artifactId><version>$2</version></plugin>"; }
	cat >pom.xml <<-E
		<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1.0</version>
		<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
		<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
		<build><plugins>$(plugin resources 3.3.0; plugin compiler 3.10.1; plugin surefire 2.22.3)</plugins></build></project>
	E
	cp -rL /usr/share/maven-repo .m2 2>/dev/null
	mvn -B -o -Dmaven.repo.local=.m2 -DtrimStackTrace=false test
}

prove() {
	mkdir t
	cat >t/shop.t <<-E
		use Test::More;
		ok(1, "can \$_") for map { my \$v = \$_; map { "\$v a \$_" } qw($nouns) } qw($verbs);
		is(100 + $(bug two 19 20), 120, "adds the tax");
		is("new$(bug many _ -)\$_", "new-\$_", "makes a slug of \$_") for qw($nouns);
		is_deeply({ net => 100, currency => "$(bug pass EUR USD)" }, { net => 100, currency => "EUR" }, "opens an order");
		done_testing;
	E
	command prove -v t
}

training() {
	cat >train.py <<-E
		def step(number):
		    if number == 90 and $(bug two True False):
		        raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
		    print(f"epoch {number // 10} step {number} loss {9 / number:.4f} error rate {1 / number:.3f}", flush=True)
		for number in range(1, 100):
		    step(number)
	E
	/usr/bin/python3 train.py
}

ts_project() {
	mkdir src
	echo '{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es5"], "types": []}}' >tsconfig.json
	echo 'export interface Order { total: number }' >src/order.ts
	for n in $nouns; do printf 'import { Order } from "./order";\nexport const %s = (order: Order) => order.net;\n' "$n" >"src/$n-view.ts"; done
}
tsc() { ts_project; echo 'export const rate: number = "20";' >src/tax.ts; command tsc --pretty; }

# The watcher's second round has another error than its first.
tsc_watch() {
	ts_project
	rounds() { until [ "$(grep -c 'Watching for' watch.log)" -ge "$1" ]; do sleep 1; done; }
	: >watch.log
	command tsc --watch --pretty --preserveWatchOutput >watch.log &
	rounds 1
	echo 'export interface Order { net: number }; export const rate: number = "20";' >src/order.ts
	rounds 2
	kill $!
	cat watch.log
}

node_watch() {
	js_project 'const test = require("node:test"), assert = require("node:assert");'
	plain_checks
	direct 'assert.deepStrictEqual(\1, \2)'
	rounds() { until [ "$(grep -c 'Failed running' watch.log)" -ge "$1" ]; do sleep 1; done; }
	: >watch.log
	node --watch --test-reporter spec test/shop.test.js >watch.log 2>&1 &
	rounds 1
	sed -i 's/\* 19/* 20/' src/shop.js
	rounds 2
	kill $!
	cat watch.log
}

java_threads() {
	cat >Shop.java <<-E
		public class Shop {
		  static final Object stock = new Object(), prices = new Object();
		  static void both(Object first, Object second) {
		    synchronized (first) {
		      try { Thread.sleep(500); } catch (InterruptedException e) {}
		      synchronized (second) {}
		    }
		  }
		  public static void main(String[] args) {
		    new Thread(() -> both(prices, stock), "repricer").start();
		    both(stock, prices);
		  }
		}
	E
	javac Shop.java && timeout --foreground -s QUIT -k 3 8 java Shop
}

go_quit() { go_project; go test -c && timeout -s QUIT 2 ./shop.test -test.v -test.timeout 1m; }

c_project() {
	for n in $nouns; do for v in $verbs; do echo "int ${v}_$n(void) { $([ "$v" = list ] && echo 'int spare;') return 0; }" >"${v}_$n.c"; done; done
	cat >main.c <<-E
		#include <stdio.h>
		int main(int count, char **names) {
		  for (unsigned i = 0; i < count; i++) puts("orders priced: 1200");
		  fflush(stdout);
		  return $(bug signal '*names[1]' 0);
		}
	E
	printf 'CFLAGS = -Wall -Wsign-compare\ncheck: shop\n\t./shop && true\nshop: $(patsubst %%.c,%%.o,$(wildcard *.c))\n\t@$(CC) -o $@ $^\n' >Makefile
}
make_c() { c_project; make; }

[ $# -gt 0 ] || set -- {jest,vitest,mocha,node_tap,node_spec,unittest,pytest,minitest,rspec,go_test,cargo_test,maven}.{pass,two,many} \
	{chai,ava,tape,pytest_short,templates,prove}.{two,many} {gtest,training,tsc_watch,node_watch}.two make_c.{pass,signal} {tsc,rustc,shellcheck,shellcheck_gcc}.many maven.compile \
	{jest,mocha,pytest,pytest_short,go_test,go_deadlock,go_stopped,go_quit,java_threads,cargo_test}.hang
for name; do
	case=${name#*.} work=$(mktemp -d)
	(cd "$work" && "${name%.*}") 2>&1 </dev/null |
		sed -E "s#$work#/home/dev/shop#g; s#${work##*/}#shop#g; s#(/?[[:alnum:]_.-]+/)+node_modules#/opt/tools/node_modules#g" >"$out/$name.log"
	rm -rf "$work"
done
