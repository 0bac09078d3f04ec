# shellcheck shell=bash disable=SC2016,SC2034
# The projects of record.sh. Each has tests that pass, print, fail, crash and are
# skipped, and where it can a name that stands in two files.

go_project() {
	mkdir cart tax
	printf 'module shop\n\ngo 1.24\n' >go.mod
	cat >cart/cart_test.go <<'E'
package cart

import (
	"fmt"
	"testing"
)

func TestEmpty(t *testing.T) { fmt.Println("PRINT from a test that passes") }
func TestGlued(t *testing.T) { fmt.Print("PRINT without a newline"); fmt.Println() }
func TestLater(t *testing.T) { t.Skip("no stock service") }
func TestTotal(t *testing.T) {
	t.Log("PRINT opened the cart")
	t.Errorf("total mismatch (-want +got):\n-120\n+119")
}
func TestSlug(t *testing.T) {
	for _, name := range []string{"new cart", "old", "big cart"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "old" {
				t.Errorf("got %q, want a dash", name)
			}
		})
	}
}
func Example() {
	fmt.Println(119)
	// Output: 120
}
E
	cat >tax/tax_test.go <<'E'
package tax

import "testing"

func rate(rates []int) int { return rates[3] }

func TestTotal(t *testing.T) {}
func TestRate(t *testing.T) { t.Run("France", func(t *testing.T) { rate(nil) }) }
E
}

py_project() {
	mkdir tests
	touch conftest.py
	cat >shop.py <<'E'
import json


def rate(text):
    try:
        return json.loads(text)
    except ValueError as error:
        raise LookupError("no rate") from error
E
	cat >tests/test_cart.py <<'E'
import pytest


@pytest.fixture
def stock():
    raise OSError("no stock service")


def test_empty():
    print("PRINT from a test that passes")


def test_total():
    print("PRINT opened the cart")
    assert {"net": 100, "tax": 19} == {"net": 100, "tax": 20}


@pytest.mark.parametrize("name", ["new cart", "old", "a - b"])
def test_slug(name):
    assert " " not in name


def test_stock(stock):
    pass


@pytest.mark.skip(reason="later")
def test_later():
    pass
E
	cat >tests/test_tax.py <<'E'
import pytest
import shop


def test_total():
    assert 119 == 120


class TestRate:
    def test_france(self):
        assert shop.rate("{") == 20

    def test_germany(self):
        assert shop.rate("19") == 19

    @pytest.mark.xfail
    def test_spain(self):
        assert False
E
	printf 'def test_total():\n    pass\n' >tests/test_wallet.py
}

unittest_project() {
	cat >test_cart.py <<'E'
import json
import unittest


class CartTest(unittest.TestCase):
    def test_empty(self):
        print("PRINT from a test that passes", flush=True)

    def test_named(self):
        """A cart has a name."""

    def test_total(self):
        """The total has the tax."""
        self.assertEqual([100, 19], [100, 20])

    def test_slug(self):
        for name in ["new cart", "old", "big cart"]:
            with self.subTest(name=name):
                self.assertNotIn(" ", name)

    def test_rate(self):
        try:
            json.loads("{")
        except ValueError:
            raise LookupError("no rate")

    @unittest.skip("later")
    def test_later(self):
        pass
E
}

expect='const expect = (a) => ({ toEqual: (b) => require("node:assert").deepStrictEqual(a, b) });'

js_project() { # $1 declares describe, test and expect
	mkdir test
	ln -s "$NODE_MODULES" node_modules
	echo '{"name": "shop", "version": "1.0.0"}' >package.json
	{ echo "$1" && cat; } >test/cart.test.js <<'E'
describe("cart", () => {
  test("is empty", () => { console.log("PRINT from a test that passes"); });
  describe("total", () => {
    test("adds the tax", () => {
      console.log("PRINT opened the cart");
      expect({ net: 100, tax: 19 }).toEqual({ net: 100, tax: 20 });
    });
    test("is rounded", () => {});
  });
  for (const name of ["new cart", "big cart"]) {
    test(`has a slug for ${name}`, () => { expect(1).toEqual(2); });
  }
  test.skip("ships later", () => {});
});
E
	{ echo "$1" && cat; } >test/tax.test.js <<'E'
const rate = (country) => ({})[country].percent;
test("knows France", () => { rate("FR"); });
test("knows Germany", () => {});
E
	{ echo "$1" && echo 'describe("wallet", () => { test("is empty", () => {}); });'; } >test/wallet.test.js
}

