<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="9" failures="4" errors="0" time="0.101346823">
    <testsuite name="test/cart.test.js" timestamp="2026-12-31T04:32:47.871Z" hostname="dev" tests="6" failures="3" errors="0" skipped="1" time="0.06213698">
        <testcase classname="test/cart.test.js" name="cart &gt; is empty" time="0.01230353">
            <system-out>
PRINT from a test that passes

            </system-out>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; total &gt; adds the tax" time="0.031923534">
            <system-out>
PRINT opened the cart

            </system-out>
            <failure message="expected { net: 100, tax: 19 } to deeply equal { net: 100, tax: 20 }" type="AssertionError">
AssertionError: expected { net: 100, tax: 19 } to deeply equal { net: 100, tax: 20 }

- Expected
+ Received

  {
    &quot;net&quot;: 100,
-   &quot;tax&quot;: 20,
+   &quot;tax&quot;: 19,
  }

 ❯ test/cart.test.js:7:37
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; total &gt; is rounded" time="0.000211807">
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; has a slug for new cart" time="0.004767093">
            <failure message="expected 1 to deeply equal 2" type="AssertionError">
AssertionError: expected 1 to deeply equal 2

- Expected
+ Received

- 2
+ 1

 ❯ test/cart.test.js:12:54
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; has a slug for big cart" time="0.00079406">
            <failure message="expected 1 to deeply equal 2" type="AssertionError">
AssertionError: expected 1 to deeply equal 2

- Expected
+ Received

- 2
+ 1

 ❯ test/cart.test.js:12:54
            </failure>
        </testcase>
        <testcase classname="test/cart.test.js" name="cart &gt; ships later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="test/tax.test.js" timestamp="2026-12-31T04:32:47.892Z" hostname="dev" tests="2" failures="1" errors="0" skipped="0" time="0.022104385">
        <testcase classname="test/tax.test.js" name="knows France" time="0.016918276">
            <failure message="Cannot read properties of undefined (reading &apos;percent&apos;)" type="TypeError">
TypeError: Cannot read properties of undefined (reading &apos;percent&apos;)
 ❯ rate test/tax.test.js:2:41
 ❯ test/tax.test.js:3:30
            </failure>
        </testcase>
        <testcase classname="test/tax.test.js" name="knows Germany" time="0.000593283">
        </testcase>
    </testsuite>
    <testsuite name="test/wallet.test.js" timestamp="2026-12-31T04:32:47.897Z" hostname="dev" tests="1" failures="0" errors="0" skipped="0" time="0.017105458">
        <testcase classname="test/wallet.test.js" name="wallet &gt; is empty" time="0.009879262">
        </testcase>
    </testsuite>
</testsuites>
