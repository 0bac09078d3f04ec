// The plugin's life in real OpenClaw, in order. Run by e2e.sh.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Config } from "../src/settings.ts";
import { GAP, lines, PLUGIN, PROSE, SAMPLES, TASKCTL } from "../test/samples.ts";
import { createHost, type Turn } from "./host.ts";
import { startModel } from "./model.ts";

const model = await startModel();
const host = createHost(model);
after(() => {
  model.close();
  fs.rmSync(host.home, { recursive: true });
});

// OpenClaw trims what a command prints.
const DIFF = SAMPLES.gitDiff.trim();
let installed: string;

function view(input: string, ...flags: string[]): string {
  const env = { TASKD_HOME: join(host.home, "taskd") };
  const content = execFileSync(TASKCTL, ["condense", "--json", ...flags], { input, env, encoding: "utf8" });
  return JSON.parse(content).content;
}

// The long timeout keeps a busy machine from deciding the outcome.
function configure(settings: Config = {}): void {
  const config = host.readConfig();
  config.plugins.entries.taskd = { enabled: true, config: { timeoutMs: 60_000, view: "auto", ...settings } };
  host.writeConfig(config);
}

function assertTurn({ sent, stored, calls }: Turn, expected: { text: string; calls: number }): void {
  assert.deepEqual({ sent, stored, calls }, { sent: [expected.text], stored: [expected.text], calls: expected.calls });
}

test("the packed plugin installs and loads", async () => {
  const { stdout: tarball } = await host.run("npm", ["pack", "--silent", "--pack-destination", host.home], PLUGIN);
  await host.openclaw("plugins", "install", `npm-pack:${join(host.home, tarball.trim())}`, "--force", "--accept-capabilities");
  const { plugin, diagnostics } = JSON.parse((await host.openclaw("plugins", "inspect", "taskd", "--runtime", "--json")).stdout);
  assert.equal(plugin.status, "loaded");
  assert.deepEqual(diagnostics, []);
  installed = plugin.rootDir;
  assert.equal(host.readConfig().plugins.entries.taskd.enabled, true);
  configure();
});

test("the model and the transcript get a diff condensed, once", async () => {
  assert.match(view(DIFF), GAP);
  assertTurn(await host.turn(DIFF), { text: view(DIFF), calls: 1 });
});

test("a failed build keeps its error and exit code, and the config sets its length", async () => {
  configure({ build: { tailLines: 3 } });
  const log = SAMPLES.build.trim();
  const expected = view(log, "--exit-code=2", "--set=condense.build.tail_lines=3");
  assert.notEqual(expected, view(log, "--exit-code=2"));
  assert.match(expected, /'total' undeclared/);
  assertTurn(await host.turn(log, 2), { text: `${expected}\n\n(Command exited with code 2)`, calls: 1 });
});

test("by default the model gets a failed build in brief", async (t) => {
  configure({ view: undefined });
  t.after(() => host.run(TASKCTL, ["shutdown"]));
  const { sent } = await host.turn(SAMPLES.build, 2);
  configure();
  assert.match(sent[0], /^\[Brief.*'total' undeclared.*taskctl output 1 .*\(Command exited with code 2\)$/s);
});

test("output of no known kind is unchanged", async () => {
  assertTurn(await host.turn(PROSE), { text: PROSE.trim(), calls: 1 });
});

test("output that OpenClaw cut before the plugin saw it says so", async (t) => {
  const dotenv = join(host.state, ".env");
  fs.writeFileSync(dotenv, "OPENCLAW_BASH_MAX_OUTPUT_CHARS=200000\n");
  t.after(() => fs.rmSync(dotenv));
  const matches = await host.turn(lines(5000, (n) => `src/file.go:${n}:\tneedle(${n})`));
  assert.match(matches.sent[0], GAP);
  for (const { sent } of [matches, await host.turn(PROSE.repeat(12))]) {
    assert.match(sent[0], /OpenClaw cut this output at 100,000 characters[^\n]*$/);
  }
});

test("by default, the end of a long build is kept", async () => {
  const { sent } = await host.turn(lines(5000, (n) => `gcc -c -o early${n}.o early${n}.c`) + SAMPLES.build, 2);
  assert.match(sent[0], GAP);
  assert.match(sent[0], /^\[earlier output was discarded.*'total' undeclared.*\(Command exited with code 2\)$/s);
});

test("without taskctl the result passes through, with a warning", async () => {
  configure({ taskctlPath: join(host.home, "absent") });
  const turn = await host.turn(DIFF);
  assertTurn(turn, { text: DIFF, calls: 0 });
  assert.equal(turn.log.match(/taskd: result left unchanged: .*absent was not found/g)?.length, 1);
});

test("where the middleware does not run, the transcript hook condenses", async (t) => {
  configure();
  const path = join(installed, "openclaw.plugin.json");
  const manifest = fs.readFileSync(path, "utf8");
  t.after(() => fs.writeFileSync(path, manifest));
  fs.writeFileSync(path, JSON.stringify({ ...JSON.parse(manifest), contracts: { agentToolResultMiddleware: ["codex"] } }));
  const { stored, calls } = await host.turn(DIFF);
  assert.deepEqual({ stored, calls }, { stored: [view(DIFF)], calls: 1 });
});

test("after the packed uninstall.sh, nothing is condensed", async () => {
  const expected = host.readConfig();
  delete expected.plugins.entries.taskd;
  await host.run("sh", [join(installed, "uninstall.sh"), "--force"]);
  assert.deepEqual(host.readConfig(), expected);
  assertTurn(await host.turn(DIFF), { text: DIFF, calls: 0 });
});

test("openclaw plugins uninstall removes it", async () => {
  configure();
  await host.openclaw("plugins", "uninstall", "taskd", "--force");
  assert.equal(fs.existsSync(installed), false);
  assertTurn(await host.turn(DIFF), { text: DIFF, calls: 0 });
});
