<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="9" assertions="3" failures="4" skipped="1" time="0.135851559">
  <testsuite name="test/wallet.test.js" file="test/wallet.test.js" tests="1" assertions="0" failures="0" skipped="0" time="0.034379651" hostname="dev" timestamp="2026-12-31T04:32:53.559Z">
    <testsuite name="wallet" file="test/wallet.test.js" line="2" tests="1" assertions="0" failures="0" skipped="0" time="0" hostname="dev" timestamp="2026-12-31T04:32:53.559Z">
      <testcase name="is empty" classname="wallet" time="0.00002" file="test/wallet.test.js" line="2" assertions="0" />
    </testsuite>
  </testsuite>
  <testsuite name="test/cart.test.js" file="test/cart.test.js" tests="6" assertions="3" failures="3" skipped="1" time="0.029391184" hostname="dev" timestamp="2026-12-31T04:32:53.595Z">
    <testsuite name="cart" file="test/cart.test.js" line="2" tests="6" assertions="3" failures="3" skipped="1" time="0.014" hostname="dev" timestamp="2026-12-31T04:32:53.595Z">
      <testcase name="is empty" classname="cart" time="0.000096" file="test/cart.test.js" line="3" assertions="0" />
      <testsuite name="total" file="test/cart.test.js" line="4" tests="2" assertions="1" failures="1" skipped="0" time="0.011" hostname="dev" timestamp="2026-12-31T04:32:53.595Z">
        <testcase name="adds the tax" classname="total &gt; cart" time="0.011047" file="test/cart.test.js" line="5" assertions="1">
          <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;  {&#10;    &quot;net&quot;: 100,&#10;-   &quot;tax&quot;: 20,&#10;+   &quot;tax&quot;: 19,&#10;  }&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;  {&#10;    &quot;net&quot;: 100,&#10;-   &quot;tax&quot;: 20,&#10;+   &quot;tax&quot;: 19,&#10;  }&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;&#10;      at test/cart.test.js:7:37&#10;</failure>
        </testcase>
        <testcase name="is rounded" classname="total &gt; cart" time="0.000055" file="test/cart.test.js" line="9" assertions="0" />
      </testsuite>
      <testcase name="has a slug for new cart" classname="cart" time="0.000164" file="test/cart.test.js" line="12" assertions="1">
        <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;      at test/cart.test.js:12:54&#10;</failure>
      </testcase>
      <testcase name="has a slug for big cart" classname="cart" time="0.014395" file="test/cart.test.js" line="12" assertions="1">
        <failure type="AssertionError" message="expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;">AssertionError: expect(received).toEqual(expected)&#10;&#10;Expected: 2&#10;Received: 1&#10;&#10;      at test/cart.test.js:12:54&#10;</failure>
      </testcase>
      <testcase name="ships later" classname="cart" time="0" file="test/cart.test.js" line="14" assertions="0">
        <skipped />
      </testcase>
    </testsuite>
  </testsuite>
  <testsuite name="test/tax.test.js" file="test/tax.test.js" tests="2" assertions="0" failures="1" skipped="0" time="0.005137918" hostname="dev" timestamp="2026-12-31T04:32:53.624Z">
    <testcase name="knows France" classname="" time="0.00447" file="test/tax.test.js" line="3" assertions="0">
      <failure type="TypeError" message="undefined is not an object (evaluating &apos;({})[country].percent&apos;)">TypeError: undefined is not an object (evaluating &apos;({})[country].percent&apos;)&#10;      at rate (test/tax.test.js:2:32)&#10;      at test/tax.test.js:3:30&#10;</failure>
    </testcase>
    <testcase name="knows Germany" classname="" time="0.000054" file="test/tax.test.js" line="4" assertions="0" />
  </testsuite>
</testsuites>
