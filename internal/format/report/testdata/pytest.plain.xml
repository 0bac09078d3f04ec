<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="5" skipped="2" tests="12" time="0.309" timestamp="2026-12-31T04:32:13.492751+00:00" hostname="dev"><testcase classname="tests.test_cart" name="test_empty" time="0.001" /><testcase classname="tests.test_cart" name="test_total" time="0.002"><failure message="AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}&#10;  &#10;  Omitting 1 identical items, use -vv to show&#10;  Differing items:&#10;  {'tax': 19} != {'tax': 20}&#10;  Use -v to get more diff">def test_total():
        print("PRINT opened the cart")
&gt;       assert {"net": 100, "tax": 19} == {"net": 100, "tax": 20}
E       AssertionError: assert {'net': 100, 'tax': 19} == {'net': 100, 'tax': 20}
E         
E         Omitting 1 identical items, use -vv to show
E         Differing items:
E         {'tax': 19} != {'tax': 20}
E         Use -v to get more diff

tests/test_cart.py:15: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_slug[new cart]" time="0.002"><failure message="AssertionError: assert ' ' not in 'new cart'&#10;  &#10;  ' ' is contained here:&#10;    new cart&#10;  ?    +">name = 'new cart'

    @pytest.mark.parametrize("name", ["new cart", "old", "a - b"])
    def test_slug(name):
&gt;       assert " " not in name
E       AssertionError: assert ' ' not in 'new cart'
E         
E         ' ' is contained here:
E           new cart
E         ?    +

tests/test_cart.py:20: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_slug[old]" time="0.001" /><testcase classname="tests.test_cart" name="test_slug[a - b]" time="0.001"><failure message="AssertionError: assert ' ' not in 'a - b'&#10;  &#10;  ' ' is contained here:&#10;    a - b&#10;  ?  +">name = 'a - b'

    @pytest.mark.parametrize("name", ["new cart", "old", "a - b"])
    def test_slug(name):
&gt;       assert " " not in name
E       AssertionError: assert ' ' not in 'a - b'
E         
E         ' ' is contained here:
E           a - b
E         ?  +

tests/test_cart.py:20: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_stock" time="0.001"><error message="failed on setup with &quot;OSError: no stock service&quot;">@pytest.fixture
    def stock():
&gt;       raise OSError("no stock service")
E       OSError: no stock service

tests/test_cart.py:6: OSError</error></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="later">/home/dev/shop/tests/test_cart.py:27: later</skipped></testcase><testcase classname="tests.test_tax" name="test_total" time="0.003"><failure message="assert 119 == 120">def test_total():
&gt;       assert 119 == 120
E       assert 119 == 120

tests/test_tax.py:6: AssertionError</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_france" time="0.002"><failure message="LookupError: no rate">text = '{'

    def rate(text):
        try:
&gt;           return json.loads(text)
                   ^^^^^^^^^^^^^^^^

shop.py:6: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
/opt/tools/lib/python3.12/json/__init__.py:346: in loads
    return _default_decoder.decode(s)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/tools/lib/python3.12/json/decoder.py:338: in decode
    obj, end = self.raw_decode(s, idx=_w(s, 0).end())
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;json.decoder.JSONDecoder object at 0x7fa509088890&gt;, s = '{', idx = 0

    def raw_decode(self, s, idx=0):
        """Decode a JSON document from ``s`` (a ``str`` beginning with
        a JSON document) and return a 2-tuple of the Python
        representation and the index in ``s`` where the document ended.
    
        This can be used to decode a JSON document from a string that may
        have extraneous data at the end.
    
        """
        try:
&gt;           obj, end = self.scan_once(s, idx)
                       ^^^^^^^^^^^^^^^^^^^^^^
E           json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)

/opt/tools/lib/python3.12/json/decoder.py:354: JSONDecodeError

The above exception was the direct cause of the following exception:

self = &lt;test_tax.TestRate object at 0x7fa508cd5820&gt;

    def test_france(self):
&gt;       assert shop.rate("{") == 20
               ^^^^^^^^^^^^^^

tests/test_tax.py:11: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

text = '{'

    def rate(text):
        try:
            return json.loads(text)
        except ValueError as error:
&gt;           raise LookupError("no rate") from error
E           LookupError: no rate

shop.py:8: LookupError</failure></testcase><testcase classname="tests.test_tax.TestRate" name="test_germany" time="0.000" /><testcase classname="tests.test_tax.TestRate" name="test_spain" time="0.001"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_wallet" name="test_total" time="0.004" /></testsuite></testsuites>