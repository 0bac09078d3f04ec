<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="2" time="0.131" timestamp="2026-12-31T04:32:20.011557+00:00" hostname="dev"><testcase classname="tests.test_cart" name="test_empty" time="0.001" /><testcase classname="tests.test_cart" name="test_total" time="0.001"><failure message="AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}&#10;  &#10;  Omitting 1 identical items, use -vv to show&#10;  Differing items:&#10;  {'tax': 19} != {'tax': 20}&#10;  Use -v to get more diff">def test_total():
        print("PRINT opened the cart")
&gt;       assert {"net": 100, "tax": 19} == {"net": 100, "tax": 20}
E       AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}
E         
E         Omitting 1 identical items, use -vv to show
E         Differing items:
E         {'tax': 19} != {'tax': 20}
E         Use -v to get more diff

tests/test_cart.py:15: AssertionError</failure></testcase></testsuite></testsuites>