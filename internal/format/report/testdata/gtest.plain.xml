<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="2" disabled="0" errors="0" time="0" timestamp="2026-12-31T04:33:33.318" name="AllTests">
  <testsuite name="Cart" tests="3" failures="1" disabled="0" skipped="1" errors="0" time="0" timestamp="2026-12-31T04:33:33.318">
    <testcase name="Empty" file="/home/dev/shop/shop_test.cc" line="2" status="run" result="completed" time="0" timestamp="2026-12-31T04:33:33.318" classname="Cart" />
    <testcase name="Total" file="/home/dev/shop/shop_test.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-31T04:33:33.318" classname="Cart">
      <failure message="/home/dev/shop/shop_test.cc:3&#x0A;Expected equality of these values:&#x0A;  119&#x0A;  120" type=""><![CDATA[/home/dev/shop/shop_test.cc:3
Expected equality of these values:
  119
  120]]></failure>
    </testcase>
    <testcase name="Later" file="/home/dev/shop/shop_test.cc" line="4" status="run" result="skipped" time="0" timestamp="2026-12-31T04:33:33.319" classname="Cart">
      <skipped message="/home/dev/shop/shop_test.cc:4&#x0A;"><![CDATA[/home/dev/shop/shop_test.cc:4
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="Tax" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-31T04:33:33.319">
    <testcase name="Rate" file="/home/dev/shop/shop_test.cc" line="5" status="run" result="completed" time="0" timestamp="2026-12-31T04:33:33.319" classname="Tax">
      <failure message="unknown file&#x0A;C++ exception with description &quot;no rate&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "no rate" thrown in the test body.]]></failure>
    </testcase>
  </testsuite>
</testsuites>
