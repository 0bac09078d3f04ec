<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="2"
	disabled="0"
	skipped="1"
	hostname="dev"
	time="0"
	timestamp="2026-12-31T04:33:40"
	>
	<testcase name="Cart.Empty" classname="Cart.Empty" time="0.0261419" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Cart.Empty
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Cart
[ RUN      ] Cart.Empty
PRINT from a test that passes
[       OK ] Cart.Empty (0 ms)
[----------] 1 test from Cart (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (2 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="Cart.Total" classname="Cart.Total" time="0.0292804" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Cart.Total
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Cart
[ RUN      ] Cart.Total
PRINT opened the cart
/home/dev/shop/shop_test.cc:3: Failure
Expected equality of these values:
  119
  120
[  FAILED  ] Cart.Total (0 ms)
[----------] 1 test from Cart (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (15 ms total)
[  PASSED  ] 0 tests.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Cart.Total

 1 FAILED TEST
</system-out>
	</testcase>
	<testcase name="Cart.Later" classname="Cart.Later" time="0.0250364" status="notrun">
		<skipped message="SKIP_REGULAR_EXPRESSION_MATCHED"/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Cart.Later
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Cart
[ RUN      ] Cart.Later
/home/dev/shop/shop_test.cc:4: Skipped

[  SKIPPED ] Cart.Later (0 ms)
[----------] 1 test from Cart (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (10 ms total)
[  PASSED  ] 0 tests.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Cart.Later
</system-out>
	</testcase>
	<testcase name="Tax.Rate" classname="Tax.Rate" time="0.0207153" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Tax.Rate
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Tax
[ RUN      ] Tax.Rate
unknown file: Failure
C++ exception with description "no rate" thrown in the test body.
[  FAILED  ] Tax.Rate (0 ms)
[----------] 1 test from Tax (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (6 ms total)
[  PASSED  ] 0 tests.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Tax.Rate

 1 FAILED TEST
</system-out>
	</testcase>
</testsuite>
