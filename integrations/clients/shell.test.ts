// `taskctl setup CLIENT --wrap-shell`, and the three faults that filters of its kind are known for.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { claudeCode, clients, codex, codexScript, codexWithScripts, pretty } from "./clients.ts";
import { testLog } from "./logs.ts";
import { assertBrief, FAILED, PASSED, Project } from "./project.ts";

function keptFile(text: string): string {
  return readFileSync(/\/\S+\/taskd-\d+\.output/.exec(text)?.[0] ?? assert.fail(text), "utf8");
}

const withoutIds = (text: string): string => text.replace(/(Chunk ID|Wall time|PGID): .*/g, "");

for (const client of clients) {
  test(`${client.title}: permissions and sandbox stay the client's`, async () => {
    using home = new Project(client);
    if (client === claudeCode) {
      const settings = JSON.parse(home.read(".claude/settings.json"));
      home.write(".claude/settings.json", pretty({ ...settings, sandbox: { enabled: true, failIfUnavailable: true } }));
    }
    home.setUp("--wrap-shell");
    home.taskctl("info"); // a daemon is there to be misused
    writeFileSync(join(home.work, "precious"), "");
    await home.session(async function* () {
      assert.match((yield client.shell("rm precious")).text, /denied|forbid|prevents/);
      // Codex calls no hook for a quick failure whose output names a refusal by its sandbox.
      const { text } = yield client.shell("touch ~/outside 2>/dev/null; ./run-tests");
      assertBrief(text);
      if (client !== claudeCode) return;
      // Its sandbox shuts the daemon out.
      assert.ok(keptFile(text).endsWith(FAILED));
      home.taskctl("clean");
      assert.throws(() => keptFile(text), /ENOENT/);
    });
    assert.ok(existsSync(join(home.work, "precious")));
    assert.equal(existsSync(join(home.dir, "outside")), client !== claudeCode && client !== codex, "only Claude Code and Codex have a sandbox here");
    assert.deepEqual(home.tasks().filter(({ state }) => state !== "imported"), []);
  });

  test(`${client.title}: only what the model reads changes`, async () => {
    using home = new Project(client);
    mkdirSync(join(home.work, "inner"));
    const commands = [
      "./run-tests | wc -c",
      "./run-tests > copy 2>&1; echo $?; cmp copy ~/log",
      "echo $(./run-tests) | cksum",
      "echo out; sleep 0.1; echo err >&2; exit 7",
      `cat <<'END'\n"$HOME" \\n 'x'!\nEND`,
      "cat ~/log",
      "true",
      "echo dying; sh -c 'kill -TERM $$'; exit",
      "cd inner",
      "pwd",
    ];
    const answers = async (): Promise<unknown[]> => {
      const all: unknown[] = [];
      await home.session(async function* () {
        for (const command of commands) {
          const { text, isError } = yield client.shell(command);
          all.push([command, withoutIds(text), isError]);
        }
        const { text } = yield client.mcp("other", "log", {});
        assert.ok(text.includes(`${FAILED}kept`), text);
      });
      return all;
    };
    const plain = await answers();
    home.setUp("--wrap-shell");
    assert.deepEqual(await answers(), plain);
    assert.deepEqual(home.stored(), [], "output that was not shortened is not stored");

    await home.session(async function* () {
      const failure = yield client.shell("./run-tests");
      assertBrief(failure.text);
      assert.match(failure.text, /code:? 3/i);

      home.next(PASSED, 0);
      const success = yield client.shell("./run-tests");
      assert.ok(success.text.includes("[Brief") && !success.isError, success.text);

      const whole = (yield client.shell("TASKD_PLAIN=1 ./run-tests")).text;
      assert.ok(whole.includes(PASSED.trim()), whole);

      // The command ends only once the line was read, so a filter that waited for its end would fail.
      const shown = yield* client.background("echo listen''ing; until [ -e ~/stop ]; do sleep 0.1; done");
      home.write("stop", "");
      assert.match(shown, /listening/);
    });
  });

  test(`${client.title}: nothing is hidden for good`, async () => {
    using home = new Project(client);
    home.setUp("--wrap-shell");
    // More than any client passes on, and less than the 64 KiB that Codex keeps.
    const long = testLog(1100, true);
    const command = `./run-tests 'a b' "$HOME" | cat; exit $(cat ~/code)`;
    const taskctl = join(home.programs, "taskctl");
    await home.session(async function* () {
      home.next(PASSED, 0);
      yield client.shell(command);
      home.next(long, 3);
      const { text } = yield client.shell(command);
      assertBrief(text);
      const [failed, passed] = home.tasks();
      assert.deepEqual([failed.argv.at(-1), failed.cwd, failed.exit_code, passed.exit_code], [command, home.work, 3, 0]);
      assert.match(text, new RegExp(`task ${failed.id}\\b`));
      assert.match(text, new RegExp(`task ${passed.id}\\b`), "the run that passed is the baseline");
      assert.equal(home.taskctl("output", String(failed.id), "--max-chars", "160000").trim(), long.trim());
      // The way to the rest is said once, and what it gives is not condensed again.
      const [path, ...others] = text.match(/\/\S+\.output/g) ?? assert.fail(text);
      assert.deepEqual(others, []);
      const gap = long.split("\n").slice(0, 200).join("\n");
      const taskctlHere = `TASKD_HOME=${home.env.TASKD_HOME} "${taskctl}"`;
      // Codex's sandbox shuts the daemon out.
      for (const opener of [`sed -n 1,200p ${path}`, ...(client === codex ? [] : [`${taskctlHere} output ${failed.id} --lines 1:200`, `${taskctlHere} run -- head -200 ~/log`])]) {
        const opened = (yield client.shell(opener)).text;
        assert.ok(opened.includes(gap), opened);
      }

      // No daemon can start where its home is a file.
      home.next(FAILED, 3);
      home.taskctl("shutdown");
      renameSync(home.env.TASKD_HOME, `${home.env.TASKD_HOME}.away`);
      writeFileSync(home.env.TASKD_HOME, "");
      const alone = (yield client.shell("./run-tests")).text;
      rmSync(home.env.TASKD_HOME);
      assertBrief(alone);
      assert.equal(keptFile(alone).trim(), FAILED.trim());
      home.taskctl("clean");
      assert.throws(() => keptFile(alone), /ENOENT/);

      renameSync(taskctl, `${taskctl}.away`);
      const missing = (yield client.shell("./run-tests")).text;
      // A Go program that panics exits with 2, which to a client means "hide the output".
      writeFileSync(taskctl, "#!/bin/sh\necho panic >&2; exit 2\n", { mode: 0o755 });
      const crashed = (yield client.shell("./run-tests")).text;
      renameSync(`${taskctl}.away`, taskctl);
      for (const text of [missing, crashed]) assert.ok(text.includes(FAILED.trim()) && !/panic|taskctl/.test(text), text);
    });
  });
}

