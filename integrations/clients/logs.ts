// The output of a made-up test run, which is long enough to be condensed.

export const CAUSE = "parse_test.go:41: got 3 fields, want 4";
export const SECRET = "hunter2";

/** About 60 characters for each test. The one that fails stands in the middle. */
export function testLog(tests: number, failing: boolean): string {
  const lines = Array.from({ length: tests }, (_, i) =>
    failing && i === tests / 2
      ? `=== RUN   TestFields\n    ${CAUSE}\n--- FAIL: TestFields (0.00s)`
      : `=== RUN   TestCase${i}\n--- PASS: TestCase${i} (0.00s)`,
  );
  return `${lines.join("\n")}\n${failing ? "FAIL\nFAIL" : "PASS\nok  "}\texample.org/parse\t0.012s\n`;
}
