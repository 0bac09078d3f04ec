<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/home/dev/shop/tests" tests="7" assertions="5" errors="1" warnings="0" failures="3" skipped="1" time="0.016637">
    <testsuite name="CartTest" file="/home/dev/shop/tests/CartTest.php" tests="7" assertions="5" errors="1" warnings="0" failures="3" skipped="1" time="0.016637">
      <testcase name="testEmpty" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="4" assertions="1" time="0.013791">
        <system-out>PRINT from a test that passes
</system-out>
      </testcase>
      <testcase name="testTotal" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="5" assertions="1" time="0.001180">
        <failure type="PHPUnit\Framework\ExpectationFailedException">CartTest::testTotal
Failed asserting that two arrays are identical.
--- Expected
+++ Actual
@@ @@
 Array &amp;0 (
-    'tax' =&gt; 20
+    'tax' =&gt; 19
 )

/home/dev/shop/tests/CartTest.php:5</failure>
      </testcase>
      <testcase name="testRate" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="6" assertions="0" time="0.000326">
        <error type="RuntimeException">CartTest::testRate
RuntimeException: no rate

/home/dev/shop/tests/CartTest.php:6</error>
      </testcase>
      <testcase name="testLater" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="7" assertions="0" time="0.000298">
        <skipped/>
      </testcase>
      <testsuite name="CartTest::testSlug" tests="3" assertions="3" errors="0" warnings="0" failures="2" skipped="0" time="0.001041">
        <testcase name="testSlug with data set #0" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="9" assertions="1" time="0.000971">
          <failure type="PHPUnit\Framework\ExpectationFailedException">CartTest::testSlug with data set #0 ('new cart')
Failed asserting that 'new cart' does not contain " ".

/home/dev/shop/tests/CartTest.php:9</failure>
        </testcase>
        <testcase name="testSlug with data set #1" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="9" assertions="1" time="0.000022"/>
        <testcase name="testSlug with data set &quot;big&quot;" class="CartTest" classname="CartTest" file="/home/dev/shop/tests/CartTest.php" line="9" assertions="1" time="0.000048">
          <failure type="PHPUnit\Framework\ExpectationFailedException">CartTest::testSlug with data set "big" ('big cart')
Failed asserting that 'big cart' does not contain " ".

/home/dev/shop/tests/CartTest.php:9</failure>
        </testcase>
      </testsuite>
    </testsuite>
  </testsuite>
</testsuites>
