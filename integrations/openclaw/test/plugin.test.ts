// Both hooks, called as OpenClaw calls them, against the real taskctl.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import manifest from "../openclaw.plugin.json" with { type: "json" };
import plugin from "../src/index.ts";
import type { ToolResult } from "../src/result.ts";
import type { Config, Kind } from "../src/settings.ts";
import { countedTaskctl, GAP, lines, PLUGIN, PROSE, SAMPLES, script, TASKCTL } from "./samples.ts";

const scratch = fs.mkdtempSync(join(tmpdir(), "taskd-plugin-"));
after(() => fs.rmSync(scratch, { recursive: true }));
process.env.TASKD_HOME = scratch;
delete process.env.TASKD_CONFIG;
delete process.env.TASK_MAX_OUTPUT_LENGTH;

const DIFF = SAMPLES.gitDiff;
const text = (text: string) => ({ type: "text", text });
const taskctl = (args: string[], input = "") => execFileSync(TASKCTL, args, { input, encoding: "utf8" });
const view = (input: string, ...flags: string[]): string => JSON.parse(taskctl(["condense", "--json", ...flags], input)).content;

type Result = ToolResult & { extra?: number };
type Call = { toolName?: string; toolCallId?: string; args?: object };
type Handler = (event: object) => any;

/** Registers the plugin, with the view `auto` unless told otherwise. Each hook gives the new result, or undefined if it left it alone. */
function load(config: Config = {}, entries: object = { taskd: {} }, copy = plugin) {
  const { path, calls } = countedTaskctl(fs.mkdtempSync(join(scratch, "bin-")));
  const warnings: string[] = [];
  const handlers: Record<string, Handler> = {};
  copy.register({
    id: "taskd",
    config: { plugins: { entries } },
    pluginConfig: { taskctlPath: path, timeoutMs: 60_000, view: "auto", ...config },
    logger: { warn: (warning: string) => warnings.push(warning) },
    registerAgentToolResultMiddleware: (handler: Handler) => (handlers.middleware = handler),
    on: (name: string, handler: Handler) => (handlers[name] = handler),
  } as unknown as OpenClawPluginApi);

  const event = (call?: Call) => ({ toolName: "exec", toolCallId: randomUUID(), args: {}, ...call });
  return {
    warnings,
    calls,
    handlers,
    middleware: async (result: Result, call?: Call) => (await handlers.middleware({ ...event(call), result }))?.result,
    tool_result_persist: (result: Result, call?: Call) =>
      handlers.tool_result_persist({ ...event(call), message: { role: "toolResult", ...result } })?.message,
  };
}

