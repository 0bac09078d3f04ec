// A throw-away home with one client in it, and an environment built from nothing.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Client, codex } from "./clients.ts";
import { type Script, startModel } from "./model.ts";

const SESSION_TIMEOUT_MS = 900_000;
const CODEX_CONFIG = ".codex/config.toml";
/** Another build can be tested in place of this one. */
const PROGRAMS = process.env.TASKD_PROGRAMS ?? join(import.meta.dirname, "../../bin");

export interface Task {
  id: number;
  state: string;
  argv: string[];
  cwd: string;
  exit_code: number | null;
  output_bytes: number;
}

/** Repeats a call that came too early. */
async function* patient(script: Script, tooEarly?: RegExp): Script {
  for (let step = await script.next(); !step.done; ) {
    let answer = yield step.value;
    for (let tries = 0; tooEarly?.test(answer.text) && tries < 100; tries++) {
      await setTimeout(200);
      answer = yield step.value;
    }
    step = await script.next(answer);
  }
}

export class Home implements Disposable {
  // Not in /tmp, which the clients' sandboxes leave writable.
  readonly root = mkdtempSync("/var/tmp/taskd-clients-");
  readonly dir = join(this.root, "home");
  readonly work = join(this.root, "work");
  /** Where taskd is installed. Its name needs quotes, and it is not on the client's PATH. */
  readonly programs = join(this.root, "taskd's bin");
  /** The first folder of the client's PATH. */
  readonly path = join(this.root, "path");
  readonly client: Client;
  readonly env: Record<string, string>;

  constructor(client: Client) {
    if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("the clients must reach only loopback; start this through isolate.sh");
    this.client = client;
    const { path } = this;
    for (const folder of [this.dir, this.work, this.programs, path, join(this.root, "tmp")]) mkdirSync(folder);
    symlinkSync(join(import.meta.dirname, "node_modules", client.installed), join(path, client.program));
    symlinkSync(process.execPath, join(path, "node"));
    for (const program of ["taskd", "taskctl"]) copyFileSync(join(PROGRAMS, program), join(this.programs, program));
    for (const [name, text] of Object.entries(client.files)) this.write(name, text);
    this.env = { HOME: this.dir, PATH: `${path}:/usr/bin:/bin`, SHELL: "/bin/bash", LANG: "C.UTF-8", TASKD_HOME: join(this.root, "state"), TASKD_CONFIG: join(this.root, "config.toml"), TMPDIR: join(this.root, "tmp") };
  }

  read(name: string): string {
    return readFileSync(join(this.dir, name), "utf8");
  }

  write(name: string, text: string | Buffer): void {
    mkdirSync(dirname(join(this.dir, name)), { recursive: true });
    writeFileSync(join(this.dir, name), text);
  }

  taskctl(...args: string[]): string {
    return execFileSync(join(this.programs, "taskctl"), args, { env: this.env, cwd: this.work, encoding: "utf8" });
  }

  /** Sets the client up. `codex exec` asks nobody, so there the user has to approve the server's tools. */
  setUp(...options: string[]): void {
    this.taskctl("setup", this.client.name, ...options);
    if (this.client.name !== codex.name) return;
    const header = "[mcp_servers.taskd]\n";
    this.write(CODEX_CONFIG, this.read(CODEX_CONFIG).replace(header, `${header}default_tools_approval_mode = "approve"\n`));
  }

  tasks(...selectors: string[]): Task[] {
    return JSON.parse(this.taskctl("list", "--json", ...selectors)).tasks;
  }

  /** Leaves out the tasks that stand only for a run's outcome. */
  stored(): Task[] {
    return this.tasks().filter(({ output_bytes }) => output_bytes > 0);
  }

  /** Runs the client until the script has ended, or if it may leave, until it does. */
  async session(script: () => Script, mayLeave = false): Promise<void> {
    using model = await startModel(patient(script(), this.client.notConnected));
    const { args, env } = this.client.launch(model.url);
    // Setup has to pass TASKD_HOME on, as for a client that is started from a desktop.
    const { TASKD_HOME: _home, TASKD_CONFIG: _config, ...inherited } = this.env;
    const child = spawn(this.client.program, args, {
      cwd: this.work,
      env: { ...inherited, ...env, PWD: this.work },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: SESSION_TIMEOUT_MS,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    await once(child, "exit");
    model.verify(output, mayLeave);
  }

  [Symbol.dispose](): void {
    for (const { id } of this.tasks("--state", "queued,running")) this.taskctl("kill", "--grace", "0s", String(id));
    this.taskctl("shutdown");
    rmSync(this.root, { recursive: true, maxRetries: 5 });
  }
}
