<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.CartTest" time="0.001" tests="4" errors="1" skipped="1" failures="1">
  <properties>
  </properties>
  <testcase name="rate" classname="shop.CartTest" time="0">
    <error message="For input string: &quot;20%&quot;" type="java.lang.NumberFormatException">java.lang.NumberFormatException: For input string: "20%"
	at shop.CartTest.rate(CartTest.java:6)
</error>
  </testcase>
  <testcase name="empty" classname="shop.CartTest" time="0"/>
  <testcase name="later" classname="shop.CartTest" time="0">
    <skipped/>
  </testcase>
  <testcase name="total" classname="shop.CartTest" time="0.001">
    <failure message="expected:&lt;120&gt; but was:&lt;119&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<120> but was:<119>
	at shop.CartTest.total(CartTest.java:5)
]]></failure>
  </testcase>
</testsuite><?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="shop.WalletTest" time="0.087" tests="1" errors="0" skipped="0" failures="0">
  <properties>
  </properties>
  <testcase name="total" classname="shop.WalletTest" time="0"/>
</testsuite>