for (const hook of ["middleware", "tool_result_persist"] as const) {
  describe(hook, () => {
    const condensed = async (content: string, config?: Config) => (await load(config)[hook]({ content }))?.content;

    for (const [kind, output] of Object.entries(SAMPLES)) {
      test(`${kind} becomes taskctl's view, unless it is switched off`, async () => {
        assert.match(view(output), GAP);
        assert.equal(await condensed(output), view(output));
        const host = load({ [kind]: { enabled: false } });
        assert.equal(await host[hook]({ content: output }), undefined);
        assert.deepEqual(host.warnings, []);
      });
    }

    test("text parts are joined, and other parts and fields are kept", async () => {
      const image = { type: "image", mimeType: "image/png", data: "AAAA" };
      const [start, end] = DIFF.split("\n+item 200\n");
      const result = { content: [image, text(start), image, text(`+item 200\n${end}`)], details: { cwd: "/" }, extra: 1 };
      const original = structuredClone(result);
      const { content, details, extra } = await load()[hook](result);
      assert.deepEqual({ content, details, extra }, { ...original, content: [image, text(view(DIFF)), image] });
      assert.deepEqual(result, original);
    });

    test("only exec and bash are condensed", async () => {
      const host = load();
      for (const toolName of ["exec", "bash", "Bash"]) assert.ok(await host[hook]({ content: DIFF }, { toolName }));
      for (const toolName of ["read", "process"]) assert.equal(await host[hook]({ content: DIFF }, { toolName }), undefined);
    });

    test("under 200 characters taskctl is not asked", async () => {
      const host = load();
      for (const content of ["", [], "x".repeat(199), "🙂".repeat(199)]) assert.equal(await host[hook]({ content }), undefined);
      assert.equal(host.calls(), 0);
      await host[hook]({ content: "x".repeat(200) });
      assert.equal(host.calls(), 1);
    });

    test("output of no known kind is unchanged, even past the character limit", async () => {
      const host = load();
      for (const content of [PROSE, PROSE.repeat(10)]) assert.equal(await host[hook]({ content }), undefined);
      assert.deepEqual(host.warnings, []);
    });

    test("OpenClaw's notes around the output are kept", async () => {
      const output = SAMPLES.grep.trim();
      const exited = `${output}\n\n(Command exited with code 2)`;
      const failed = await load()[hook]({ content: `Warning: slow\n\n${exited}`, details: { aggregated: exited, exitCode: 2 } });
      assert.equal(failed.content, `Warning: slow\n\n${view(output, "--exit-code=2")}\n\n(Command exited with code 2)`);
      const late = await load()[hook]({ content: `${output}\n\nCommand timed out.`, details: { aggregated: output, exitCode: null } });
      assert.equal(late.content, `${view(output)}\n\nCommand timed out.`);
    });

    test("notes are found in the text when the details are missing", async () => {
      const output = SAMPLES.grep.trim();
      const start = "[earlier output was discarded at the retention cap and cannot be recovered]\n\n";
      for (const end of [
        "\n\n(Command exited with code 2)",
        "\n\n[Showing lines 1-300 of 900. Full output: /tmp/bash.log]\n\nCommand exited with code 2",
        "\n\nCommand timed out after 5 seconds",
      ]) {
        assert.equal(await condensed(start + output + end), start + view(output) + end);
      }
    });

    test("a failure is a hint, whether the details or the text tell of it", async () => {
      const host = load({ taskctlPath: script(scratch, "hints", `printf '{"view":"build","content":"%s"}' "$*"`) });
      for (const result of [{ content: DIFF, details: { exitCode: 3 } }, { content: `${DIFF}\n\n(Command exited with code 3)` }]) {
        assert.match((await host[hook](result)).content, /--exit-code=3/);
      }
    });

    test("maxChars bounds the view", async () => {
      const content = await condensed(DIFF, { maxChars: 400 });
      assert.equal(content, view(DIFF, "--max-chars=400"));
      assert.ok(content.length <= 400);
    });

    test("a view that is no shorter than the output is not used", async () => {
      const ofLength = (n: number) => ({ taskctlPath: script(scratch, "sized", `printf '{"view":"build","content":"%${n}s"}' ''`) });
      assert.equal(await condensed(PROSE, ofLength(PROSE.length)), undefined);
      assert.equal(await condensed(PROSE, ofLength(PROSE.length - 1)), " ".repeat(PROSE.length - 1));
    });

    test("with keep, the command that the view names gives the omitted lines", async (t) => {
      t.after(() => taskctl(["shutdown"]));
      const content = await condensed(DIFF, { keep: true });
      const [, first, last] = /truncated by taskd: (\d+)-(\d+)/.exec(content)!;
      const [, id] = /taskctl output (\d+) --lines A:B/.exec(content)!;
      const omitted = DIFF.split("\n").slice(Number(first) - 1, Number(last));
      assert.equal(taskctl(["output", id, "--lines", `${first}:${last}`]), `${omitted.join("\n")}\n`);
    });

    test("with keep, a view that omits no line names no command", async (t) => {
      t.after(() => taskctl(["shutdown"]));
      const whole = view(DIFF, "--set=condense.git_diff.head_lines=500");
      assert.doesNotMatch(whole, GAP);
      assert.equal(await condensed(DIFF, { keep: true, gitDiff: { headLines: 500 } }), whole);
    });

    test("a view is not condensed again", async () => {
      const host = load({ gitDiff: { headLines: 5 } });
      for (const output of Object.values(SAMPLES)) assert.equal(await host[hook]({ content: view(output) }), undefined);
      assert.equal(host.calls(), 0);
    });

    const failures: Record<string, [Config, RegExp]> = {
      "is missing": [{ taskctlPath: join(scratch, "absent") }, /was not found/],
      "is not executable": [{ taskctlPath: join(PLUGIN, "package.json") }, /EACCES/],
      "is slow": [{ taskctlPath: script(scratch, "slow", "trap '' TERM; exec sleep 600"), timeoutMs: 50 }, /took over 50 ms/],
      "crashes": [{ taskctlPath: script(scratch, "crash", "cat >/dev/null; kill -KILL $$") }, /SIGKILL/],
      "refuses a setting": [{ grep: { maxMatches: -1 } }, /exited with 125: .*max_matches/s],
      "prints no JSON": [{ taskctlPath: script(scratch, "chatty", "echo hello") }, /JSON/],
      "prints other JSON": [{ taskctlPath: script(scratch, "other", "echo {}") }, /no view/],
    };
    for (const [what, [config, warning]] of Object.entries(failures)) {
      test(`when taskctl ${what}, the result passes through with a warning`, async () => {
        const host = load(config);
        // More than a pipe holds, so that a taskctl that does not read breaks it.
        assert.equal(await host[hook]({ content: DIFF + lines(50_000, (n) => `+more ${n}`) }), undefined);
        assert.equal(host.warnings.length, 1);
        assert.match(host.warnings[0], warning);
      });
    }
  });
}

