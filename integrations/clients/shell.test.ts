// `taskctl setup CLIENT --wrap-shell`, and the three faults that filters of its kind are known for.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Client, claudeCode, clients, codex, codexScript, codexWithScripts, geminiCli, opencode, pretty } from "./clients.ts";
import { CODEX_CONFIG, Home } from "./home.ts";
import { CAUSE, testLog } from "./logs.ts";

const FAILED = testLog(100, true);
const PASSED = testLog(100, false);

/** In its folder, `./run-tests` prints the file `log` and exits with the code in the file `code`. */
class Project extends Home {
  constructor(client: Client) {
    super(client);
    writeFileSync(join(this.work, "run-tests"), "#!/bin/sh\ncat ~/log; exit $(cat ~/code)\n", { mode: 0o755 });
    this.next(FAILED, 3);
  }

  next(log: string, code: number): void {
    this.write("log", log);
    this.write("code", String(code));
  }
}

function assertBrief(text: string): void {
  assert.ok(text.includes("[Brief") && text.includes(CAUSE) && text.length < 1500, text);
}

function keptFile(text: string): string {
  return readFileSync(/\/\S+\/taskd-\d+\.output/.exec(text)?.[0] ?? assert.fail(text), "utf8");
}

const withoutIds = (text: string): string => text.replace(/(Chunk ID|Wall time|PGID): .*/g, "");

for (const client of clients) {
  test(`${client.name}: permissions and sandbox stay the client's`, async () => {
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
      // Its sandbox shuts the daemon out.
      if (client === claudeCode) assert.ok(keptFile(text).endsWith(FAILED));
    });
    assert.ok(existsSync(join(home.work, "precious")));
    assert.equal(existsSync(join(home.dir, "outside")), client === geminiCli || client === opencode, "only Claude Code and Codex have a sandbox here");
    assert.deepEqual(home.tasks().filter(({ state }) => state !== "imported"), []);
  });

  test(`${client.name}: only what the model reads changes`, async () => {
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

    if (client === codex) trustOtherHook(home);
    home.write("hook.log", "");
    await home.session(async function* () {
      const failure = yield client.shell("./run-tests");
      assertBrief(failure.text);
      assert.match(failure.text, /code:? 3/i);

      home.next(PASSED, 0);
      const success = yield client.shell("./run-tests");
      assert.ok(success.text.includes("[Brief") && !success.isError, success.text);

      // The command ends only once the line was read, so a filter that waited for its end would fail.
      const shown = yield* client.background("echo listen''ing; until [ -e ~/stop ]; do sleep 0.1; done");
      home.write("stop", "");
      assert.match(shown, /listening/);
    });
    const seen = home.read("hook.log").trim().split("\n").map((line) => JSON.stringify(JSON.parse(line)));
    const event = seen.find((line) => line.includes("./run-tests")) ?? assert.fail("the user's hook did not run");
    // In Claude Code the output is replaced before any hook runs.
    if (client !== claudeCode) assert.ok(event.includes(JSON.stringify(FAILED.trim()).slice(1, -1)), event);
  });

  test(`${client.name}: nothing is hidden for good`, async () => {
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

      // No daemon can start where its home is a file.
      home.next(FAILED, 3);
      home.taskctl("shutdown");
      renameSync(home.env.TASKD_HOME, `${home.env.TASKD_HOME}.away`);
      writeFileSync(home.env.TASKD_HOME, "");
      const alone = (yield client.shell("./run-tests")).text;
      rmSync(home.env.TASKD_HOME);
      assertBrief(alone);
      assert.equal(keptFile(alone).trim(), FAILED.trim());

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
  assert.equal(home.tasks().length, 2);
});

/** Does what a user does in Codex's /hooks. */
function trustOtherHook(home: Home): void {
  const [hook] = JSON.parse(home.read(".codex/hooks.json")).hooks.PostToolUse[0].hooks;
  const identity = { event_name: "post_tool_use", hooks: [{ async: false, command: hook.command, timeout: 600, type: hook.type }] };
  const key = `${home.dir}/.codex/hooks.json:post_tool_use:0:0`;
  home.write(CODEX_CONFIG, `${home.read(CODEX_CONFIG)}\n[hooks.state."${key}"]\ntrusted_hash = "sha256:${hash("sha256", JSON.stringify(identity))}"\n`);
}
