<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="5" skipped="2" tests="12" time="0.229" timestamp="2026-12-31T04:32:15.063689+00:00" hostname="dev"><testcase classname="tests.test_cart" name="test_empty" time="0.001" /><testcase classname="tests.test_cart" name="test_total" time="0.001"><failure message="AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}&#10;  &#10;  Omitting 1 identical items, use -vv to show&#10;  Differing items:&#10;  {'tax': 19} != {'tax': 20}&#10;  Use -v to get more diff">tests/test_cart.py:15: in test_total
    assert {"net": 100, "tax": 19} == {"net": 100, "tax": 20}
E   AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}
E     
E     Omitting 1 identical items, use -vv to show
E     Differing items:
E     {'tax': 19} != {'tax': 20}
E     Use -v to get more diff</failure></testcase><testcase classname="tests.test_cart" name="test_slug[new cart]" time="0.012"><failure message="AssertionError: assert ' ' not in 'new cart'&#10;  &#10;  ' ' is contained here:&#10;    new cart&#10;  ?    +">tests/test_cart.py:20: in test_slug
    assert " " not in name
E   AssertionError: assert ' ' not in 'new cart'
E     
E     ' ' is contained here:
E       new cart
E     ?    +</failure></testcase><testcase classname="tests.test_cart" name="test_slug[old]" time="0.001" /><testcase classname="tests.test_cart" name="test_slug[a - b]" time="0.001"><failure message="AssertionError: assert ' ' not in 'a - b'&#10;  &#10;  ' ' is contained here:&#10;    a - b&#10;  ?  +">tests/test_cart.py:20: in test_slug
    assert " " not in name
E   AssertionError: assert ' ' not in 'a - b'
E     
E     ' ' is contained here:
E       a - b
E     ?  +</failure></testcase><testcase classname="tests.test_cart" name="test_stock" time="0.000"><error message="failed on setup with &quot;OSError: no stock service&quot;">tests/test_cart.py:6: in stock
    raise OSError("no stock service")
E   OSError: no stock service</error></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="later">/home/dev/shop/tests/test_cart.py:27: later</skipped></testcase><testcase classname="tests.test_tax" name="test_total" time="0.001"><failure message="assert 119 == 120">tests/test_tax.py:6: in test_total
    assert 119 == 120
E   assert 119 == 120</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_france" time="0.001"><failure message="LookupError: no rate">shop.py:6: in rate
    return json.loads(text)
           ^^^^^^^^^^^^^^^^
/opt/tools/lib/python3.12/json/__init__.py:346: in loads
    return _default_decoder.decode(s)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/tools/lib/python3.12/json/decoder.py:338: in decode
    obj, end = self.raw_decode(s, idx=_w(s, 0).end())
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/tools/lib/python3.12/json/decoder.py:354: in raw_decode
    obj, end = self.scan_once(s, idx)
               ^^^^^^^^^^^^^^^^^^^^^^
E   json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)

The above exception was the direct cause of the following exception:
tests/test_tax.py:11: in test_france
    assert shop.rate("{") == 20
           ^^^^^^^^^^^^^^
shop.py:8: in rate
    raise LookupError("no rate") from error
E   LookupError: no rate</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_germany" time="0.000" /><testcase classname="tests.test_tax.TestRate" name="test_spain" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_wallet" name="test_total" time="0.010" /></testsuite></testsuites>