test("by default a failure is brief, kept, and compared with the run that passed in its folder", async (t) => {
  t.after(() => taskctl(["shutdown"]));
  const host = load({ view: undefined });
  const run = (content: string, exitCode: number) => host.middleware({ content, details: { exitCode, cwd: scratch } }, { args: { command: "make" } });
  await run(SAMPLES.build.replace(/^(main\.c|make):.*\n/gm, ""), 0);
  const { content } = await run(SAMPLES.build, 2);
  const [failed, passed] = JSON.parse(taskctl(["list", "--json"])).tasks;
  assert.match(content, new RegExp(`^\\[Brief.*compared with task ${passed.id}\\b.*'total' undeclared.*taskctl output ${failed.id} `, "s"));
  assert.ok(content.length < 1000, content);
  assert.deepEqual([failed.cwd, failed.exit_code], [fs.realpathSync(scratch), 2]);
  assert.equal(taskctl(["output", String(failed.id)]), SAMPLES.build);

  assert.equal(await host.middleware({ content: DIFF }, { args: { command: "git diff" } }), undefined);
  assert.equal(await host.middleware({ content }), undefined);
  assert.deepEqual([host.calls(), host.warnings], [3, []]);
});

test("only output that is shortened is stored, without the values of its command's variables", async (t) => {
  t.after(() => taskctl(["shutdown"]));
  taskctl(["clean"]);
  const host = load({ view: undefined });
  const run = (command: string, content: string) => host.middleware({ content, details: { exitCode: 0 } }, { args: { command } });
  assert.equal(await run("cat .env", lines(30, (n) => `TOKEN_${n}=hunter2`)), undefined);
  assert.equal(await run("TASKD_PLAIN=1 ./report", SAMPLES.build), undefined);
  assert.ok(await run("TOKEN=hunter2 make", SAMPLES.build));
  const commands = JSON.parse(taskctl(["list", "--json"])).tasks.map(({ argv }: { argv: string[] }) => argv.at(-1));
  assert.deepEqual(commands, ["TOKEN=… make"]);
});

test("a result that passes both hooks goes to taskctl once", async () => {
  for (const content of [DIFF, PROSE]) {
    const host = load();
    const call = { toolCallId: randomUUID() };
    const result = (await host.middleware({ content }, call)) ?? { content };
    assert.equal(host.tool_result_persist(result, call), undefined);
    assert.equal(host.calls(), 1);
  }
});

test("so does one whose hooks come from two copies of the plugin", async () => {
  const { default: copy } = await import(new URL("../src/index.ts?copy", import.meta.url).href);
  const [first, second] = [load(), load({}, undefined, copy)];
  const call = { toolCallId: randomUUID() };
  await first.middleware({ content: PROSE }, call);
  second.tool_result_persist({ content: PROSE }, call);
  assert.deepEqual([first.calls(), second.calls()], [1, 0]);
});

test("output that OpenClaw cut on its way to the middleware says so, condensed or not", async () => {
  for (const output of [SAMPLES.grep, PROSE]) {
    const cut = output.repeat(20).slice(0, 100_000);
    const { content } = await load().middleware({ content: [text(cut)], details: { truncated: true } });
    assert.equal(content.length, 2);
    assert.equal(content[0].text, output === PROSE ? cut : view(cut));
    assert.match(content[1].text, /its end and exit code are missing/);
  }
});

test("a call id that a provider uses again is condensed again", async () => {
  const host = load();
  for (let i = 0; i < 2; i++) assert.ok(await host.middleware({ content: DIFF }, { toolCallId: "call_0" }));
});

test("the command is passed as text, however long", async () => {
  const marker = join(scratch, "ran");
  for (const command of [`--keep; touch ${marker} $(touch ${marker})`, `git diff # ${"x".repeat(300_000)}`]) {
    assert.equal((await load().middleware({ content: DIFF }, { args: { command } })).content, view(DIFF));
  }
  assert.equal(fs.existsSync(marker), false);
});

test("each program of a compound command is a hint, kept or not", async (t) => {
  t.after(() => taskctl(["shutdown"]));
  const content = `${PROSE}gcc -c -o main.o main.c\n`;
  for (const keep of [false, true]) {
    const after = (command: string) => load({ keep }).middleware({ content }, { args: { command } });
    assert.equal(await after("cd src && cat notes"), undefined);
    assert.match((await after("cd src && make")).content, GAP);
  }
});

for (const [kind, content] of Object.entries(SAMPLES)) {
  for (const [key, schema] of Object.entries(manifest.configSchema.properties[kind as Kind].properties)) {
    if (!("minimum" in schema)) continue;
    test(`${kind}.${key} has taskd's default, and shortens the view down to its minimum`, async () => {
      const at = async (value: number) => (await load({ [kind]: { [key]: value } }).middleware({ content })).content;
      assert.equal(await at(schema.default), view(content));
      assert.ok((await at(schema.minimum)).length < view(content).length);
    });
  }
}

test("switched off, or without an entry in the config, it hooks nothing", () => {
  for (const host of [load({ enabled: false }), load({}, {})]) {
    assert.deepEqual(host.handlers, {});
  }
});
