<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="9" assertions="3" failures="4" skipped="1" time="0.037610091">
  <testsuite name="test/wallet.test.js" file="test/wallet.test.js" tests="1" assertions="0" failures="0" skipped="0" time="0.006584501" hostname="dev" timestamp="2026-12-31T04:32:53.778Z">
    <testsuite name="wallet" file="test/wallet.test.js" line="2" tests="1" assertions="0" failures="0" skipped="0" time="0" hostname="dev" timestamp="2026-12-31T04:32:53.778Z">
      <testcase name="is empty" classname="wallet" time="0.000026" file="test/wallet.test.js" line="2" assertions="0" />
    </testsuite>
  </testsuite>
  <testsuite name="test/cart.test.js" file="test/cart.test.js" tests="6" assertions="3" failures="3" skipped="1" time="0.004706188" hostname="dev" timestamp="2026-12-31T04:32:53.785Z">
    <testsuite name="cart" file="test/cart.test.js" line="2" tests="6" assertions="3" failures="3" skipped="1" time="0.003" hostname="dev" timestamp="2026-12-31T04:32:53.785Z">
      <testcase name="is empty" classname="cart" time="0.003244" file="test/cart.test.js" line="3" assertions="0" />
      <testsuite name="total" file="test/cart.test.js" line="4" tests="2" assertions="1" failures="1" skipped="0" time="0" hostname="dev" timestamp="2026-12-31T04:32:53.785Z">
        <testcase name="adds the tax" classname="total &gt; cart" time="0.000451" file="test/cart.test.js" line="5" assertions="1">
          <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;@@ -2,3 +2,3 @@&#10;    &quot;net&quot;: 100,&#10;-   &quot;tax&quot;: 20,&#10;+   &quot;tax&quot;: 19,&#10;  }&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;@@ -2,3 +2,3 @@&#10;    &quot;net&quot;: 100,&#10;-   &quot;tax&quot;: 20,&#10;+   &quot;tax&quot;: 19,&#10;  }&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;&#10;      at test/cart.test.js:7:37&#10;</failure>
        </testcase>
        <testcase name="is rounded" classname="total &gt; cart" time="0.000015" file="test/cart.test.js" line="9" assertions="0" />
      </testsuite>
      <testcase name="has a slug for new cart" classname="cart" time="0.000106" file="test/cart.test.js" line="12" assertions="1">
        <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;      at test/cart.test.js:12:54&#10;</failure>
      </testcase>
      <testcase name="has a slug for big cart" classname="cart" time="0.000049" file="test/cart.test.js" line="12" assertions="1">
        <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;      at test/cart.test.js:12:54&#10;</failure>
      </testcase>
      <testcase name="ships later" classname="cart" time="0" file="test/cart.test.js" line="14" assertions="0">
        <skipped />
      </testcase>
    </testsuite>
  </testsuite>
  <testsuite name="test/tax.test.js" file="test/tax.test.js" tests="2" assertions="0" failures="1" skipped="0" time="0.000502964" hostname="dev" timestamp="2026-12-31T04:32:53.790Z">
    <testcase name="knows France" classname="" time="0.000103" file="test/tax.test.js" line="3" assertions="0">
      <failure type="TypeError" message="undefined is not an object (evaluating &apos;({})[country].percent&apos;)">TypeError: undefined is not an object (evaluating &apos;({})[country].percent&apos;)&#10;      at rate (test/tax.test.js:2:32)&#10;      at test/tax.test.js:3:30&#10;</failure>
    </testcase>
    <testcase name="knows Germany" classname="" time="0.000011" file="test/tax.test.js" line="4" assertions="0" />
  </testsuite>
</testsuites>