rust_project() {
	mkdir src tests .config
	printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
	printf '[profile.default.junit]\npath = "truth.xml"\n' >.config/nextest.toml
	cat >src/lib.rs <<'E'
/// ```
/// assert_eq!(shop::gross(100), 120);
/// ```
pub fn gross(net: u32) -> u32 { net + 19 }

#[cfg(test)]
mod tests {
    #[test]
    fn empty() { println!("PRINT from a test that passes"); }
    #[test]
    fn total() {
        println!("PRINT opened the cart");
        assert_eq!(super::gross(100), 120);
    }
    #[test]
    fn rate() -> Result<(), String> { Err("no rate".into()) }
    #[test]
    #[ignore]
    fn later() {}
}
E
	printf '#[test]\nfn total() {}\n' >tests/wallet.rs
}

ruby_project() {
	mkdir spec
	cat >spec/cart_spec.rb <<'E'
RSpec.describe "Cart" do
  it("is empty") { puts "PRINT from a test that passes" }
  context "total" do
    it("adds the tax") { expect({ net: 100, tax: 19 }).to eq({ net: 100, tax: 20 }) }
    it("is rounded") {}
  end
  it("knows France") { {}[:fr][:percent] }
  xit("ships later") {}
end
E
}

php_project() {
	mkdir tests
	cat >tests/CartTest.php <<'E'
<?php
final class CartTest extends PHPUnit\Framework\TestCase
{
    public function testEmpty(): void { echo "PRINT from a test that passes\n"; $this->assertTrue(true); }
    public function testTotal(): void { $this->assertSame(['tax' => 20], ['tax' => 19]); }
    public function testRate(): void { throw new RuntimeException('no rate'); }
    public function testLater(): void { $this->markTestSkipped('later'); }
    /** @dataProvider names */
    public function testSlug(string $name): void { $this->assertStringNotContainsString(' ', $name); }
    public static function names(): array { return [['new cart'], ['old'], 'big' => ['big cart']]; }
}
E
}

cpp_project() {
	cat >CMakeLists.txt <<'E'
cmake_minimum_required(VERSION 3.20)
project(shop CXX)
enable_testing()
find_package(GTest REQUIRED)
add_executable(shop_test shop_test.cc)
target_link_libraries(shop_test GTest::gtest_main)
gtest_discover_tests(shop_test)
E
	cat >shop_test.cc <<'E'
#include <gtest/gtest.h>
TEST(Cart, Empty) { puts("PRINT from a test that passes"); }
TEST(Cart, Total) { puts("PRINT opened the cart"); EXPECT_EQ(119, 120); }
TEST(Cart, Later) { GTEST_SKIP(); }
TEST(Tax, Rate) { throw std::runtime_error("no rate"); }
E
	cmake -G Ninja -B build
}

java_project() {
	mkdir -p src/test/java/shop
	cat >pom.xml <<'E'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1.0</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>
E
	cat >build.gradle <<'E'
plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
test { testLogging { events 'passed', 'skipped', 'failed', 'standardOut' } }
E
	cat >src/test/java/shop/CartTest.java <<'E'
package shop;
import org.junit.*;
public class CartTest {
  @Test public void empty() { System.out.println("PRINT from a test that passes"); }
  @Test public void total() { Assert.assertEquals(120, 119); }
  @Test public void rate() { Integer.parseInt("20%"); }
  @Ignore @Test public void later() {}
}
E
	echo 'package shop; public class WalletTest { @org.junit.Test public void total() {} }' >src/test/java/shop/WalletTest.java
}

lint_project() {
	mkdir src
	printf 'module shop\n\ngo 1.24\n' >go.mod
	printf 'package shop\n\nimport "os"\n\nfunc spare() {}\n\nfunc Clear() { os.Chdir("cart") }\n' >cart.go
	echo 'module.exports = [{ rules: { "no-debugger": 2, "no-undef": 2, "no-var": 1 } }];' >eslint.config.js
	printf 'var net = 100;\ndebugger;\nif (net == postage) net = 1;\n' >src/cart.js
	printf 'const rate: number = "19";\nconst order: { net: number } = { nett: rate };\n' >src/tax.ts
	printf 'import os\n\n\ndef total(prices: list[int]) -> str:\n    print(postage)\n    return sum(prices)\n' >cart.py
	printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
	printf 'pub fn total(v: &Vec<u32>) -> bool {\n    v[0] == v[0]\n}\n' >src/lib.rs
}
