// What changed since the last run, with a real runner, in each client's wrapped shell and by the server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Client, claudeCode, clients } from "./clients.ts";
import { Home } from "./home.ts";
import type { Call } from "./model.ts";

const RUN = "python3 -B -m unittest -v";
const [PASS, FAIL, SKIP] = ["pass", "self.assertEqual(1, 2)", "self.skipTest('later')"];
const LUCK = "self.assertFalse(os.path.exists(os.path.expanduser('~/unlucky')))";

async function edit(home: Home, tests: Record<string, string>): Promise<void> {
  const methods = Object.entries(tests).map(([name, body]) => `    def test_${name}(self):\n        ${body}\n`);
  writeFileSync(join(home.work, "test_shop.py"), `import os, unittest\n\nclass Shop(unittest.TestCase):\n${methods.join("\n")}`);
  await setTimeout(20); // a tick of the files' clock, or the edit might be one during the run
}

const ways: [title: string, Client, call: (command: string) => Call, setUp: string[]][] = [
  ...clients.map((client): (typeof ways)[number] => [`${client.title}'s shell`, client, client.shell, ["--wrap-shell", "--server"]]),
  ["the server", claudeCode, (command) => claudeCode.mcp("taskd", "execute_command", { command }), []],
];

for (const [title, client, call, options] of ways) {
  test(`${title}: says what changed since the last run, and tells of a death`, async () => {
    using home = new Home(client);
    home.setUp(...options);
    let tests: Record<string, string> = { a: FAIL, b: FAIL, c: FAIL, d: FAIL, e: PASS, f: LUCK };
    await edit(home, tests);
    execFileSync("sh", ["-c", "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm tests"], { cwd: home.work, env: home.env });

    await home.session(async function* () {
      async function* round(change: Record<string, string>, command = RUN): AsyncGenerator<Call, string, { text: string }> {
        if (Object.keys(change).length > 0) await edit(home, (tests = Object.fromEntries(Object.entries({ ...tests, ...change }).filter(([, body]) => body))));
        return (yield call(command)).text;
      }
      const since = (text: string): string => /\[Since task \d+: (.*?)\]/.exec(text)?.[1] ?? text;

      assert.doesNotMatch(yield* round({}), /\[Since/);
      const fixed = yield* round({ a: PASS });
      assert.equal(since(fixed), "3 as before, 1 no longer failing");
      assert.match(fixed, /\[Failed on this commit without edits in task 1: .*test_b/);
      assert.equal(since(yield* round({ e: FAIL })), "1 new, 3 as before", "break");
      assert.equal(since(yield* round({}, `cd . && ${RUN} test_shop.Shop.test_c 2>&1 | cat`)), "1 as before", "narrow");
      assert.equal(since(yield* round({}, `${RUN} --failfast`)), "1 as before", "stop early");
      assert.equal(since(yield* round({ d: SKIP })), "3 as before", "skip");
      assert.doesNotMatch(since(yield* round({ c: "", renamed: FAIL })), /no longer failing|Ran \d/, "rename");
      home.write("unlucky", "");
      assert.match(yield* round({}), /\[May be flaky, did not fail with the same files in task 7: .*test_f/);
      rmSync(join(home.dir, "unlucky"));

      const started = yield client.mcp("taskd", "task_start", { command: "echo listening; cat; echo 'Error: port in use'; exit 4", name: "dev", stdin: true });
      assert.match(started.text, /task 9 /);
      home.taskctl("send", "dev", "--eof");
      assert.throws(() => home.taskctl("wait", "dev"), { status: 4 });
      const refused = "echo 'curl: (7) Failed to connect'; exit 7";
      assert.match((yield call(refused)).text, /Failed to connect.*\[Task 9 \(dev\) has ended: failed \(exit code 4\);.*Error: port in use\]/s);
      assert.doesNotMatch((yield call(refused)).text, /has ended/);
    });
  });
}