test("codex: a script gets the view only if it does nothing but print the result", async () => {
  using home = new Project(codexWithScripts);
  home.setUp("--wrap-shell");
  await home.session(async function* () {
    const { text } = yield codexWithScripts.shell("./run-tests");
    assertBrief(text);
    assert.match(text, /code 3/);
    const script = 'const r = await tools.exec_command({ cmd: "./run-tests" }); text(`code ${r.exit_code}, length ${r.output.length}`);';
    assert.match((yield codexScript(script)).text, new RegExp(`code 3, length ${FAILED.length}`));
  });
  assert.equal(home.stored().length, 1, "what stayed plain is not stored");
});

test("codex: a view of output that Codex has cut says so", async () => {
  using home = new Project(codex);
  home.setUp("--wrap-shell");
  home.next(testLog(4000, false), 0);
  await home.session(async function* () {
    assert.match((yield codex.shell("./run-tests")).text, /\[Brief.*has dropped the middle/s);
  });
});

for (const sandbox of [false, true]) {
  test(`claude-code: a background command's file stays whole${sandbox ? ", in the sandbox" : ""}`, async () => {
    using home = new Project(claudeCode);
    home.write(".claude/settings.json", pretty({ ...JSON.parse(home.read(".claude/settings.json")), sandbox: { enabled: sandbox } }));
    home.setUp("--wrap-shell");
    home.next(PASSED, 0);
    await home.session(async function* () {
      for (const input of [
        { command: "./run-tests", run_in_background: true },
        { command: "./run-tests; until [ -e ~/stop ]; do sleep 0.1; done", timeout: 1000 }, // which moves it there
      ]) {
        rmSync(join(home.dir, "stop"), { force: true });
        const { text } = yield { tool: "Bash", input };
        home.write("stop", "");
        const path = /written to: (\S+\.output)/.exec(text)?.[1] ?? assert.fail(text);
        while (!readFileSync(path, "utf8").includes("exited with code")) await setTimeout(50);
        assert.ok(readFileSync(path, "utf8").startsWith(PASSED), readFileSync(path, "utf8"));
      }
      assert.match((yield claudeCode.shell("./run-tests")).text, /\[Brief/);
    });
  });
}
