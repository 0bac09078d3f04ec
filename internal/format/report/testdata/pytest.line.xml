<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="5" skipped="2" tests="12" time="0.144" timestamp="2026-12-31T04:32:18.707052+00:00" hostname="dev"><testcase classname="tests.test_cart" name="test_empty" time="0.005" /><testcase classname="tests.test_cart" name="test_total" time="0.005"><failure message="AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}&#10;  &#10;  Omitting 1 identical items, use -vv to show&#10;  Differing items:&#10;  {'tax': 19} != {'tax': 20}&#10;  Use -v to get more diff">E   AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}
      
      Omitting 1 identical items, use -vv to show
      Differing items:
      {'tax': 19} != {'tax': 20}
      Use -v to get more diff</failure></testcase><testcase classname="tests.test_cart" name="test_slug[new cart]" time="0.001"><failure message="AssertionError: assert ' ' not in 'new cart'&#10;  &#10;  ' ' is contained here:&#10;    new cart&#10;  ?    +">E   AssertionError: assert ' ' not in 'new cart'
      
      ' ' is contained here:
        new cart
      ?    +</failure></testcase><testcase classname="tests.test_cart" name="test_slug[old]" time="0.000" /><testcase classname="tests.test_cart" name="test_slug[a - b]" time="0.001"><failure message="AssertionError: assert ' ' not in 'a - b'&#10;  &#10;  ' ' is contained here:&#10;    a - b&#10;  ?  +">E   AssertionError: assert ' ' not in 'a - b'
      
      ' ' is contained here:
        a - b
      ?  +</failure></testcase><testcase classname="tests.test_cart" name="test_stock" time="0.001"><error message="failed on setup with &quot;OSError: no stock service&quot;">E   OSError: no stock service</error></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="later">/home/dev/shop/tests/test_cart.py:27: later</skipped></testcase><testcase classname="tests.test_tax" name="test_total" time="0.001"><failure message="assert 119 == 120">E   assert 119 == 120</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_france" time="0.000"><failure message="LookupError: no rate">E   json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)

The above exception was the direct cause of the following exception:
E   LookupError: no rate</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_germany" time="0.001" /><testcase classname="tests.test_tax.TestRate" name="test_spain" time="0.001"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_wallet" name="test_total" time="0.000" /></testsuite></testsuites>