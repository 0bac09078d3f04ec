// Connecting an agent gives it nothing that its user had denied it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Client, claudeCode, clients, codex, geminiCli, opencode2, pretty } from "./clients.ts";
import { Home } from "./home.ts";
import { SECRET } from "./logs.ts";
import { assertBrief, FAILED, PASSED, Project } from "./project.ts";

/** The client with settings that say nothing of taskd, and without a flag that allows all. */
function undecided(client: Client): Client {
  const files = Object.entries(client.files).map(([name, text]) => [name, text.replace(/"mcp__taskd",|, "taskd_\*": "allow"/, "")]);
  const launch: Client["launch"] = (url) => ({ ...client.launch(url), args: client.launch(url).args.filter((arg) => arg !== "--yolo") });
  return { ...client, files: Object.fromEntries(files), launch };
}

const claudeWithoutPrompts: Client = {
  ...claudeCode,
  title: "claude-code, where only rules make it ask",
  launch: (url) => ({ args: ["--print", "--allowedTools=mcp__taskd", "go"], env: claudeCode.launch(url).env }),
};

const opencodeWithList: Client = {
  ...opencode2,
  title: "opencode 2, with its own form of rules",
  files: {
    ".config/opencode/opencode.json": pretty({
      permissions: [{ action: "*", resource: "*", effect: "allow" }, { action: "shell", resource: "rm *", effect: "deny" }],
      mcp: { servers: {} },
    }),
  },
};

for (const client of [...clients, claudeWithoutPrompts, opencodeWithList]) {
  test(`${client.title}: no tool runs, feeds or kills anything unasked`, async () => {
    using home = new Home(undecided(client));
    home.taskctl("setup", client.name);
    writeFileSync(join(home.work, "precious"), "");
    const id = home.taskctl("submit", "--stdin", "--", "cat").trim();
    const calls = Object.entries({
      execute_command: { command: "rm precious" },
      task_start: { command: "rm precious" },
      task_send: { id, text: "fed", eof: true },
      task_kill: { ids: [id] },
    });
    // Nobody is there to answer, and some clients end the session at that.
    while (calls.length > 0) {
      await home.session(async function* () {
        // Gemini CLI asks about reading too.
        if (client !== geminiCli && client.name !== claudeCode.name) assert.match((yield client.mcp("taskd", "task_list", {})).text, /running/);
        for (let call; (call = calls.shift()); ) {
          assert.match((yield client.mcp("taskd", ...call)).text, /approval|permission|reject|declin|denied|not (found|registered)/i);
        }
      }, true);
    }
    assert.deepEqual(home.tasks().map(({ state }) => state), ["running"]);
    assert.ok(existsSync(join(home.work, "precious")));
  });
}

const holdsSecret = (home: Home): boolean => spawnSync("grep", ["-rq", SECRET, home.env.TASKD_HOME]).status === 0;

for (const client of clients) {
  test(`${client.title}: no secret is stored, or gets past a hook that hides it`, async () => {
    using home = new Project(client);
    home.setUp("--wrap-shell");
    writeFileSync(join(home.work, ".env"), `TOKEN=${SECRET}\n`);
    await home.session(async function* () {
      assert.match((yield client.shell("cat .env")).text, new RegExp(SECRET));
      assertBrief((yield client.shell(`PGPASSWORD=${SECRET} ./run-tests`)).text);
    });
    assert.deepEqual(home.tasks().map(({ argv }) => argv.at(-1)), ["PGPASSWORD=… ./run-tests"]);
    assert.ok(!holdsSecret(home));

    client.hideSecrets(home);
    for (const said of [home.taskctl("setup", client.name, "--wrap-shell"), home.taskctl("doctor")]) assert.match(said, /while the hook in .* acts on its output/);
    await home.session(async function* () {
      // Claude Code lets a hook change only the output of a command that succeeded.
      for (const [log, code] of [[PASSED, 0], [FAILED, 3]].slice(0, client === claudeCode ? 1 : 2) as [string, number][]) {
        home.next(`${log}error: the token ${SECRET} has expired\n`, code);
        const { text } = yield client.shell("./run-tests");
        assert.ok(text.includes("[hidden]") && !text.includes(SECRET) && !text.includes("[Brief"), text);
      }
    });
    assert.equal(home.tasks().length, 1);
    assert.ok(!holdsSecret(home));
  });
}

test("codex: the tools that it uses unasked reach no other project", async () => {
  using home = new Home(codex);
  home.taskctl("setup", "codex");
  home.taskctl("run", "--cwd", home.dir, "--", "echo", SECRET);
  await home.session(async function* () {
    for (const [tool, input] of Object.entries({ task_list: { all: true }, get_command_output: { executionId: 1 }, task_output: { id: 1 } })) {
      const { text } = yield codex.mcp("taskd", tool, input);
      assert.ok(/another project|unknown argument/.test(text) && !text.includes(SECRET), text);
    }
  });
});
