<testsuite name="Mocha Tests" tests="9" failures="0" errors="4" skipped="1" timestamp="Thu, 31 Dec 2026 04:32:49 GMT" time="0.04">
<testcase classname="" name="knows France" file="/home/dev/shop/test/tax.test.js" time="0.003"><failure>Cannot read properties of undefined (reading &#x27;percent&#x27;)
TypeError: Cannot read properties of undefined (reading &#x27;percent&#x27;)
    at rate (test/tax.test.js:2:41)
    at Context.&#x3C;anonymous&#x3E; (test/tax.test.js:3:30)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="" name="knows Germany" file="/home/dev/shop/test/tax.test.js" time="0"/>
<testcase classname="cart" name="is empty" file="/home/dev/shop/test/cart.test.js" time="0"/>
<testcase classname="cart" name="has a slug for new cart" file="/home/dev/shop/test/cart.test.js" time="0.007"><failure>Expected values to be strictly deep-equal:

1 !== 2


      + expected - actual

      -1
      +2
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:

1 !== 2

    at Object.toEqual (test/cart.test.js:1:82)
    at Context.&#x3C;anonymous&#x3E; (test/cart.test.js:12:54)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart" name="has a slug for big cart" file="/home/dev/shop/test/cart.test.js" time="0"><failure>Expected values to be strictly deep-equal:

1 !== 2


      + expected - actual

      -1
      +2
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:

1 !== 2

    at Object.toEqual (test/cart.test.js:1:82)
    at Context.&#x3C;anonymous&#x3E; (test/cart.test.js:12:54)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart" name="ships later" file="/home/dev/shop/test/cart.test.js" time="0"><skipped/></testcase>
<testcase classname="cart total" name="adds the tax" file="/home/dev/shop/test/cart.test.js" time="0.002"><failure>Expected values to be strictly deep-equal:
+ actual - expected

  {
    net: 100,
+   tax: 19
-   tax: 20
  }

      + expected - actual

       {
         &#x22;net&#x22;: 100
      -  &#x22;tax&#x22;: 19
      +  &#x22;tax&#x22;: 20
       }
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
+ actual - expected

  {
    net: 100,
+   tax: 19
-   tax: 20
  }
    at Object.toEqual (test/cart.test.js:1:82)
    at Context.&#x3C;anonymous&#x3E; (test/cart.test.js:7:37)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="cart total" name="is rounded" file="/home/dev/shop/test/cart.test.js" time="0"/>
<testcase classname="wallet" name="is empty" file="/home/dev/shop/test/wallet.test.js" time="0"/>
</testsuite>
