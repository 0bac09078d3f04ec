<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.037456" disabled="0" errors="0" tests="5" failures="3" skipped="1" hostname="dev">
		<testcase name="is empty" time="0.012074" classname="test"/>
		<testsuite name="total" time="0.013850" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="dev">
			<testcase name="adds the tax" time="0.013073" classname="test" failure="Expected values to be strictly deep-equal:+ actual - expected  {    net: 100,+   tax: 19-   tax: 20  }">
				<failure type="testCodeFailure" message="Expected values to be strictly deep-equal:+ actual - expected  {    net: 100,+   tax: 19-   tax: 20  }">
Error [ERR_TEST_FAILURE]: Expected values to be strictly deep-equal:
+ actual - expected

  {
    net: 100,
+   tax: 19
-   tax: 20
  }
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  + actual - expected
  
    {
      net: 100,
  +   tax: 19
  -   tax: 20
    }
      at Object.toEqual (/home/dev/shop/test/cart.test.js:1:114)
      at TestContext.&lt;anonymous> (/home/dev/shop/test/cart.test.js:7:37)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9 {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: { net: 100, tax: 19 },
    expected: { net: 100, tax: 20 },
    operator: 'deepStrictEqual'
  }
}
				</failure>
			</testcase>
			<testcase name="is rounded" time="0.000196" classname="test"/>
		</testsuite>
		<testcase name="has a slug for new cart" time="0.008771" classname="test" failure="Expected values to be strictly deep-equal:1 !== 2">
			<failure type="testCodeFailure" message="Expected values to be strictly deep-equal:1 !== 2">
[Error [ERR_TEST_FAILURE]: Expected values to be strictly deep-equal:

1 !== 2
] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  
  1 !== 2
  
      at Object.toEqual (/home/dev/shop/test/cart.test.js:1:114)
      at TestContext.&lt;anonymous> (/home/dev/shop/test/cart.test.js:12:54)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 1,
    expected: 2,
    operator: 'deepStrictEqual'
  }
}
			</failure>
		</testcase>
		<testcase name="has a slug for big cart" time="0.000352" classname="test" failure="Expected values to be strictly deep-equal:1 !== 2">
			<failure type="testCodeFailure" message="Expected values to be strictly deep-equal:1 !== 2">
[Error [ERR_TEST_FAILURE]: Expected values to be strictly deep-equal:

1 !== 2
] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly deep-equal:
  
  1 !== 2
  
      at Object.toEqual (/home/dev/shop/test/cart.test.js:1:114)
      at TestContext.&lt;anonymous> (/home/dev/shop/test/cart.test.js:12:54)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 1,
    expected: 2,
    operator: 'deepStrictEqual'
  }
}
			</failure>
		</testcase>
		<testcase name="ships later" time="0.000166" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="knows France" time="0.006055" classname="test" failure="Cannot read properties of undefined (reading 'percent')">
		<failure type="testCodeFailure" message="Cannot read properties of undefined (reading 'percent')">
Error [ERR_TEST_FAILURE]: Cannot read properties of undefined (reading 'percent')
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: TypeError [Error]: Cannot read properties of undefined (reading 'percent')
      at rate (/home/dev/shop/test/tax.test.js:2:41)
      at TestContext.&lt;anonymous> (/home/dev/shop/test/tax.test.js:3:30)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8)
}
		</failure>
	</testcase>
	<testcase name="knows Germany" time="0.000246" classname="test"/>
	<testsuite name="wallet" time="0.008553" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="dev">
		<testcase name="is empty" time="0.005609" classname="test"/>
	</testsuite>
	<!-- tests 9 -->
	<!-- suites 3 -->
	<!-- pass 4 -->
	<!-- fail 4 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 1311.993886 -->
</testsuites>
