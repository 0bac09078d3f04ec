<testsuites id="" name="" tests="9" failures="3" skipped="1" errors="1" time="9.289104">
<testsuite name="test/cart.test.js" timestamp="2026-12-31T04:44:40.885Z" hostname="dev" tests="6" failures="3" skipped="1" time="0.103" errors="0">
<testcase name="cart › is empty" classname="test/cart.test.js" time="0.015">
<system-out>
<![CDATA[PRINT from a test that passes
]]>
</system-out>
</testcase>
<testcase name="cart › total › adds the tax" classname="test/cart.test.js" time="0.034">
<system-out>
<![CDATA[PRINT opened the cart

[[ATTACHMENT|test-results/test-cart-cart-total-adds-the-tax/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toEqual(expected) // deep equality" type="expect.toEqual">
<![CDATA[  test/cart.test.js:5:5 › cart › total › adds the tax ──────────────────────────────────────────────

    Error: expect(received).toEqual(expected) // deep equality

    - Expected  - 1
    + Received  + 1

      Object {
        "net": 100,
    -   "tax": 20,
    +   "tax": 19,
      }

       5 |     test("adds the tax", () => {
       6 |       console.log("PRINT opened the cart");
    >  7 |       expect({ net: 100, tax: 19 }).toEqual({ net: 100, tax: 20 });
         |                                     ^
       8 |     });
       9 |     test("is rounded", () => {});
      10 |   });
        at /home/dev/shop/test/cart.test.js:7:37

    Error Context: test-results/test-cart-cart-total-adds-the-tax/error-context.md
]]>
</failure>
</testcase>
<testcase name="cart › total › is rounded" classname="test/cart.test.js" time="0.009">
</testcase>
<testcase name="cart › has a slug for new cart" classname="test/cart.test.js" time="0.024">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/test-cart-cart-has-a-slug-for-new-cart/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toEqual(expected) // deep equality" type="expect.toEqual">
<![CDATA[  test/cart.test.js:12:5 › cart › has a slug for new cart ──────────────────────────────────────────

    Error: expect(received).toEqual(expected) // deep equality

    Expected: 2
    Received: 1

      10 |   });
      11 |   for (const name of ["new cart", "big cart"]) {
    > 12 |     test(`has a slug for ${name}`, () => { expect(1).toEqual(2); });
         |                                                      ^
      13 |   }
      14 |   test.skip("ships later", () => {});
      15 | });
        at /home/dev/shop/test/cart.test.js:12:54

    Error Context: test-results/test-cart-cart-has-a-slug-for-new-cart/error-context.md
]]>
</failure>
</testcase>
<testcase name="cart › has a slug for big cart" classname="test/cart.test.js" time="0.021">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/test-cart-cart-has-a-slug-for-big-cart/error-context.md]]
]]>
</system-out>
<failure message="expect(received).toEqual(expected) // deep equality" type="expect.toEqual">
<![CDATA[  test/cart.test.js:12:5 › cart › has a slug for big cart ──────────────────────────────────────────

    Error: expect(received).toEqual(expected) // deep equality

    Expected: 2
    Received: 1

      10 |   });
      11 |   for (const name of ["new cart", "big cart"]) {
    > 12 |     test(`has a slug for ${name}`, () => { expect(1).toEqual(2); });
         |                                                      ^
      13 |   }
      14 |   test.skip("ships later", () => {});
      15 | });
        at /home/dev/shop/test/cart.test.js:12:54

    Error Context: test-results/test-cart-cart-has-a-slug-for-big-cart/error-context.md
]]>
</failure>
</testcase>
<testcase name="cart › ships later" classname="test/cart.test.js">
<properties>
<property name="skip" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
</testsuite>
<testsuite name="test/tax.test.js" timestamp="2026-12-31T04:44:40.885Z" hostname="dev" tests="2" failures="0" skipped="0" time="0.02" errors="1">
<testcase name="knows France" classname="test/tax.test.js" time="0.009">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/test-tax-knows-France/error-context.md]]
]]>
</system-out>
<error message="Cannot read properties of undefined (reading &apos;percent&apos;)" type="TypeError">
<![CDATA[  test/tax.test.js:3:1 › knows France ──────────────────────────────────────────────────────────────

    TypeError: Cannot read properties of undefined (reading 'percent')

      1 | const { test, expect } = require("@playwright/test"); const describe = test.describe;
    > 2 | const rate = (country) => ({})[country].percent;
        |                                         ^
      3 | test("knows France", () => { rate("FR"); });
      4 | test("knows Germany", () => {});
      5 |
        at rate (/home/dev/shop/test/tax.test.js:2:41)
        at /home/dev/shop/test/tax.test.js:3:30

    Error Context: test-results/test-tax-knows-France/error-context.md
]]>
</error>
</testcase>
<testcase name="knows Germany" classname="test/tax.test.js" time="0.011">
</testcase>
</testsuite>
<testsuite name="test/wallet.test.js" timestamp="2026-12-31T04:44:40.885Z" hostname="dev" tests="1" failures="0" skipped="0" time="0.003" errors="0">
<testcase name="wallet › is empty" classname="test/wallet.test.js" time="0.003">
</testcase>
</testsuite>
</testsuites>