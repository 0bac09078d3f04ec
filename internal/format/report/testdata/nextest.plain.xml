<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="2" errors="0" uuid="270ddeb0-0dab-4675-9ad8-7d6c875002c2" timestamp="2026-12-31T04:33:23.041+00:00" time="0.078">
    <testsuite name="shop" tests="3" disabled="0" errors="0" failures="2">
        <testcase name="tests::empty" classname="shop" timestamp="2026-12-31T04:33:23.042+00:00" time="0.033">
        </testcase>
        <testcase name="tests::rate" classname="shop" timestamp="2026-12-31T04:33:23.042+00:00" time="0.049">
            <failure message="Error: &quot;no rate&quot;" type="test failure with exit code 101">Error: &quot;no rate&quot;</failure>
            <system-out>
running 1 test
test tests::rate ... FAILED

failures:

failures:
    tests::rate

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>Error: &quot;no rate&quot;
</system-err>
        </testcase>
        <testcase name="tests::total" classname="shop" timestamp="2026-12-31T04:33:23.077+00:00" time="0.029">
            <failure message="thread &apos;tests::total&apos; (29735) panicked at src/lib.rs:13:9" type="test failure with exit code 101">thread &apos;tests::total&apos; (29735) panicked at src/lib.rs:13:9:
assertion `left == right` failed
  left: 119
 right: 120
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
PRINT opened the cart
test tests::total ... FAILED

failures:

failures:
    tests::total

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;tests::total&apos; (29735) panicked at src/lib.rs:13:9:
assertion `left == right` failed
  left: 119
 right: 120
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
    <testsuite name="shop::wallet" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="total" classname="shop::wallet" timestamp="2026-12-31T04:33:23.096+00:00" time="0.023">
        </testcase>
    </testsuite>
</testsuites>
